//! A reflective protobuf runtime with Java's builder contract, on rust-protobuf's messages.
//!
//! [`reflect`] is the contract, and works on any message: one that `protomirror-build` generated, a
//! [`dynamic`] one, or one from plain rust-protobuf by way of [`stock`]. [`descriptor`] describes
//! them, [`view`] reads them in place, and [`text`] and [`json`] print and parse them.
//! Search these pages for a Java name, such as
//! `clearOneof`, to find its counterpart.
//!
//! ```
//! use protomirror::prelude::*;
//! use protomirror::well_known::Duration;
//!
//! let nanos = Duration::get_descriptor().find_field_by_name("nanos").unwrap();
//! let duration = Duration::new_builder().set_seconds(3).set_field(nanos, 500)?.build()?;
//! assert_eq!(duration.to_byte_array(), b"\x08\x03\x10\xf4\x03");
//! # Ok::<(), protomirror::Error>(())
//! ```
//!
//! The [`manual`] has a page for each topic.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `compile` | on | The compiler of .proto source |
//! | `stacker` | on | Recursion limits above 100, and messages of any depth. It needs a C compiler. |
//! | `tfrecord` | on | TensorFlow's record framing |
//! | `suggestions` | on | "Did you mean" in errors |
//! | `simdutf8` | on | Faster checking of strings that are not ASCII |
//! | `typeid` | on | Generated `Bytes` fields that point into the input, instead of copying it |
//! | `serde` | off | `Serialize` for messages, and `DeserializeSeed` for descriptors |
//! | `serde_json` | off | Messages to and from `serde_json::Value` |
//! | `yaml` | off | YAML by the JSON mapping |
//! | `query` | off | Filters and values as people type them |
//! | `jiff`, `chrono` | off | Timestamps and durations to and from theirs |
//! | `prost` | off | `prost::Message` on generated messages, and conversions to and from prost's |
#![cfg_attr(docsrs, feature(doc_cfg))]

// The built-in schemas' generated code names this crate as any other would.
extern crate self as protomirror;

#[cfg(feature = "compile")]
pub mod compile;
pub mod descriptor;
pub mod dynamic;
mod error;
mod fast_path;
mod hash;
pub mod json;
mod literal;
#[cfg(any(doc, doctest))]
pub mod manual;
mod message;
mod problem;
pub mod reflect;
#[doc(hidden)]
pub mod rt;
mod stack;
pub mod stock;
pub mod text;
mod textual;
pub mod util;
pub mod view;
pub mod well_known;
pub mod wire;
#[cfg(feature = "yaml")]
pub mod yaml;

pub use error::{Error, ErrorKind, Refusal, Result};
pub use message::generated::map::{Map, MapHasher};
pub use message::generated::shared::Shared;
pub use message::generated::special::SpecialFields;
pub use problem::Problem;
pub use {bytes, indexmap, protobuf};

/// Java's `ByteString`: immutable bytes that are cheap to clone.
pub type ByteString = bytes::Bytes;

/// The traits whose methods make up the contract: `use protomirror::prelude::*`.
pub mod prelude {
    pub use crate::reflect::{
        Builder, BuilderExt, ExtendableBuilder, ExtendableOrBuilder, GeneratedBuilder,
        GeneratedMessage, InfallibleBuilder, Message, MessageExt, MessageOrBuilder,
        MessageOrBuilderExt, ProtocolMessageEnum,
    };
    pub use crate::view::MessageView as _;
}

/// Runs the example of the README.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
