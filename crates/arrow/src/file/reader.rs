//! Reads a Parquet or Arrow file, whichever tool wrote it.

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use protomirror::Result;
use protomirror::descriptor::{Descriptor, DescriptorPool};

use super::format::{Format, guarded};
use super::hive::{self, Key};
use super::metadata;
use super::query::{Messages, Query, Rows};
use super::storage::{Batches, Table};
use crate::converter::Converter;

/// An open file, and an iterator over its record batches. After an error it gives no more.
///
/// Arrow's own readers panic on some damaged files. This turns such a panic into an error, though
/// the process's panic hook still runs.
pub struct Reader {
    pub(super) table: Table,
    /// The iterator, once it has started. The lock only lets threads share the reader.
    batches: Mutex<Option<Batches>>,
}

impl Reader {
    /// Reads the schema of a file.
    pub fn new(file: File, format: Format) -> Result<Self> {
        Self::with_keys(file, format, Vec::new())
    }

    /// Like [`open`](Self::open), but reads `file`, such as a decompressed copy of the one at `path`.
    pub fn with_path(file: File, path: impl AsRef<Path>, format: Format) -> Result<Self> {
        Self::with_keys(file, format, hive::keys(path.as_ref(), 0)?)
    }

    /// Opens the file at `path`, which may be a part of a partitioned folder. A field that has no
    /// column takes its value from a `field=value` folder above the file, if there is one.
    pub fn open(path: impl AsRef<Path>, format: Format) -> Result<Self> {
        Self::with_path(File::open(&path)?, path, format)
    }

    pub(super) fn with_keys(file: File, format: Format, keys: Vec<Key>) -> Result<Self> {
        Ok(Self { table: Table::open(file, format, keys)?, batches: Mutex::default() })
    }

    /// The schema of the file's batches. Spark's INT96 times are in microseconds there, which
    /// cannot wrap.
    pub fn schema(&self) -> &SchemaRef {
        self.table.schema()
    }

    /// The message type that the file records, with its pool. Another tool's file has none.
    pub fn recorded_type(&self) -> Result<Option<(DescriptorPool, Descriptor)>> {
        metadata::read(self.schema().metadata())
    }

    /// Converts all rows to messages as they are read. It fails if a column does not fit the
    /// converter's type.
    ///
    /// If the file records another version of that type, the rows are read as that, and carried to
    /// the converter's by field number.
    pub fn messages(&self, converter: &Converter) -> Result<Messages<'static>> {
        self.query(converter, Query::new()).map(Rows::messages)
    }

    /// Like [`messages`](Self::messages), but reads only the rows and the fields of `query`, whose
    /// paths must start at the converter's type.
    pub fn query<'r>(&self, converter: &Converter, query: Query<'r>) -> Result<Rows<'r>> {
        guarded(|| Rows::new(&self.table, &converter.plan, query))
    }
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let started = self.batches.get_mut().unwrap_or_else(PoisonError::into_inner);
        let next = started.get_or_insert_with(|| self.table.all_batches()).next();
        next.map(|batch| batch.map(|it| it.rows))
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reader").field(self.schema().fields()).finish()
    }
}
