//! The storage of messages whose type is known only at run time: a parsed one is an arena, and a
//! builder has a cell for each field. Any message keeps its extensions in such cells.

mod builder;
mod cell;
mod cells;
mod copy;
mod detached;
mod extension_set;
pub(crate) mod extras;
mod item;
mod list;
mod map;
mod message;
pub(crate) mod mirror;
mod parse;
mod root;
mod short_bytes;

pub use builder::DynamicBuilder;
pub use message::DynamicMessage;
pub(crate) use root::Root;
