//! The binary format at the level of messages, written once for every storage.
//!
//! The parser and writer here are the reference. A storage may offer a fast path, but only for
//! regular input: at the first field that needs a rule it hands back to this one.

pub(crate) mod arena_layout;
mod coded;
mod entry;
mod message_set;
mod parse;
pub(crate) mod write;
mod write_arena;

pub(crate) use coded::merge_coded;
pub(crate) use parse::{accepts, merge_bytes};
