//! Collects decoded messages as rows, and cuts the rows into record batches.

use arrow_array::{RecordBatch, StructArray};
use arrow_schema::DataType;
use protomirror::bytes::Bytes;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::{Error, ErrorKind, Result};

use crate::decode::{self, Column, Decoder, Stop};
use crate::error::misfit;
use crate::plan::TablePlan;

/// A batch ends at this many rows, or at about this many bytes of columns.
const BATCH_ROWS: usize = 65_536;
const BATCH_BYTES: usize = 16 << 20;

/// The rows of one batch, in columns that are still being filled.
pub(crate) struct Rows {
    pub(crate) root: Column,
    len: usize,
    /// About how many bytes the columns take.
    pub(crate) size: usize,
}

impl Rows {
    pub(crate) fn new(plan: &TablePlan) -> Self {
        let root = Column::new(&DataType::Struct(plan.root.arrow_fields.clone()));
        Self { root, len: 0, size: 0 }
    }

    /// Adds an encoded message as a row. On an error it adds nothing.
    pub(crate) fn push(&mut self, plan: &TablePlan, bytes: &[u8]) -> Result<()> {
        match self.decode(plan, bytes, false) {
            Ok(()) => Ok(()),
            Err(_) => self.push_irregular(plan, bytes),
        }
    }

    /// Adds a message that the decoder declined. The runtime's parser merges its repeated
    /// occurrences or says what is wrong with it, and the decoder then reads the normalized bytes.
    #[cold]
    fn push_irregular(&mut self, plan: &TablePlan, bytes: &[u8]) -> Result<()> {
        let (bytes, options) = (Bytes::copy_from_slice(bytes), plan.parsing());
        let mut normalized = Vec::new();
        DynamicMessage::parse_from_with(&plan.root.message_type, bytes, options)?
            .write_to(&mut normalized)?;
        self.decode(plan, &normalized, true).map_err(|stop| match stop {
            Stop::Failed(error) => error,
            Stop::Full => Error::new(
                ErrorKind::UnsupportedOperation,
                "a column of one batch cannot pass 2 GiB; `to_batches` and `BatchBuilder` split them",
            ),
            Stop::Declined => misfit("an unknown field has the number and the type of a known one"),
        })
    }

    /// Decodes one row, and drops what it has written of it if it stops.
    #[inline]
    fn decode(&mut self, plan: &TablePlan, bytes: &[u8], is_normalized: bool) -> Result<(), Stop> {
        let mut decoder = Decoder::new(plan, bytes.len(), is_normalized);
        (decoder.message(&plan.root, &mut self.root, self.len, bytes))
            .inspect_err(|_| self.root.truncate(self.len))?;
        self.root.mark(self.len);
        self.size += bytes.len() + decoder.size;
        self.push_null(plan);
        Ok(())
    }

    /// Ends the current row, which is null unless a message was decoded into it.
    #[inline]
    pub(crate) fn push_null(&mut self, plan: &TablePlan) {
        self.size += plan.root.width;
        self.len += 1;
    }

    pub(crate) fn finish(self, plan: &TablePlan) -> Result<StructArray> {
        let array = decode::struct_array(&plan.root, self.root, self.len);
        array.map_err(|error| misfit(error.to_string()))
    }
}

/// Any number of rows, in batches of bounded size.
pub(crate) struct Batches {
    /// The rows of the batch that has not ended yet.
    pub(crate) rows: Rows,
    pub(crate) full: Vec<RecordBatch>,
}

impl Batches {
    pub(crate) fn new(plan: &TablePlan) -> Self {
        Self { rows: Rows::new(plan), full: Vec::new() }
    }

    /// Adds an encoded message, to a new batch if the current one is full or the message is large.
    pub(crate) fn push(&mut self, plan: &TablePlan, bytes: &[u8]) -> Result<()> {
        if self.rows.len >= BATCH_ROWS || self.rows.size >= BATCH_BYTES || bytes.len() > BATCH_BYTES
        {
            self.end_batch(plan)?;
        }
        self.rows.push(plan, bytes)
    }

    /// Ends the current batch, and takes every batch.
    pub(crate) fn finish(&mut self, plan: &TablePlan) -> Result<Vec<RecordBatch>> {
        self.end_batch(plan).map(|()| std::mem::take(&mut self.full))
    }

    fn end_batch(&mut self, plan: &TablePlan) -> Result<()> {
        if self.rows.len > 0 {
            let rows = std::mem::replace(&mut self.rows, Rows::new(plan));
            self.full.push(batch_of(plan, rows.finish(plan)?)?);
        }
        Ok(())
    }
}

/// The record batch whose columns are the children of `structs`.
pub(crate) fn batch_of(plan: &TablePlan, structs: StructArray) -> Result<RecordBatch> {
    let batch = RecordBatch::try_new(plan.schema.clone(), structs.into_parts().1);
    batch.map_err(|error| misfit(error.to_string()))
}
