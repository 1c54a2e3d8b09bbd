//! Builds the columns of edited rows from the stored ones.
//!
//! It walks each message before and after its edit, beside the stored columns. What has not changed
//! is taken from those, with whatever a message does not show: a null for a default, a decimal's
//! digits, and the columns that match no field.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, BinaryArray, ListArray, MapArray, StructArray, UInt64Array, new_null_array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, Fields};
use arrow_select::interleave::interleave;
use arrow_select::take::take;
use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::well_known::WellKnown;

use super::leaves;
use crate::encode::copies::{MICROS, NANOS, is_exact, occurrences};
use crate::encode::{Cell, Cells, Class, Names, Role, key_index};
use crate::file::storage::leaves::element;
use crate::plan::{TablePlan, may_be_inexact, special_type};

type Result<T> = std::result::Result<T, ArrowError>;

/// One row of an array that is being built.
#[derive(Clone, Copy)]
pub(super) struct Slot<'m> {
    /// The row of the stored array that it comes from, unless it is new.
    stored: Option<usize>,
    /// Its value before and after, if that has changed. An unset value is `None`.
    change: Option<[Option<ValueRef<'m>>; 2]>,
}

impl<'m> Slot<'m> {
    pub(super) fn new(
        stored: Option<usize>,
        before: Option<ValueRef<'m>>,
        after: Option<ValueRef<'m>>,
    ) -> Self {
        Self { stored, change: Some([before, after]).filter(|_| before != after) }
    }

    pub(super) fn unchanged(stored: Option<usize>) -> Self {
        Self { stored, change: None }
    }

    /// The slot of a field of this slot's message.
    fn child(self, field: &'m FieldDescriptor) -> Self {
        let Some(messages) = self.change else { return self };
        let [before, after] = messages.map(|it| {
            let message = it?.as_message()?;
            let is_set = !field.has_presence() || message.has_field(field).ok()?;
            message.get_field(field).ok().filter(|_| is_set)
        });
        Self::new(self.stored, before, after)
    }

    fn after(self) -> Option<ValueRef<'m>> {
        self.change?[1]
    }

    /// Whether the row is not null, where `stored` has the stored rows.
    fn is_valid(self, stored: Option<&dyn Array>) -> bool {
        match self.change {
            Some([_, after]) => after.is_some(),
            None => self.stored.zip(stored).is_some_and(|(row, it)| it.is_valid(row)),
        }
    }
}

