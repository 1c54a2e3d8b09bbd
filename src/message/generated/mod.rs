//! The storage of generated messages.
//!
//! Generated code holds only what differs between messages: which Rust field has which rank, tag and
//! encoding. The logic lives here, generic over that.

pub(crate) mod accessor_table;
mod argument;
mod builder;
pub(crate) mod capacity;
pub(crate) mod clone;
pub(crate) mod codec;
pub(crate) mod element;
mod enums;
pub(crate) mod file;
pub(crate) mod lower;
pub(crate) mod map;
mod map_field;
pub(crate) mod parse;
pub(crate) mod shared;
pub(crate) mod special;
pub(crate) mod stock_files;
pub(crate) mod stock_map;
pub(crate) mod struct_field;
mod traits;
pub(crate) mod whole_value;
pub(crate) mod write;

pub use argument::{IntoField, IntoWellKnown, OrBuilder};
pub use builder::{GeneratedBuilder, InfallibleBuilder};
pub use enums::{ProtocolMessageEnum, Unrecognized, parse_enum};
pub use traits::GeneratedMessage;
