//! What the layers above compute once per type or file.
//!
//! A cache lives inside its file, so a cloned descriptor of that same file stored here would keep
//! the file alive for ever.

/// The lazily computed companions of a message type.
#[derive(Default)]
pub(crate) struct TypeCaches {}

/// The lazily computed companions of a file.
#[derive(Default)]
pub(crate) struct FileCaches {}
