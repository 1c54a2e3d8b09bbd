//! What generated code is made of. Nothing here is for direct use.

mod macros;
#[cfg(feature = "prost")]
pub mod prost_api;
mod stock_api;
pub(crate) mod stock_well_known;
mod typed;

pub use once_cell::sync::Lazy;
#[cfg(feature = "serde")]
pub use serde_core;
pub use stock_api::*;
pub use stock_well_known::*;
pub use typed::*;

pub use crate::error::REDACTED;
pub use crate::fast_path::{Attempt, Stop};
pub use crate::message::Decoder;
pub use crate::message::algorithm::hash::ValueHasher;
pub use crate::message::binary::write::tag_of;
pub use crate::message::generated::accessor_table::{
    AccessorTable, builder_of, builders_of, may_lack_required, message_ref, rank,
};
pub use crate::message::generated::clone::{clone, clone_field, empty_field};
pub use crate::message::generated::codec::*;
pub use crate::message::generated::element::{Element, Scalar, take_member};
pub use crate::message::generated::file::{GeneratedFile, StockFile, StockTypes};
pub use crate::message::generated::map::value_or_insert;
pub use crate::message::generated::parse::*;
pub use crate::message::generated::parse_enum;
pub use crate::message::generated::shared::initialized_in;
pub use crate::message::generated::struct_field::{
    StructField, check_ranks, is_set, read_field, value_in,
};
pub use crate::message::generated::whole_value::{
    WholeValue, differs, hash, hash_field, merge_field,
};
pub use crate::message::generated::write::*;
pub use crate::message::generated::{IntoField, IntoWellKnown, OrBuilder};
pub use crate::message::storage::{
    BATCH, Batch, Initialized, Prototype, Slot, Storage, unchecked_call,
};
pub use crate::message::value::{Input, Owned};
pub use crate::view::node::Node;
pub use crate::wire::scalar::{Encoding, Number};
pub use crate::wire::writer::Writer;
pub use crate::{
    __builder as builder, __case as case, __enum as enumeration, __fields as fields,
    __file as file, __generated_by as generated_by, __member as member, __message as message,
    __oneof as oneof, __prost as prost, __serde as serde, __view as view,
};
