//! The flags that several commands share.

pub use crate::records::read::FramingArgs;
