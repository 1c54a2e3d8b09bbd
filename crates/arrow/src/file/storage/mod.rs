//! The two formats behind one interface: a schema, and batches of some of its leaves.

mod batch;
mod footer;
mod ipc;
pub(super) mod leaves;
mod parquet;
mod shared_file;
mod spark;
mod statistics;

use std::fs::File;

use arrow_schema::SchemaRef;
use protomirror::Result;

pub(super) use self::batch::Batch;
use self::ipc::IpcFile;
pub(super) use self::parquet::{ENUM, Form, JSON, ParquetFile};
use self::shared_file::SharedFile;
pub(super) use self::statistics::GroupStatistics;
use super::format::{Format, guarded};
use super::hive::Key;
use crate::encode::leaf_count;

/// An open file. Its clones read independently.
#[derive(Clone)]
pub(super) struct Table {
    pub(super) storage: Storage,
    /// The partitions that the file lies in.
    pub(super) keys: Vec<Key>,
    file: SharedFile,
}

#[derive(Clone)]
pub(super) enum Storage {
    Parquet(ParquetFile),
    Ipc(IpcFile),
}

/// The batches of a file. They end after an error.
pub(super) struct Batches(Option<Box<dyn Iterator<Item = Result<Batch>> + Send>>);

impl Table {
    pub(super) fn open(file: File, format: Format, keys: Vec<Key>) -> Result<Self> {
        let file = SharedFile::new(file)?;
        let storage = guarded(|| match format {
            Format::Parquet => ParquetFile::open(file.clone()).map(Storage::Parquet),
            Format::Ipc => IpcFile::open(file.clone()).map(Storage::Ipc),
        })?;
        Ok(Self { storage, keys, file })
    }

    /// The same table, with the Arrow types of another form. Only Parquet leaves a choice.
    pub(super) fn in_form(&self, form: Form) -> Result<Self> {
        let storage = match &self.storage {
            Storage::Parquet(file) => Storage::Parquet(guarded(|| file.in_form(form))?),
            other => other.clone(),
        };
        Ok(Self { storage, ..self.clone() })
    }

    pub(super) fn schema(&self) -> &SchemaRef {
        match &self.storage {
            Storage::Parquet(file) => file.schema(),
            Storage::Ipc(file) => &file.schema,
        }
    }

    pub(super) fn leaf_count(&self) -> usize {
        self.schema().fields().iter().map(|it| leaf_count(it.data_type())).sum()
    }

    /// Whether both come from one call of [`open`](Self::open).
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.file.is_same(&other.file)
    }

    pub(super) fn all_batches(&self) -> Batches {
        self.batches((0..self.leaf_count()).collect(), |_| true)
    }

    /// Batches that have at least these `leaves`, which are sorted. A row group is left out unless
    /// `is_wanted` holds for its statistics.
    pub(super) fn batches(
        &self,
        leaves: Vec<usize>,
        is_wanted: impl FnMut(GroupStatistics<'_>) -> bool,
    ) -> Batches {
        let batches = guarded(|| -> Result<Box<dyn Iterator<Item = _> + Send>> {
            Ok(match &self.storage {
                Storage::Parquet(file) => Box::new(file.batches(leaves, is_wanted)),
                Storage::Ipc(file) => file.batches(&leaves)?,
            })
        });
        Batches(Some(batches.unwrap_or_else(|error| Box::new([Err(error)].into_iter()))))
    }
}

impl Batches {
    pub(super) fn none() -> Self {
        Self(None)
    }
}

impl Iterator for Batches {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut batches = self.0.take()?;
        let next = guarded(|| batches.next().transpose()).transpose()?;
        self.0 = next.is_ok().then_some(batches);
        Some(next)
    }
}
