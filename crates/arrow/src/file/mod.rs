//! Parquet and Arrow IPC files, which record their schema so that they can be read back without one.

mod format;
mod metadata;
mod reader;
mod writer;

pub use format::Format;
pub use reader::{Messages, Reader};
pub use writer::Writer;
