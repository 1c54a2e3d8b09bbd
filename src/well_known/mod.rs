//! The well-known types, and Java's helpers for them.

pub mod any;
pub mod durations;
pub(crate) mod generated;
#[cfg(feature = "prost")]
mod prost;
pub(crate) mod recognize;
mod stock;
pub mod structs;
pub(crate) mod time_text;
pub mod timestamps;
pub mod values;
mod wrappers;

pub use generated::any::*;
pub use generated::api::*;
pub use generated::duration::*;
pub use generated::empty::*;
pub use generated::field_mask::*;
pub use generated::find_file;
pub use generated::source_context::*;
pub use generated::struct_::*;
pub use generated::timestamp::*;
pub use generated::type_::*;
pub use generated::wrappers::*;
pub use recognize::WellKnown;

/// The messages that protoc exchanges with its plugins.
pub mod compiler {
    pub use super::generated::plugin::*;
}
