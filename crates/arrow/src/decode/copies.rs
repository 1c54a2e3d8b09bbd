//! Stores the encoded fields that stand beside a struct's columns: unknown fields, and copies of the
//! fields that their columns show only in part. `encode::copies` reads them back.

use protomirror::wire::get_tag_field_number;

use super::column::Column;
use super::stop::{Step, Stop};
use super::value;
use crate::plan::{ColumnPlan, StructPlan, Target};

/// Appends an encoded field to the row's `_unknown_fields`, if the struct has that column.
pub(super) fn keep_unknown(
    plan: &StructPlan,
    column: &mut Column,
    row: usize,
    field: &[u8],
) -> Step {
    let index = plan.columns.len() + usize::from(plan.keeps_exact_times);
    if plan.keeps_unknown { append(&mut column.children[index], row, field) } else { Ok(()) }
}

/// Keeps a copy of an encoded field whose column is `own`: in `_exact_times` if it is a time and
/// the struct has that column, and otherwise among the unknown fields.
pub(super) fn keep(
    plan: &StructPlan,
    own: &ColumnPlan,
    column: &mut Column,
    row: usize,
    field: &[u8],
) -> Step {
    match plan.keeps_exact_times && own.holds_times() {
        true => append(&mut column.children[plan.columns.len()], row, field),
        false => keep_unknown(plan, column, row, field),
    }
}

/// Keeps a copy of every value of the fields with these `numbers` in the message `input`. The exact
/// values go along, since a column may show two elements of a list alike.
#[cold]
pub(super) fn keep_fields(
    plan: &StructPlan,
    column: &mut Column,
    row: usize,
    mut input: &[u8],
    mut numbers: Vec<u32>,
) -> Step {
    numbers.sort_unstable();
    while !input.is_empty() {
        let start = input;
        let (tag, _) = value::read_field(&mut input, u32::MAX).ok_or(Stop::Declined)?;
        if let Target::Column(index) = plan.routes.get(tag).target
            && numbers.binary_search(&get_tag_field_number(tag)).is_ok()
        {
            let field = &start[..start.len() - input.len()];
            keep(plan, &plan.columns[index as usize], column, row, field)?;
        }
    }
    Ok(())
}

fn append(column: &mut Column, row: usize, field: &[u8]) -> Step {
    column.append_bytes(row, field).map(|()| column.mark(row))
}
