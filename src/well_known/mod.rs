//! The well-known types, and Java's helpers for them.

pub(crate) mod shape;
pub(crate) mod time_text;
