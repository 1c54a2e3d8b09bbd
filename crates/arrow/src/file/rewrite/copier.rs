//! Copies chosen rows of files to another, as they are.

use std::fmt;
use std::io::Write;

use arrow_array::{ArrayRef, RecordBatch, UInt64Array};
use arrow_schema::{Field, Fields, Metadata, Schema, SchemaRef};
use arrow_select::take::take;
use protomirror::Result;

use super::compact::compacted;
use super::cursor::{Cursor, Picked};
use crate::converter::Converter;
use crate::error::misfit;
use crate::file::format::from_arrow;
use crate::file::query::Mapping;
use crate::file::reader::Reader;
use crate::file::storage::{Form, Table};
use crate::file::write::Sink;

/// Copies rows to a file with the same columns, such as the rows that do not fit their type.
///
/// A partition's keys become columns there, with the types that the converter's fields give them.
pub struct RowCopier<W: Write + Send> {
    sink: Sink<W>,
    schema: SchemaRef,
    converter: Converter,
    source: Source,
}

/// The file that rows are being copied from.
struct Source {
    table: Table,
    partition: Vec<(String, ArrayRef)>,
    cursor: Cursor<()>,
}

impl<W: Write + Send> RowCopier<W> {
    /// Starts a file with the format, the columns and the metadata of the one that `like` reads.
    pub fn new(output: W, like: &Reader, converter: &Converter) -> Result<Self> {
        let source = Source::new(like, converter)?;
        let schema =
            Schema::new_with_metadata(source.fields(), source.table.schema().metadata().clone());
        let sink = Sink::like(output, &source.table, &schema, None)?;
        Ok(Self { sink, schema: schema.into(), converter: converter.clone(), source })
    }

    /// Copies the row with this number, counted from 1. The rows of one file must come together and
    /// in order. It fails if the file has other columns, or records another schema, than the first.
    pub fn copy(&mut self, from: &Reader, number: u64) -> Result<()> {
        if !self.source.table.is_same(&from.table) {
            let next = Source::new(from, &self.converter)?;
            let recorded = |it: &Schema| {
                Ok::<_, protomirror::Error>(
                    crate::file::metadata::read(it.metadata())?
                        .map(|(_, it)| it.get_file().to_proto().clone()),
                )
            };
            if next.fields() != *self.schema.fields()
                || recorded(next.table.schema())? != recorded(&self.schema)?
            {
                return Err(misfit("its table has other columns than that of the rows before it"));
            }
            let left = self.source.cursor.take();
            self.write(left)?;
            self.source = next;
        }
        let left = self.source.cursor.pick(number, ())?;
        self.write(left)
    }

    /// Ends the file, and gives the output back.
    pub fn finish(mut self) -> Result<W> {
        let left = self.source.cursor.take();
        self.write(left)?;
        self.sink.finish(Metadata::new())
    }

    fn write(&mut self, picked: Option<Picked<()>>) -> Result<()> {
        let Some(Picked { batch, rows, .. }) = picked else { return Ok(()) };
        let first = UInt64Array::from_value(0, rows.len());
        let rows = UInt64Array::from_iter_values(rows.iter().map(|&(row, ())| row as u64));
        let stored = batch
            .columns()
            .iter()
            .map(|it| take(it, &rows, None).and_then(|it| compacted(it, false)));
        let keys = self.source.partition.iter().map(|(_, value)| take(value, &first, None));
        let columns = stored.chain(keys).collect::<Result<_, _>>().map_err(from_arrow)?;
        self.sink.write(&RecordBatch::try_new(self.schema.clone(), columns).map_err(from_arrow)?)
    }
}

impl Source {
    fn new(reader: &Reader, converter: &Converter) -> Result<Self> {
        let table = reader.table.in_form(Form::Exact)?;
        let Mapping { partition, .. } = Mapping::new(&table, &converter.plan)?;
        Ok(Self { cursor: Cursor::new(&table), table, partition })
    }

    fn fields(&self) -> Fields {
        let keys = self
            .partition
            .iter()
            .map(|(name, it)| Field::new(name, it.data_type().clone(), true).into());
        self.table.schema().fields().iter().cloned().chain(keys).collect()
    }
}

impl<W: Write + Send> fmt::Debug for RowCopier<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RowCopier").field(self.schema.fields()).finish()
    }
}
