//! What is done to messages of any storage, written over the storage traits.

pub(crate) mod check;
pub(crate) mod equal;
pub(crate) mod hash;
pub(crate) mod merge;
pub(crate) mod raw_strings;
mod required;
pub(crate) mod store;
