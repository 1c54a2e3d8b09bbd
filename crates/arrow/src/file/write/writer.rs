//! Writes messages to a Parquet or Arrow file.

use std::fmt;
use std::io::Write;

use arrow_array::RecordBatch;
use arrow_schema::{Metadata, Schema};
use protomirror::Result;
use protomirror::prelude::*;

use super::needed::NeededFiles;
use super::sink::Sink;
use crate::batch_builder::BatchBuilder;
use crate::converter::Converter;
use crate::error::misfit;
use crate::file::format::{Compression, Format};

/// Writes messages as the rows of a file. Only [`finish`](Self::finish) makes it whole.
///
/// After a row that does not fit, writing can go on. After an error of the kind `Io` it cannot.
pub struct Writer<W: Write + Send> {
    rows: BatchBuilder,
    sink: Sink<W>,
    needed: NeededFiles,
    /// How many files were needed when the sink started.
    recorded_files: usize,
}

impl<W: Write + Send> Writer<W> {
    /// Starts a file with the converter's columns.
    pub fn new(output: W, format: Format, converter: &Converter) -> Result<Self> {
        Self::with_compression(output, format, converter, format.default_compression())
    }

    /// Like [`new`](Self::new), with a choice of compression. It fails if the format lacks it.
    pub fn with_compression(
        output: W,
        format: Format,
        converter: &Converter,
        compression: Compression,
    ) -> Result<Self> {
        let needed = NeededFiles::new(&converter.plan);
        let schema =
            Schema::new_with_metadata(converter.schema().fields().clone(), needed.metadata());
        let sink = Sink::new(output, format, &schema, compression)?;
        Ok(Self {
            rows: BatchBuilder::new(converter),
            sink,
            recorded_files: needed.files.len(),
            needed,
        })
    }

    /// Adds any message or builder whose type has the name of the converter's.
    pub fn write(&mut self, message: impl MessageOrBuilder) -> Result<()> {
        self.rows.push(message)?;
        self.rows.take_full().iter().try_for_each(|it| self.put(it))
    }

    /// Adds a message in the binary format.
    pub fn write_encoded(&mut self, bytes: &[u8]) -> Result<()> {
        self.rows.push_encoded(bytes)?;
        self.rows.take_full().iter().try_for_each(|it| self.put(it))
    }

    /// Adds a batch that has the converter's schema.
    pub fn write_batch(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.schema_ref().fields() != self.rows.converter().schema().fields() {
            return Err(misfit("the batch does not have the converter's schema"));
        }
        self.rows.finish()?.iter().chain([batch]).try_for_each(|it| self.put(it))
    }

    /// Ends the file, and gives the output back.
    pub fn finish(mut self) -> Result<W> {
        self.rows.finish()?.iter().try_for_each(|it| self.put(it))?;
        let needs_more = self.needed.files.len() > self.recorded_files;
        self.sink.finish(if needs_more { self.needed.metadata() } else { Metadata::new() })
    }

    fn put(&mut self, batch: &RecordBatch) -> Result<()> {
        self.needed.add_batch(batch)?;
        self.sink.write(batch)
    }
}

impl<W: Write + Send> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Writer").field(self.rows.converter()).finish()
    }
}
