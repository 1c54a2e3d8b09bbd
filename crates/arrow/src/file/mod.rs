//! Parquet and Arrow IPC files, which record their schema so that they can be read back without one.
//!
//! | Need | Tool |
//! |---|---|
//! | Read a file, as batches or as messages | [`Reader`] |
//! | Read only some fields of some rows | [`Query`] |
//! | Read a folder of part files | [`parts`] |
//! | Write a file, or a partitioned folder | [`Writer`], [`FolderWriter`] |
//! | Change some rows of a file, and keep its columns | [`Rewriter`] |
//! | Set rows aside as they are | [`RowCopier`] |

// From the bottom up: format, metadata, hive, storage, query, reader, folder, write, rewrite.
mod folder;
mod format;
mod hive;
mod metadata;
mod query;
mod reader;
mod rewrite;
mod storage;
mod write;

pub use folder::{Part, parts};
pub use format::{Compression, Format};
pub use query::{Messages, Query, Row, Rows};
pub use reader::Reader;
pub use rewrite::{Rewriter, RowCopier};
pub use write::{FolderWriter, Writer};
