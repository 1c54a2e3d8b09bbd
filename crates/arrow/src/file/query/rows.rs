//! A question about a file, and the rows that answer it.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::Schema;
use protomirror::Result;
use protomirror::bytes::Bytes;
use protomirror::dynamic::DynamicMessage;
use protomirror::util::{Condition, FieldPath};

use super::filter::{Candidates, Filter};
use super::mapping::Mapping;
use super::projection;
use crate::error::misfit;
use crate::file::format::from_arrow;
use crate::file::storage::{Batch, Batches, Form, Table};
use crate::plan::{Selection, TablePlan};

/// Rows are encoded in runs of about this many bytes, since a batch may stand for far more.
const RUN_BYTES: usize = 1 << 20;

/// At most this many rows are tested at once. A few bytes of an Arrow file can be a batch of billions.
const TESTED_ROWS: usize = 1 << 16;

/// The fields and the rows that are wanted of a file: by default, all.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Query<'r> {
    paths: Option<Vec<FieldPath>>,
    conditions: Vec<Condition<'r>>,
}

impl<'r> Query<'r> {
    /// A query for everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks only for what lies at these paths and at those of earlier calls. Other fields may be unset,
    /// and their columns are decoded only for conditions. For a count, give no paths.
    pub fn select(mut self, paths: impl IntoIterator<Item = FieldPath>) -> Self {
        self.paths.get_or_insert_default().extend(paths);
        self
    }

    /// Asks only for the rows in which this condition holds too.
    pub fn filter(mut self, condition: Condition<'r>) -> Self {
        self.conditions.push(condition);
        self
    }
}

/// One row of a file.
#[derive(Clone)]
#[non_exhaustive]
pub struct Row {
    /// Its number in the file, counted from 1.
    pub number: u64,
    /// Its message in the binary format. No parser has checked it yet.
    pub encoded: Bytes,
}

/// An iterator over the rows that answer a [`Query`].
///
/// The error for a row that does not fit has its number as its [`record`](protomirror::Error::record),
/// and reading can go on. After any other error there are no more rows.
pub struct Rows<'r> {
    mapping: Mapping,
    selection: Selection,
    filters: Vec<Filter<'r>>,
    lacks_required: bool,
    batches: Batches,
    /// What is left of a batch that is too long to be tested at once.
    rest: Option<Batch>,
    /// The batch that is being encoded, its rows that pass, and how many of those are done.
    current: Option<(Batch, Candidates, usize)>,
    ready: VecDeque<Result<Row>>,
}

impl<'r> Rows<'r> {
    pub(in crate::file) fn new(
        table: &Table,
        plan: &Arc<TablePlan>,
        query: Query<'r>,
    ) -> Result<Self> {
        let Query { paths, conditions } = query;
        let all_paths = || paths.iter().flatten().chain(conditions.iter().map(Condition::path));
        if let Some(path) = all_paths().find(|it| *it.root() != plan.root.message_type) {
            return Err(misfit(format!("the path {path} does not start at the converter's type")));
        }
        let selection = paths.as_ref().map_or(Selection::All, Selection::of_paths);
        let decoded = paths.as_ref().map_or(Selection::All, |_| Selection::of_paths(all_paths()));
        let filters: Vec<_> = conditions.into_iter().map(Filter::new).collect();
        let table = table.in_form(Form::ExactViews)?;
        let mapping = Mapping::new(&table, plan)?;
        let empty = mapping.with_partition(RecordBatch::new_empty(table.schema().clone()))?;
        // Every column must fit, so that a question does not decide whether the type is right.
        let lacks_required = mapping.sources(&empty, &Selection::All)?.own.source.lacks_required;
        let partition = mapping.with_partition(one_row()?)?;
        let batches = if filters.iter().any(|it| it.rules_out(&mapping, &partition)) {
            Batches::none()
        } else {
            let sources = mapping.sources(&empty, &decoded)?;
            let mut leaves = projection::leaves(&sources, &decoded, mapping.is_recorded);
            let stored = table.leaf_count();
            leaves.retain(|&it| it < stored);
            let located: Vec<_> = filters
                .iter()
                .filter_map(|it| Some((it, it.locate(&mapping, &sources)?)))
                .collect();
            table.batches(leaves, |group| located.iter().all(|(it, at)| it.may_pass(at, group)))
        };
        let (rest, current, ready) = Default::default();
        Ok(Self { mapping, selection, filters, lacks_required, batches, rest, current, ready })
    }

