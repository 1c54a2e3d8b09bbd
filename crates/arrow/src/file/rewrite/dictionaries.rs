//! Gives the batches of an Arrow file one dictionary for each column, as that format demands.

use std::collections::BTreeSet;

use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Field, Fields};
use arrow_select::concat::concat;
use protomirror::Result;

use super::compact::compacted;
use crate::error::misfit;
use crate::file::format::from_arrow;
use crate::file::storage::leaves;

/// A dictionary comes before its first batch, so the batches are held until the end if one changes.
#[derive(Default)]
pub(super) struct SharedDictionaries {
    /// Whether a column that has a dictionary is to be written, or has changed.
    may_change: bool,
    changed: BTreeSet<usize>,
    held: Vec<RecordBatch>,
    has_written: bool,
}

impl SharedDictionaries {
    pub(super) fn new(columns: &Fields, is_written: impl Fn(&Field) -> bool) -> Self {
        let may_change = columns.iter().any(|it| has_dictionary(it) && is_written(it));
        Self { may_change, ..Self::default() }
    }

    /// Gives `edited` back if it can be written now. `changed` says which of its columns are new.
    pub(super) fn pass(
        &mut self,
        edited: RecordBatch,
        changed: &[bool],
    ) -> Result<Option<RecordBatch>> {
        let columns = edited.schema_ref().fields().iter().enumerate();
        for (index, column) in columns.filter(|(at, it)| changed[*at] && has_dictionary(it)) {
            if self.has_written {
                return Err(misfit(format!(
                    "the dictionary of the column {} has been written with an earlier batch, and \
                     cannot change; write the edit to another file",
                    column.name()
                )));
            }
            self.changed.insert(index);
            self.may_change = true;
        }
        if self.may_change {
            self.held.push(edited);
            return Ok(None);
        }
        self.has_written = true;
        Ok(Some(edited))
    }

    /// The batches that were held.
    pub(super) fn finish(mut self) -> Result<Vec<RecordBatch>> {
        for index in self.changed {
            let parts: Vec<&dyn Array> = self.held.iter().map(|it| &**it.column(index)).collect();
            let whole = concat(&parts).and_then(|it| compacted(it, true)).map_err(from_arrow)?;
            let mut start = 0;
            for batch in &mut self.held {
                let (schema, mut columns, len) = batch.clone().into_parts();
                (columns[index], start) = (whole.slice(start, len), start + len);
                *batch = RecordBatch::try_new(schema, columns).map_err(from_arrow)?;
            }
        }
        Ok(self.held)
    }
}

fn has_dictionary(column: &Field) -> bool {
    let mut found = false;
    leaves::map_arrow(&vec![column.clone()].into(), &mut |leaf| {
        found |= matches!(leaf.data_type(), DataType::Dictionary(..));
        leaf
    });
    found
}
