//! Writes messages to a Parquet or Arrow file.

use std::fmt;
use std::io::Write;

use arrow_array::RecordBatch;
use arrow_ipc::writer::FileWriter;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use protomirror::Result;
use protomirror::prelude::*;

use super::format::{Format, from_arrow};
use super::metadata;
use crate::batch_builder::BatchBuilder;
use crate::converter::Converter;
use crate::error::misfit;

/// A Parquet row group ends at about this size, since the writer holds it in memory until then.
const ROW_GROUP_BYTES: usize = 32 << 20;

/// Writes messages as the rows of a file. Only [`finish`](Self::finish) makes it whole.
///
/// After a row that does not fit, writing can go on. After an error of the kind `Io` it cannot.
pub struct Writer<W: Write + Send> {
    rows: BatchBuilder,
    sink: Sink<W>,
}

/// The library's writer for each format.
enum Sink<W: Write + Send> {
    Parquet(Box<ArrowWriter<W>>),
    Ipc(Box<FileWriter<W>>),
}

impl<W: Write + Send> Writer<W> {
    /// Starts a file with the converter's columns.
    pub fn new(output: W, format: Format, converter: &Converter) -> Result<Self> {
        let (schema, metadata) = (converter.schema(), metadata::write(converter));
        let sink = match format {
            Format::Parquet => {
                let properties = WriterProperties::builder()
                    .set_compression(Compression::SNAPPY)
                    // The parts of lists and maps get the names that Parquet's specification has.
                    .set_coerce_types(true)
                    .set_key_value_metadata(Some(
                        metadata.map(|(key, value)| KeyValue::new(key, value)).into(),
                    ));
                let writer = ArrowWriter::try_new(output, schema.clone(), Some(properties.build()));
                Sink::Parquet(writer.map_err(from_arrow)?.into())
            }
            Format::Ipc => {
                let schema =
                    (**schema).clone().with_metadata(std::collections::HashMap::from(metadata));
                Sink::Ipc(FileWriter::try_new(output, &schema).map_err(from_arrow)?.into())
            }
        };
        Ok(Self { rows: BatchBuilder::new(converter), sink })
    }

    /// Adds any message or builder whose type has the name of the converter's.
    pub fn write(&mut self, message: impl MessageOrBuilder) -> Result<()> {
        self.rows.push(message)?;
        self.sink.write(self.rows.take_full())
    }

    /// Adds a message in the binary format.
    pub fn write_encoded(&mut self, bytes: &[u8]) -> Result<()> {
        self.rows.push_encoded(bytes)?;
        self.sink.write(self.rows.take_full())
    }

    /// Adds a batch that has the converter's schema.
    pub fn write_batch(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.schema_ref().fields() != self.rows.converter().schema().fields() {
            return Err(misfit("the batch does not have the converter's schema"));
        }
        self.sink.write(self.rows.finish()?)?;
        self.sink.write(vec![batch.clone()])
    }

    /// Ends the file, and gives the output back.
    pub fn finish(mut self) -> Result<W> {
        self.sink.write(self.rows.finish()?)?;
        let mut output = match self.sink {
            Sink::Parquet(writer) => writer.into_inner().map_err(from_arrow)?,
            Sink::Ipc(writer) => writer.into_inner().map_err(from_arrow)?,
        };
        output.flush()?;
        Ok(output)
    }
}

impl<W: Write + Send> Sink<W> {
    fn write(&mut self, batches: Vec<RecordBatch>) -> Result<()> {
        batches.iter().try_for_each(|batch| match self {
            Self::Parquet(writer) => {
                writer.write(batch).map_err(from_arrow)?;
                match writer.memory_size() >= ROW_GROUP_BYTES {
                    true => writer.flush().map_err(from_arrow),
                    false => Ok(()),
                }
            }
            Self::Ipc(writer) => writer.write(batch).map_err(from_arrow),
        })
    }
}

impl<W: Write + Send> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Writer").field(self.rows.converter()).finish()
    }
}
