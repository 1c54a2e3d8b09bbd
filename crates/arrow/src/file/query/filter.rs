//! Tests a condition on a row group's statistics, and on the rows of a batch.
//!
//! The condition itself decides, on a message that has only its field. That takes some hundred
//! nanoseconds, so a cell is compared with the operand directly where it can be, and the result for
//! a string is remembered. A test holds these ways equal.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeMap;

use arrow_array::RecordBatch;
use protomirror::dynamic::DynamicBuilder;
use protomirror::util::{Condition, Step};
use protomirror::{Error, Result};

use super::mapping::{Mapping, Sources};
use super::operand::Operand;
use super::projection::{Level, locate};
use crate::encode::{Cell, Cells, FieldSource, scalars};
use crate::file::storage::GroupStatistics;
use crate::plan::Selection;

/// How many results for strings are remembered in a batch.
const REMEMBERED: usize = 256;

/// A condition, and what has been worked out about it.
pub(super) struct Filter<'r> {
    condition: Condition<'r>,
    selection: Selection,
    /// The numbers of the path's fields, if it has only singular ones.
    numbers: Option<Vec<u32>>,
    /// `None` if the condition fails with an error there.
    holds_if_unset: Option<bool>,
    /// Whether a value passes that is less than the operand, equal, greater, or a NaN.
    accepted: [bool; 4],
}

/// The rows of a batch that have failed no condition so far.
pub(super) struct Candidates {
    pub(super) rows: Vec<usize>,
    /// The errors of those that could not be tested.
    pub(super) errors: BTreeMap<usize, Error>,
}

/// What the columns along a path hold in one row.
enum Found<'a> {
    Unset,
    Cell(Cell<'a>),
    /// The row has unknown fields that may bear on the value.
    Uncertain,
}

impl<'r> Filter<'r> {
    pub(super) fn new(condition: Condition<'r>) -> Self {
        let path = condition.path();
        let number = |step: &Step| match step {
            Step::Field(field) if !field.is_repeated() => Some(field.get_number()),
            _ => None,
        };
        let orders = [Some(Less), Some(Equal), Some(Greater), None];
        Self {
            selection: Selection::of_paths([path]),
            numbers: path.steps().iter().map(number).collect(),
            holds_if_unset: condition.holds(DynamicBuilder::new(path.root())).ok(),
            accepted: orders.map(|it| condition.accepts(it)),
            condition,
        }
    }

    /// Whether the condition fails for a whole file, by the one row that `partition` has.
    pub(super) fn rules_out(&self, mapping: &Mapping, partition: &RecordBatch) -> bool {
        mapping.sources(partition, &self.selection).is_ok_and(|sources| {
            let mut encoders = [&sources.own].into_iter().chain(&sources.added);
            encoders.any(|it| !it.source.fields.is_empty())
                && matches!(self.holds(mapping, &sources, 0), Ok(false))
        })
    }

    /// The columns of the condition's path among `sources`, if it has some of its own.
    pub(super) fn locate<'s, 'a>(
        &self,
        mapping: &Mapping,
        sources: &'s Sources<'a>,
    ) -> Option<Vec<Level<'s, 'a>>> {
        locate(sources, self.numbers.as_ref()?, mapping.is_recorded)
    }

    /// Whether any row of a group may pass, by the statistics of the columns at `levels`.
    pub(super) fn may_pass(&self, levels: &[Level<'_, '_>], group: GroupStatistics<'_>) -> bool {
        if levels.iter().filter_map(|it| it.unknown).any(|it| group.may_have_values(it.leaf)) {
            return true;
        }
        let keeps_unset = self.holds_if_unset != Some(false);
        let Some(source) = levels.last().and_then(|it| it.source) else { return keeps_unset };
        let leaf = source.leaves.start;
        // Not every writer counts the nulls of the structs around a leaf.
        let may_be_unset = levels.len() > 1 || group.may_have_nulls(leaf);
        source.inner.is_some()
            || (may_be_unset && keeps_unset)
            || (group.may_have_values(leaf) && self.may_pass_between(source, group) != Some(false))
    }

