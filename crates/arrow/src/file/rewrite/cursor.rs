//! Finds rows by their numbers, in one pass over a file.

use arrow_array::RecordBatch;
use protomirror::Result;

use crate::error::misfit;
use crate::file::storage::{Batch, Batches, Table};

/// A position in a file, and the rows that have been picked from the batch there. Each has a `T`.
pub(super) struct Cursor<T> {
    batches: Batches,
    current: Option<Batch>,
    picked: Vec<(usize, T)>,
    /// The number of the last row that was picked.
    last: u64,
}

/// Some rows of a batch, in order.
pub(super) struct Picked<T> {
    /// How many rows of the file come before the batch.
    pub(super) start: u64,
    pub(super) batch: RecordBatch,
    pub(super) rows: Vec<(usize, T)>,
}

impl<T> Cursor<T> {
    pub(super) fn new(table: &Table) -> Self {
        Self { batches: table.all_batches(), current: None, picked: Vec::new(), last: 0 }
    }

    /// Picks the row with this number, counted from 1. If that leaves a batch behind, it gives the
    /// rows that were picked there.
    pub(super) fn pick(&mut self, number: u64, value: T) -> Result<Option<Picked<T>>> {
        if number <= std::mem::replace(&mut self.last, number) {
            return Err(misfit("rows must be given in the order of the file"));
        }
        let mut left = None;
        loop {
            if let Some(Batch { start, rows }) = &self.current
                && number - start <= rows.num_rows() as u64
            {
                self.picked.push(((number - start - 1) as usize, value));
                return Ok(left);
            }
            left = left.or(self.take());
            let next = self.batches.next().transpose()?;
            self.current =
                Some(next.ok_or_else(|| misfit(format!("the file has no row {number}")))?);
        }
    }

    /// Takes the rows that have been picked from the current batch.
    pub(super) fn take(&mut self) -> Option<Picked<T>> {
        let Batch { start, rows: batch } =
            self.current.as_ref().filter(|_| !self.picked.is_empty())?;
        Some(Picked { start: *start, batch: batch.clone(), rows: std::mem::take(&mut self.picked) })
    }
}
