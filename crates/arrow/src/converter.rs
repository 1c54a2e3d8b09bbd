//! The public entry point, which converts between the messages of one type and their table.

use std::fmt;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, BinaryArray, RecordBatch, StructArray};
use arrow_schema::{DataType, SchemaRef};
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::{Error, Result};

use crate::encode::RowEncoder;
use crate::error::misfit;
use crate::options::Options;
use crate::plan::{Selection, TablePlan};
use crate::rows::{Batches, Rows, batch_of};

/// After this many rows, the columns' final sizes are estimated and their buffers reserved.
const SAMPLED_ROWS: u64 = 256;

/// Converts between the messages of one type and their table.
///
/// Build it once: a clone is cheap, and threads can share it. An error about a row has its number,
/// counted from 1, as its [`record`](Error::record).
#[derive(Clone)]
pub struct Converter {
    pub(crate) plan: Arc<TablePlan>,
}

impl Converter {
    /// Plans the table of `message_type`. It fails only if a path in [`Options::columns`] does not
    /// fit the type.
    pub fn new(message_type: &Descriptor, options: Options) -> Result<Self> {
        Ok(Self { plan: Arc::new(TablePlan::new(message_type, options)?) })
    }

    /// The type of the messages.
    pub fn message_type(&self) -> &Descriptor {
        &self.plan.root.message_type
    }

    /// The table's schema.
    pub fn schema(&self) -> &SchemaRef {
        &self.plan.schema
    }

    /// Converts an array of encoded messages, of any binary type, to one batch. A null becomes a
    /// row of nulls.
    ///
    /// It fails at the first bad row, or if a column would pass 2 GiB.
    pub fn to_batch(&self, encoded: &dyn Array) -> Result<RecordBatch> {
        batch_of(&self.plan, self.to_structs(encoded, Err)?)
    }

    /// Like [`to_batch`](Self::to_batch), but a bad row is a row of nulls, and has its error listed.
    pub fn to_batch_or_nulls(&self, encoded: &dyn Array) -> Result<(RecordBatch, Vec<Error>)> {
        let mut errors = Vec::new();
        let structs = self.to_structs(encoded, |error| {
            errors.push(error);
            Ok(())
        });
        Ok((batch_of(&self.plan, structs?)?, errors))
    }

    /// Like [`to_batch`](Self::to_batch), but for input of any size, which it splits as a
    /// [`BatchBuilder`](crate::BatchBuilder) does.
    pub fn to_batches(&self, encoded: &dyn Array) -> Result<Vec<RecordBatch>> {
        let mut batches = Batches::new(&self.plan);
        for_each_row(encoded, |index, row| match row {
            Some(bytes) => batches.push(&self.plan, bytes).map_err(|it| it.with_record(index)),
            None => {
                batches.rows.push_null(&self.plan);
                Ok(())
            }
        })?;
        batches.finish(&self.plan)
    }

    /// Converts an array of encoded messages to an array of structs, as a query engine's function
    /// returns one.
    ///
    /// `on_bad_row` gets each bad row's error. If it gives `Ok` the row is null; pass `Err` to
    /// fail.
    pub fn to_structs(
        &self,
        encoded: &dyn Array,
        mut on_bad_row: impl FnMut(Error) -> Result<()>,
    ) -> Result<StructArray> {
        let (mut rows, mut bytes_read) = (Rows::new(&self.plan), 0);
        for_each_row(encoded, |index, row| {
            bytes_read += row.map_or(0, <[u8]>::len);
            if index == SAMPLED_ROWS {
                let by_rows = encoded.len() as f64 / index as f64;
                let by_bytes = encoded.get_buffer_memory_size() as f64 / bytes_read as f64;
                rows.root.reserve(1.1 * by_rows.min(by_bytes));
            }
            match row.map(|bytes| rows.push(&self.plan, bytes)) {
                Some(Ok(())) => return Ok(()),
                // A column has run out of offsets, which is not this row's fault.
                Some(Err(error))
                    if error.kind() == protomirror::ErrorKind::UnsupportedOperation =>
                {
                    return Err(error.with_record(index));
                }
                Some(Err(error)) => on_bad_row(error.with_record(index))?,
                None => {}
            }
            rows.push_null(&self.plan);
            Ok(())
        })?;
        rows.finish(&self.plan)
    }

    /// Converts each row of a batch to a message.
    ///
    /// Columns are matched by name, so the batch may come from another tool or from other options.
    /// A field that has no column is unset, even if it is required.
    pub fn to_messages(&self, batch: &RecordBatch) -> Result<Vec<DynamicMessage>> {
        let encoder = RowEncoder::of_batch(&self.plan, batch, &Selection::All)?;
        let message = |row| {
            let mut bytes = Vec::new();
            encoder.encode(row, &mut bytes)?;
            self.plan.parse(bytes.into(), encoder.source.lacks_required)
        };
        let numbered = |row| message(row).map_err(|error| error.with_record(row as u64 + 1));
        (0..batch.num_rows()).map(numbered).collect()
    }

    /// Like [`to_messages`](Self::to_messages), but gives the messages in the binary format.
    pub fn to_encoded(&self, batch: &RecordBatch) -> Result<BinaryArray> {
        let (mut data, mut offsets) = (Vec::new(), vec![0]);
        for message in self.to_messages(batch)? {
            message.write_to(&mut data)?;
            offsets.push(data.len().try_into().map_err(|_| misfit("the messages pass 2 GiB"))?);
        }
        Ok(BinaryArray::new(arrow_buffer::OffsetBuffer::new(offsets.into()), data.into(), None))
    }

    /// Fails unless `found` has the name of the converter's type.
    pub(crate) fn check_type(&self, found: &Descriptor) -> Result<()> {
        match (self.message_type().get_full_name(), found.get_full_name()) {
            (expected, found) if expected == found => Ok(()),
            (expected, found) => {
                Err(misfit(format!("the table holds {expected}, but this is a {found}")))
            }
        }
    }
}

impl fmt::Debug for Converter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Converter").field(&self.message_type().get_full_name()).finish()
    }
}

/// Calls `take` with each value of a binary array and its row number, counted from 1.
fn for_each_row(
    encoded: &dyn Array,
    mut take: impl FnMut(u64, Option<&[u8]>) -> Result<()>,
) -> Result<()> {
    let rows: &mut dyn Iterator<Item = _> = match encoded.data_type() {
        DataType::Binary => &mut encoded.as_binary::<i32>().iter(),
        DataType::LargeBinary => &mut encoded.as_binary::<i64>().iter(),
        DataType::BinaryView => &mut encoded.as_binary_view().iter(),
        other => return Err(misfit(format!("expected an array of binary values, found {other}"))),
    };
    (1..).zip(rows).try_for_each(|(index, row)| take(index, row))
}
