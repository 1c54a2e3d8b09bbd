//! Sizes lists and maps as they are parsed.
//!
//! A field's values mostly come together, and counting them costs less than moving them as the list
//! grows. It also leaves no spare capacity.

use std::hash::Hash;

use super::map::Map;
use crate::Result;
use crate::message::Decoder;
use crate::wire::{WireType, read};

/// Reserves for an element, and for those of its field that start `rest`.
#[inline]
pub(super) fn reserve_for_run<T>(list: &mut Vec<T>, tag: u32, rest: &[u8]) {
    if list.len() == list.capacity() {
        reserve(list, capacity_for(size_of::<T>(), tag, rest).max(list.len()));
    }
}

/// Grows a full list of messages as [`reserve_for_run`] does, but within the memory limit.
#[inline(never)]
pub(super) fn grow_within_limit<M>(
    list: &mut Vec<M>,
    (tag, body, rest): (u32, &[u8], &[u8]),
    decoder: &mut Decoder<'_>,
) -> Result<()> {
    let size = size_of::<M>();
    let count =
        capacity_for(size, tag, rest).max(list.len()).min(decoder.memory_left / size).max(1);
    decoder.charge(count * size, body)?;
    reserve(list, count);
    Ok(())
}

#[inline(never)]
fn reserve<T>(list: &mut Vec<T>, count: usize) {
    match list.len() {
        // Allocating is quicker than growing from nothing.
        0 => *list = Vec::with_capacity(count),
        _ => list.reserve_exact(count),
    }
}

/// How many values of `size` bytes to reserve: one, and those with `tag` that start `rest`. Those
/// are not checked yet, so they get no more than a multiple of their bytes.
#[inline]
fn capacity_for(size: usize, tag: u32, rest: &[u8]) -> usize {
    let (count, len) = count_leading(tag, rest);
    1 + count.min(len.saturating_mul(32).saturating_add(4096) / size.max(1))
}

/// Entries may share a key, so a map reserves for no more than this many.
const COUNTED_ENTRIES: usize = 4096;

/// Inserts an entry that came with `tag`, and reserves for those of its field that start `rest`.
#[inline]
pub(super) fn insert_and_reserve<K: Hash + Eq + 'static, V: 'static>(
    map: &mut Map<K, V>,
    (key, value): (K, V),
    tag: u32,
    rest: &[u8],
) {
    let map = &mut **map;
    if map.capacity() == 0 {
        map.reserve_exact(COUNTED_ENTRIES.min(capacity_for(size_of::<(K, V)>(), tag, rest)));
    }
    map.insert(key, value);
}

/// How many values with this tag start `whole`, and how many bytes they take.
#[inline]
fn count_leading(tag: u32, whole: &[u8]) -> (usize, usize) {
    let skip = |input: &mut &[u8]| match WireType::of_tag(tag) {
        Some(WireType::LengthDelimited) => read::delimited(input).is_some(),
        Some(WireType::Fixed32) => read::fixed32(input).is_some(),
        Some(WireType::Fixed64) => read::fixed64(input).is_some(),
        _ => read::varint(input).is_some(),
    };
    let (mut input, mut count, mut left) = (whole, 0, whole.len());
    while read::tag(&mut input) == Some(tag) && skip(&mut input) {
        (count, left) = (count + 1, input.len());
    }
    (count, whole.len() - left)
}
