//! Decodes packed lists, and checks a map's keys for duplicates.

use std::collections::HashSet;
use std::hash::Hash;

use protomirror::wire::{WireType, slice};

use super::column::Column;
use super::state::Decoder;
use super::stop::{Step, Stop};
use super::{scalars, value};
use crate::plan::{Kind, ValuePlan};

impl Decoder<'_> {
    /// Appends the elements of a packed list to row `row` of the list `column`.
    pub(super) fn packed(
        &mut self,
        plan: &ValuePlan,
        column: &mut Column,
        row: usize,
        mut input: &[u8],
    ) -> Step {
        let elements = &mut column.children[0];
        match (&plan.kind, plan.wire_type) {
            (Kind::Bits32, WireType::Fixed32) => {
                copy(input, &mut elements.narrow, u32::from_le_bytes)?
            }
            (Kind::Bits64, WireType::Fixed64) => {
                copy(input, &mut elements.wide, u64::from_le_bytes)?
            }
            (Kind::Bits32, WireType::Varint) => {
                varints(input, &mut elements.narrow, |it| it as u32)?
            }
            (Kind::Bits64, WireType::Varint) => varints(input, &mut elements.wide, |it| it)?,
            _ => {
                while !input.is_empty() {
                    let value = value::read(&mut input, plan.wire_type);
                    let value =
                        value.filter(|&it| scalars::is_known(plan, it)).ok_or(Stop::Declined)?;
                    self.value(plan, elements, elements.len, value)?;
                }
            }
        }
        elements.len = elements.len.max(elements.narrow.len()).max(elements.wide.len());
        let end = elements.len;
        column.end_row(row, end)
    }
}

/// Appends packed values of `N` bytes each.
fn copy<T, const N: usize>(input: &[u8], values: &mut Vec<T>, read: impl Fn([u8; N]) -> T) -> Step {
    let (chunks, []) = input.as_chunks() else { return Err(Stop::Declined) };
    values.extend(chunks.iter().copied().map(read));
    Ok(())
}

/// Appends packed varints.
fn varints<T>(mut input: &[u8], values: &mut Vec<T>, convert: impl Fn(u64) -> T) -> Step {
    while !input.is_empty() {
        values.push(convert(slice::varint(&mut input).ok_or(Stop::Declined)?));
    }
    Ok(())
}

/// Whether no key occurs twice in row `row` of a map column.
pub(super) fn has_distinct_keys(map: &Column, row: usize) -> bool {
    if map.len <= row {
        return true;
    }
    let (keys, entries) = (&map.children[0], map.range(row));
    match () {
        () if !keys.narrow.is_empty() => are_distinct(keys.narrow[entries].iter()),
        () if !keys.wide.is_empty() => are_distinct(keys.wide[entries].iter()),
        () => are_distinct(entries.map(|entry| &keys.data[keys.range(entry)])),
    }
}

fn are_distinct<K: Eq + Hash>(mut keys: impl ExactSizeIterator<Item = K> + Clone) -> bool {
    // Up to this many, comparing every pair is faster than hashing.
    const FEW: usize = 24;
    if keys.len() > FEW {
        return keys.len() == keys.collect::<HashSet<_>>().len();
    }
    while let Some(key) = keys.next() {
        if keys.clone().any(|later| later == key) {
            return false;
        }
    }
    true
}
