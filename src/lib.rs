//! A reflective protobuf runtime with Java's builder contract.

// The built-in schemas' generated code names this crate as any other would.
extern crate self as protomirror;

mod binary;
#[cfg(feature = "compile")]
pub mod compile;
pub mod descriptor;
pub mod dynamic;
mod error;
pub mod json;
mod problem;
mod readable;
pub mod reflect;
#[doc(hidden)]
pub mod rt;
mod stack;
pub mod stock;
pub mod text;
pub mod well_known;
pub mod wire;

pub use error::{Error, ErrorKind, Result};
pub use problem::Problem;
pub use rt::map::{Map, MapHasher};
pub use rt::special::SpecialFields;
pub use {bytes, protobuf};

/// Java's `ByteString`: immutable bytes that are cheap to clone.
pub type ByteString = bytes::Bytes;

/// The traits whose methods make up the contract: `use protomirror::prelude::*`.
pub mod prelude {
    pub use crate::reflect::{
        Builder, BuilderExt, ExtendableBuilder, ExtendableOrBuilder, GeneratedMessage, Message,
        MessageExt, MessageOrBuilder, MessageOrBuilderExt, ProtocolMessageEnum,
    };
}