/// The children `columns` of a struct of `message_type`. The first of them are `stored`.
pub(super) fn children(
    plan: &TablePlan,
    message_type: &Descriptor,
    (columns, stored): (&Fields, &[ArrayRef]),
    slots: &[Slot<'_>],
) -> Result<Vec<ArrayRef>> {
    let names = Names::new(plan, message_type);
    let roles: Vec<_> = columns.iter().map(|it| names.role(it.name())).collect();
    let has_exact_times = roles.iter().any(|it| matches!(it, Role::ExactTimes));
    let child = |(index, (column, role)): (usize, (&Arc<Field>, &Role<'_>))| {
        let stored = stored.get(index).map(|it| &**it);
        let stored =
            stored.filter(|it| it.data_type() == column.data_type() || !it.data_type().is_null());
        match *role {
            Role::Field(field) => {
                let slots: Vec<_> = slots.iter().map(|it| it.child(field)).collect();
                self::field(plan, field, (column, stored), &slots)
            }
            Role::UnknownFields | Role::ExactTimes => {
                let encoded =
                    slots.iter().filter_map(|it| it.after()?.as_message()).map(|message| {
                        let [unknown, times] = beside_columns(plan, message, has_exact_times);
                        Some(if matches!(role, Role::ExactTimes) { times } else { unknown })
                            .filter(|it| !it.is_empty())
                    });
                let new = arrow_cast::cast(&BinaryArray::from_iter(encoded), column.data_type())?;
                merged(column, stored, &new, slots)
            }
            Role::Index | Role::None => taken(column, stored, slots),
        }
    };
    columns.iter().zip(&roles).enumerate().map(child).collect()
}

/// The `_unknown_fields` and the `_exact_times` of a message, as `decode::copies` makes them.
fn beside_columns(
    plan: &TablePlan,
    message: MessageRef<'_>,
    has_exact_times: bool,
) -> [Vec<u8>; 2] {
    let (bytes, mut found) =
        (message.to_byte_array(), [message.get_unknown_bytes().to_vec(), Vec::new()]);
    let known: Vec<_> = occurrences(&bytes[..bytes.len() - found[0].len()]).flatten().collect();
    for values in known.chunk_by(|a, b| a.tag == b.tag) {
        let field = plan.find_field(message.get_descriptor_for_type(), values[0].number());
        let Some(field) = field.filter(|it| may_be_inexact(it)) else { continue };
        let held = field.get_map_value_field().unwrap_or(field).get_message_type();
        let is_time =
            matches!(held.and_then(special_type), Some(WellKnown::Timestamp | WellKnown::Duration));
        let (index, unit) = if is_time && has_exact_times { (1, MICROS) } else { (0, NANOS) };
        if !values.iter().all(|it| is_exact(field, it, unit)) {
            found[index].extend(values.iter().flat_map(|it| it.encoded));
        }
    }
    found
}

/// A column, and its stored array unless it is new.
type Target<'a> = (&'a Field, Option<&'a dyn Array>);

fn field(
    plan: &TablePlan,
    field: &FieldDescriptor,
    target: Target<'_>,
    slots: &[Slot<'_>],
) -> Result<ArrayRef> {
    let (column, stored) = target;
    let has_its_type = stored.is_none_or(|it| it.data_type() == column.data_type());
    match field.is_repeated() {
        _ if has_its_type && slots.iter().all(|it| it.change.is_none()) => {
            taken(column, stored, slots)
        }
        true => list(plan, field, target, slots),
        false => value(plan, field, target, slots),
    }
}

/// The array of a singular field's values, or of a list's elements, or of a map's keys or values.
fn value<'m>(
    plan: &TablePlan,
    field: &FieldDescriptor,
    (column, stored): Target<'_>,
    slots: &[Slot<'m>],
) -> Result<ArrayRef> {
    let (Some(message_type), DataType::Struct(columns)) =
        (field.get_message_type(), column.data_type())
    else {
        let values: Vec<_> = slots.iter().filter_map(|it| it.after()).collect();
        return merged(column, stored, &leaves::array(plan, column, &values)?, slots);
    };
    let nulls = NullBuffer::from_iter(slots.iter().map(|it| it.is_valid(stored)));
    // What lies under a null is no value, even if it is not null itself.
    let is_there = |row: &usize| stored.is_some_and(|it| it.is_valid(*row));
    let inside = |(&slot, is_valid): (&Slot<'m>, bool)| Slot {
        stored: slot.stored.filter(|it| is_valid && is_there(it)),
        ..slot
    };
    let slots: Vec<_> = slots.iter().zip(&nulls).map(inside).collect();
    let stored = stored.and_then(|it| it.as_struct_opt()).map_or(&[][..], |it| it.columns());
    let arrays = children(plan, message_type, (columns, stored), &slots)?;
    Ok(Arc::new(StructArray::try_new_with_length(
        columns.clone(),
        arrays,
        Some(nulls),
        slots.len(),
    )?))
}

fn list(
    plan: &TablePlan,
    field: &FieldDescriptor,
    (column, stored): Target<'_>,
    slots: &[Slot<'_>],
) -> Result<ArrayRef> {
    let unsupported =
        || ArrowError::NotYetImplemented(format!("changing a column of {}", column.data_type()));
    let element = element(&mut column.data_type().clone()).ok_or_else(unsupported)?.clone();
    let rows = stored.map(|it| Cells::new(column, it));
    let stored_elements = rows
        .as_ref()
        .and_then(|it| if let Class::List(_, it) = it.class { Some(it) } else { None });
    let (mut keys, mut values, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
    for slot in slots {
        let cell = slot.stored.zip(rows.as_ref()).and_then(|(row, it)| (it.get)(row));
        let (range, start) =
            (if let Some(Cell::Rows(range)) = cell { range } else { 0..0 }, values.len());
        match slot.change {
            None => values.extend(range.map(|row| Slot::unchanged(Some(row)))),
            Some(change) if field.is_map_field() => {
                pair_entries(range, change, &mut keys, &mut values)
            }
            Some(change) => pair_elements(range, change, &mut values),
        }
        keys.extend_from_slice(&values[keys.len()..]);
        lengths.push(values.len() - start);
    }
    let offsets = OffsetBuffer::try_from_lengths(lengths)
        .map_err(|_| ArrowError::OffsetOverflowError(values.len()))?;
    let nulls = Some(NullBuffer::from_iter(slots.iter().map(|it| it.is_valid(stored))));
    let elements: ArrayRef =
        match (field.get_map_key_field().zip(field.get_map_value_field()), element.data_type()) {
            (Some((key_field, value_field)), DataType::Struct(parts)) => {
                let key = key_index(parts).ok_or_else(unsupported)?;
                let part = |index: usize| {
                    let stored = stored_elements
                        .and_then(|it| it.as_struct_opt())
                        .map(|it| &**it.column(index));
                    let (field, slots) =
                        if index == key { (key_field, &keys) } else { (value_field, &values) };
                    value(plan, field, (&parts[index], stored), slots)
                };
                Arc::new(StructArray::try_new(parts.clone(), vec![part(0)?, part(1)?], None)?)
            }
            _ => value(plan, field, (&element, stored_elements), &values)?,
        };
    match (column.data_type(), elements.as_struct_opt()) {
        (&DataType::Map(_, is_sorted), Some(entries)) => {
            Ok(Arc::new(MapArray::try_new(element, offsets, entries.clone(), nulls, is_sorted)?))
        }
        (other, _) => {
            arrow_cast::cast(&ListArray::try_new(element, offsets, elements, nulls)?, other)
        }
    }
}

/// Adds the slots of a list that has changed, whose elements were stored in `range`. Elements keep
/// their places, except that those which were removed are left out.
fn pair_elements<'m>(
    range: Range<usize>,
    change: [Option<ValueRef<'m>>; 2],
    slots: &mut Vec<Slot<'m>>,
) {
    let [before, after] = change.map(|it| {
        Vec::from_iter(it.and_then(|it| it.as_list()).into_iter().flat_map(|it| it.iter()))
    });
    let mut removed = before.len().saturating_sub(after.len());
    let mut old = range.zip(before).peekable();
    for value in after {
        while removed > 0 && old.next_if(|(_, it)| *it != value).is_some() {
            removed -= 1;
        }
        let (stored, before) = old.next().unzip();
        slots.push(Slot::new(stored, before, Some(value)));
    }
}

/// Adds the slots of the keys and the values of a map that has changed.
#[allow(
    clippy::mutable_key_type,
    reason = "only a descriptor's caches change, and no hash reads them"
)]
fn pair_entries<'m>(
    range: Range<usize>,
    change: [Option<ValueRef<'m>>; 2],
    keys: &mut Vec<Slot<'m>>,
    values: &mut Vec<Slot<'m>>,
) {
    let [before, after] = change.map(|it| {
        Vec::from_iter(
            it.and_then(|it| it.as_list()?.as_map()).into_iter().flat_map(|it| it.iter()),
        )
    });
    // A parsed map keeps the order of its entries, unless a key came twice.
    let rows = if range.len() == before.len() { range } else { 0..0 };
    let old: HashMap<_, _> =
        rows.zip(before).map(|(row, (key, value))| (key, (row, value))).collect();
    for (key, value) in after {
        let (stored, before) = old.get(&key).copied().unzip();
        keys.push(Slot::new(stored, stored.map(|_| key), Some(key)));
        values.push(Slot::new(stored, before, Some(value)));
    }
}

/// The stored value of each slot, or a null.
fn taken(column: &Field, stored: Option<&dyn Array>, slots: &[Slot<'_>]) -> Result<ArrayRef> {
    let rows = || UInt64Array::from_iter(slots.iter().map(|it| it.stored.map(|row| row as u64)));
    stored.map_or_else(
        || Ok(new_null_array(column.data_type(), slots.len())),
        |it| take(it, &rows(), None),
    )
}

/// The stored value of each slot that has not changed, and for each that is now set the next of `new`.
fn merged(
    column: &Field,
    stored: Option<&dyn Array>,
    new: &dyn Array,
    slots: &[Slot<'_>],
) -> Result<ArrayRef> {
    let (null, mut next) = (new_null_array(column.data_type(), 1), 0..);
    let sources =
        slots.iter().map(|slot| match (slot.change, slot.stored.filter(|_| stored.is_some())) {
            (Some([_, Some(_)]), _) => (0, next.next().unwrap_or_default()),
            (None, Some(row)) => (1, row),
            _ => (2, 0),
        });
    interleave(&[new, stored.unwrap_or(&null), &null], &sources.collect::<Vec<_>>())
}
