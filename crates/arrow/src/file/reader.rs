//! Reads a Parquet or Arrow file, whichever tool wrote it.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::{Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::SchemaRef;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use protomirror::descriptor::{Descriptor, DescriptorPool};
use protomirror::dynamic::DynamicMessage;
use protomirror::{Error, ErrorKind, Result};

use super::format::{Format, from_arrow};
use super::metadata;
use crate::converter::Converter;
use crate::encode;

/// A file is converted to messages in batches of about this many bytes, and at most this many rows.
const BATCH_BYTES: i64 = 4 << 20;
const BATCH_ROWS: i64 = 1024;

/// An iterator over the record batches of a file. After an error it gives no more.
///
/// Arrow's own readers panic on some damaged files. This turns such a panic into an error, though
/// the process's panic hook still runs.
pub struct Reader {
    schema: SchemaRef,
    batches: Option<Box<dyn RecordBatchReader + Send>>,
}

impl Reader {
    /// Opens a file, and reads its schema.
    pub fn new(file: File, format: Format) -> Result<Self> {
        guarded(|| match format {
            Format::Parquet => Self::parquet(file),
            Format::Ipc => Self::ipc(file),
        })
    }

    fn parquet(file: File) -> Result<Self> {
        let builder = ParquetRecordBatchReaderBuilder::try_new(file).map_err(from_arrow)?;
        let groups = builder.metadata().row_groups().iter();
        let row_bytes = groups.map(|it| it.total_byte_size() / it.num_rows().max(1)).max();
        let rows = (BATCH_BYTES / row_bytes.unwrap_or(0).max(1)).clamp(1, BATCH_ROWS);
        let schema = builder.schema().clone();
        let batches = builder.with_batch_size(rows as usize).build().map_err(from_arrow)?;
        Ok(Self { schema, batches: Some(Box::new(batches)) })
    }

    fn ipc(mut file: File) -> Result<Self> {
        let mut start = Vec::new();
        file.by_ref().take(6).read_to_end(&mut start)?;
        file.rewind()?;
        let batches: Box<dyn RecordBatchReader + Send> = match &start[..] {
            b"ARROW1" => Box::new(FileReader::try_new_buffered(file, None).map_err(from_arrow)?),
            [0xff, 0xff, 0xff, 0xff, ..] => {
                Box::new(StreamReader::try_new_buffered(file, None).map_err(from_arrow)?)
            }
            _ => return Err(damaged("it does not start as an Arrow file or stream does")),
        };
        Ok(Self { schema: batches.schema(), batches: Some(batches) })
    }

    /// The table's schema.
    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// The message type that the file records, with its pool. Another tool's file has none.
    pub fn recorded_type(&self) -> Result<Option<(DescriptorPool, Descriptor)>> {
        metadata::read(
            &self
                .schema
                .metadata()
                .iter()
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect(),
        )
    }

    /// Converts the rows to messages as they are read. It fails if a column does not fit the
    /// converter's type.
    pub fn messages(self, converter: &Converter) -> Result<Messages> {
        let rows = RecordBatch::new_empty(self.schema.clone());
        converter.to_messages(&rows)?;
        Ok(Messages {
            reader: self,
            converter: converter.clone(),
            rows,
            ready: VecDeque::new(),
            count: 0,
        })
    }
}

impl Iterator for Reader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut batches = self.batches.take()?;
        let next = guarded(|| batches.next().transpose().map_err(from_arrow)).transpose()?;
        self.batches = next.is_ok().then_some(batches);
        Some(next)
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reader").field(self.schema.fields()).finish()
    }
}

/// An iterator over the messages of a file. After a row that does not fit, reading can go on.
#[derive(Debug)]
pub struct Messages {
    reader: Reader,
    converter: Converter,
    /// The rows of the current batch that are still to be converted. Another tool may have written
    /// very large batches.
    rows: RecordBatch,
    ready: VecDeque<Result<DynamicMessage>>,
    /// How many rows have been converted.
    count: u64,
}

impl Messages {
    fn refill(&mut self) -> Result<()> {
        while self.rows.num_rows() == 0 {
            let Some(batch) = self.reader.next() else { return Ok(()) };
            self.rows = batch?;
        }
        let len = self.rows.num_rows().min(BATCH_ROWS as usize);
        let some = self.rows.slice(0, len);
        self.rows = self.rows.slice(len, self.rows.num_rows() - len);
        encode::messages(&self.converter.plan, &some, self.count, |it| self.ready.extend(it))?;
        self.count += len as u64;
        Ok(())
    }
}

impl Iterator for Messages {
    type Item = Result<DynamicMessage>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty()
            && let Err(error) = self.refill()
        {
            return Some(Err(error));
        }
        self.ready.pop_front()
    }
}

/// Runs one of Arrow's readers, and turns its panic into an error.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        Err(damaged(
            message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("its reader failed"),
        ))
    })
}

fn damaged(problem: &str) -> Error {
    Error::new(ErrorKind::InvalidProtocolBuffer, format!("the file is damaged: {problem}"))
}