    /// Whether a required field has no column, as in a table of some columns only. Parse such rows,
    /// and those of a query that [selects](Query::select), as partial messages. A required field
    /// that is read from a column is checked all the same.
    pub fn lacks_required_fields(&self) -> bool {
        self.lacks_required
    }

    /// Parses each row.
    pub fn messages(self) -> Messages<'r> {
        Messages(self)
    }

    /// Counts the remaining rows without encoding them. It fails at the first row that a condition
    /// cannot be tested on.
    pub fn count_rows(mut self) -> Result<u64> {
        let mut count = self.ready.drain(..).try_fold(0, |count, row| row.map(|_| count + 1))?;
        while let Some((batch, Candidates { rows, mut errors }, done)) = self.next_candidates()? {
            errors.retain(|row, _| rows[done..].binary_search(row).is_ok());
            if let Some((row, error)) = errors.pop_first() {
                return Err(error.with_record(batch.start + row as u64 + 1));
            }
            count += (rows.len() - done) as u64;
        }
        Ok(count)
    }

    /// The batch that is being encoded, or else the next.
    fn next_candidates(&mut self) -> Result<Option<(Batch, Candidates, usize)>> {
        if let Some(current) = self.current.take() {
            return Ok(Some(current));
        }
        let next = self.rest.take().map(Ok).or_else(|| self.batches.next());
        let Some(Batch { start, mut rows }) = next.transpose()? else { return Ok(None) };
        if let Some(more @ 1..) = rows.num_rows().checked_sub(TESTED_ROWS) {
            self.rest = Some(Batch {
                start: start + TESTED_ROWS as u64,
                rows: rows.slice(TESTED_ROWS, more),
            });
            rows = rows.slice(0, TESTED_ROWS);
        }
        let rows = self.mapping.with_partition(rows)?;
        let mut candidates =
            Candidates { rows: (0..rows.num_rows()).collect(), errors: Default::default() };
        self.filters.iter().try_for_each(|it| it.apply(&self.mapping, &rows, &mut candidates))?;
        Ok(Some((Batch { start, rows }, candidates, 0)))
    }

    /// Encodes the next run of rows, which may be empty. Gives `false` at the end of the file.
    fn encode_run(&mut self) -> Result<bool> {
        let Some((batch, mut candidates, done)) = self.next_candidates()? else { return Ok(false) };
        let sources = self.mapping.sources(&batch.rows, &self.selection)?;
        let (mut bytes, mut run) = (Vec::new(), Vec::new());
        for &row in &candidates.rows[done..] {
            let start = bytes.len();
            let encoded = match candidates.errors.remove(&row) {
                Some(error) => Err(error),
                None => sources.encode(row, &mut bytes),
            };
            run.push((batch.start + row as u64 + 1, encoded.map(|()| start..bytes.len())));
            if bytes.len() + size_of_val(&run[..]) >= RUN_BYTES {
                break;
            }
        }
        drop(sources);
        let (bytes, done) = (Bytes::from(bytes), done + run.len());
        self.ready.extend(run.into_iter().map(|(number, range)| match range {
            Ok(range) => Ok(Row { number, encoded: bytes.slice(range) }),
            Err(error) => Err(error.with_record(number)),
        }));
        self.current = (done < candidates.rows.len()).then_some((batch, candidates, done));
        Ok(true)
    }
}

/// A batch of one row and no columns.
fn one_row() -> Result<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(1));
    RecordBatch::try_new_with_options(Schema::empty().into(), Vec::new(), &options)
        .map_err(from_arrow)
}

impl Iterator for Rows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            match self.encode_run() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => {
                    (self.batches, self.rest) = (Batches::none(), None);
                    return Some(Err(error));
                }
            }
        }
        self.ready.pop_front()
    }
}

impl fmt::Debug for Rows<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rows").field(&self.mapping.reader.root.message_type.get_full_name()).finish()
    }
}

/// Shows no bytes, since they may have secrets.
impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row").field("number", &self.number).finish_non_exhaustive()
    }
}

/// An iterator over the messages of a file. After a row that does not fit, reading can go on.
#[derive(Debug)]
pub struct Messages<'r>(Rows<'r>);

impl Iterator for Messages<'_> {
    type Item = Result<DynamicMessage>;

    fn next(&mut self) -> Option<Self::Item> {
        let rows = &mut self.0;
        let is_partial = rows.lacks_required || !rows.selection.is_all();
        Some(rows.next()?.and_then(|Row { number, encoded }| {
            // A message that is kept should not keep its whole run.
            let parsed = rows.mapping.reader.parse(Bytes::copy_from_slice(&encoded), is_partial);
            parsed.map_err(|error| error.with_record(number))
        }))
    }
}
