//! Writes files and folders.

mod folder;
mod needed;
mod parquet;
mod sink;
mod writer;

pub use folder::FolderWriter;
pub(super) use needed::NeededFiles;
pub(super) use sink::Sink;
pub use writer::Writer;