    /// Whether a value between the bounds of a column may pass, or `None` if they cannot tell.
    fn may_pass_between(
        &self,
        source: &FieldSource<'_>,
        group: GroupStatistics<'_>,
    ) -> Option<bool> {
        let operand = Operand::new(self.condition.operand()?, source)?;
        let bounds = group.bounds(source.leaves.start, source.column)?;
        let [least, greatest] = bounds.each_ref().map(|it| (Cells::new(source.column, it).get)(0));
        let (mut least, mut greatest) = (least?, greatest?);
        if source.field.get_enum_type().is_some() && matches!(least, Cell::Text(_) | Cell::Bytes(_))
        {
            // Names are not in the order of their numbers, so only a single one tells anything.
            let number =
                scalars::enum_number(&source.field, &least).filter(|_| *bounds[0] == *bounds[1])?;
            (least, greatest) = (Cell::Integer(number.into()), Cell::Integer(number.into()));
        }
        let (low, high) = (operand.order(&least)??, operand.order(&greatest)??);
        let is_between = |order| (low..=high).contains(&order) && self.accepts(Some(order));
        let may_be_nan = matches!(operand, Operand::Float(_) | Operand::Double(_));
        Some(
            [Less, Equal, Greater].into_iter().any(is_between)
                || (may_be_nan && self.accepts(None))
                || operand.is_near(&least)
                || operand.is_near(&greatest),
        )
    }

    /// Drops the candidates that fail. `batch` has the columns of the partition.
    pub(super) fn apply(
        &self,
        mapping: &Mapping,
        batch: &RecordBatch,
        Candidates { rows, errors }: &mut Candidates,
    ) -> Result<()> {
        let sources = mapping.sources(batch, &self.selection)?;
        let mut as_message = |row| {
            let result = self.holds(mapping, &sources, row);
            result.map_err(|error| _ = errors.entry(row).or_insert(error)).ok()
        };
        let Some(levels) = self.locate(mapping, &sources) else {
            rows.retain(|&row| as_message(row) != Some(false));
            return Ok(());
        };
        let source = levels.last().and_then(|it| it.source);
        let operand =
            self.condition.operand().zip(source).and_then(|(it, of)| Operand::new(it, of));
        let has_exact_times = levels.last().is_some_and(|it| it.exact_times.is_some());
        let shows_presence = self.condition.tests_presence()
            && source.is_some_and(|it| it.field.has_presence())
            && self.condition.path().field().is_some_and(|it| it.has_presence());
        let mut remembered = [None; REMEMBERED];
        rows.retain(|&row| {
            let cell = match (find(&levels, row), self.holds_if_unset) {
                (Found::Unset, Some(holds)) => return holds,
                (Found::Unset | Found::Uncertain, _) => return as_message(row) != Some(false),
                (Found::Cell(_), Some(holds)) if shows_presence => return !holds,
                (Found::Cell(cell), _) => cell,
            };
            let direct = operand.filter(|it| !(has_exact_times && it.is_near(&cell)));
            if let Some(order) = direct.and_then(|it| it.order(&cell)) {
                return self.accepts(order);
            }
            let Some((key, slot)) = identity(&cell) else { return as_message(row) != Some(false) };
            if remembered[slot].is_none_or(|(it, _)| it != key) {
                remembered[slot] = as_message(row).map(|holds| (key, holds));
            }
            remembered[slot].is_none_or(|(_, holds)| holds)
        });
        Ok(())
    }

    /// Whether the condition holds for the message of a row.
    fn holds(&self, mapping: &Mapping, sources: &Sources<'_>, row: usize) -> Result<bool> {
        let mut bytes = Vec::new();
        sources.encode(row, &mut bytes)?;
        self.condition.holds(mapping.reader.parse(bytes.into(), true)?)
    }

    #[inline]
    fn accepts(&self, order: Option<Ordering>) -> bool {
        self.accepted[order.map_or(3, |it| (it as i8 + 1) as usize)]
    }
}

#[inline]
fn find<'a>(levels: &[Level<'_, 'a>], mut row: usize) -> Found<'a> {
    for (depth, level) in (1..).zip(levels) {
        if level.unknown.is_some_and(|it| (it.cells.get)(row).is_some()) {
            return Found::Uncertain;
        }
        match level.source.and_then(|it| (it.values.get)(row)) {
            Some(Cell::Row(inner)) if depth < levels.len() => row = inner,
            Some(cell) => return Found::Cell(cell),
            None => break,
        }
    }
    Found::Unset
}

/// A number that only equal strings of one batch share, and a slot for it. A short string is its
/// own number. A long one is known by its address, which the rows of a dictionary have in common.
#[inline]
fn identity(cell: &Cell<'_>) -> Option<(u128, usize)> {
    let bytes = match cell {
        Cell::Text(text) => text.as_bytes(),
        Cell::Bytes(bytes) => bytes,
        _ => return None,
    };
    let key = match bytes.len() {
        ..=12 => bytes.iter().fold(1, |key, &byte| key << 8 | u128::from(byte)),
        len => 1 << 127 | (len as u128) << 64 | bytes.as_ptr().addr() as u128,
    };
    let mixed = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    Some((key, (mixed >> 32) as usize % REMEMBERED))
}
