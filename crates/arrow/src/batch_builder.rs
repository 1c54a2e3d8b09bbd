//! Builds record batches from messages, one row at a time.

use std::fmt;

use arrow_array::RecordBatch;
use protomirror::Result;
use protomirror::prelude::*;

use crate::converter::Converter;
use crate::rows::Batches;

/// Turns messages into record batches, one row at a time. A row that fails adds nothing.
///
/// A batch ends at 65,536 rows or about 16 MiB, so that memory does not grow with a stream.
pub struct BatchBuilder {
    converter: Converter,
    batches: Batches,
    /// A buffer in which messages are encoded, kept to spare an allocation for each.
    scratch: Vec<u8>,
}

impl BatchBuilder {
    /// A builder with no rows.
    pub fn new(converter: &Converter) -> Self {
        let batches = Batches::new(&converter.plan);
        Self { converter: converter.clone(), batches, scratch: Vec::new() }
    }

    /// Adds a message in the binary format.
    pub fn push_encoded(&mut self, bytes: &[u8]) -> Result<()> {
        self.batches.push(&self.converter.plan, bytes)
    }

    /// Adds any message or builder whose type has the name of the converter's.
    pub fn push(&mut self, message: impl MessageOrBuilder) -> Result<()> {
        self.converter.check_type(message.get_descriptor_for_type())?;
        let mut bytes = std::mem::take(&mut self.scratch);
        bytes.clear();
        let pushed =
            message.as_message_ref().write_to(&mut bytes).and_then(|()| self.push_encoded(&bytes));
        self.scratch = bytes;
        pushed
    }

    /// Adds a row that is null in every column.
    pub fn push_null(&mut self) {
        self.batches.rows.push_null(&self.converter.plan);
    }

    /// Takes the batches that have ended.
    pub fn take_full(&mut self) -> Vec<RecordBatch> {
        std::mem::take(&mut self.batches.full)
    }

    /// Ends the current batch, and takes it with any others that have not been taken. The builder
    /// can be used again.
    pub fn finish(&mut self) -> Result<Vec<RecordBatch>> {
        self.batches.finish(&self.converter.plan)
    }

    /// The converter that this builder was made with.
    pub fn converter(&self) -> &Converter {
        &self.converter
    }
}

impl fmt::Debug for BatchBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BatchBuilder").field("converter", &self.converter).finish_non_exhaustive()
    }
}
