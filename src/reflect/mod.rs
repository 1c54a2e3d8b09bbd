//! Java's builder contract, on any message.
//!
//! Three object-safe traits name what a tool accepts: [`MessageOrBuilder`], [`Message`] and
//! [`Builder`]. Their methods stand on [`MessageOrBuilderExt`], [`MessageExt`] and [`BuilderExt`],
//! which every implementation has, `dyn` ones included; the [prelude](crate::prelude) imports them.
//!
//! ```
//! use protomirror::prelude::*;
//! use protomirror::reflect::ValueRef;
//!
//! /// Clears every string field of any message.
//! fn clear_strings(builder: &mut dyn Builder) -> protomirror::Result<()> {
//!     for field in builder.get_descriptor_for_type().clone().get_fields() {
//!         if let ValueRef::String(_) = builder.get_field(field)? {
//!             builder.clear_field(field)?;
//!         }
//!     }
//!     Ok(())
//! }
//! ```

mod accessor_table;
pub(crate) mod argument;
mod builder;
mod extension;
mod into_value;
mod map;
mod message;
mod message_ref;
mod options;
mod tracked;

pub use accessor_table::{FieldAccessor, FieldAccessorTable};
pub use builder::BuilderExt;
pub use extension::{ExtendableBuilder, ExtendableOrBuilder, Extension, ExtensionValue};
pub use into_value::IntoValue;
pub use map::MapMut;
pub use message::{MessageExt, MessageOrBuilderExt};
pub use tracked::{BuilderParent, Tracked};

pub use crate::message::generated::{
    GeneratedBuilder, GeneratedMessage, InfallibleBuilder, IntoField, IntoWellKnown, OrBuilder,
    ProtocolMessageEnum, Unrecognized,
};
pub use crate::message::value::{
    Builder, Field, FieldBuilder, Fields, ListIter, ListRef, MapIter, MapRef, Message,
    MessageOrBuilder, MessageRef, UnknownFieldSet, UnknownFieldSetBuilder, UntypedBuilder,
    UntypedMessage, Value, ValueRef,
};
pub use crate::message::{ExtensionRegistry, ParseOptions};
