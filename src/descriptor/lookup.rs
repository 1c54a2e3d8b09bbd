//! The tables that find an element among its siblings by name or number.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use hashbrown::HashTable;

use crate::hash::RandomState;

/// Finds an item by name. The table is made on first use, since most are never asked.
#[derive(Default)]
pub(super) struct NameIndex(OnceLock<Box<(RandomState, HashTable<u32>)>>);

impl NameIndex {
    /// Up to this many names, comparing them all is faster than hashing one.
    const SCAN_LIMIT: usize = 6;

    /// The first of `items` whose `key` is `name`. `items` and `key` must be the same each time.
    #[inline]
    pub(super) fn find<'a, D>(
        &self,
        items: &'a [D],
        name: &str,
        key: impl Fn(&D) -> &str,
    ) -> Option<&'a D> {
        if items.len() <= Self::SCAN_LIMIT {
            return items.iter().find(|item| key(item) == name);
        }
        let key_at = |index: &u32| key(&items[*index as usize]);
        let (hasher, table) = &**self.0.get_or_init(|| {
            let hasher = RandomState::default();
            let hash_at = |index: &u32| hasher.hash_one(key_at(index));
            let mut table = HashTable::with_capacity(items.len());
            for index in 0..items.len() as u32 {
                let is_same = |other: &u32| key_at(other) == key_at(&index);
                table.entry(hash_at(&index), is_same, hash_at).or_insert(index);
            }
            Box::new((hasher, table))
        });
        let found = table.find(hasher.hash_one(name), |index| key_at(index) == name)?;
        items.get(*found as usize)
    }
}

/// Finds the position of the first item with a given number.
pub(super) struct NumberIndex {
    /// Positions by number, with `u32::MAX` in the gaps.
    dense: Box<[u32]>,
    /// The numbers outside `dense`, sorted, with their positions.
    sparse: Box<[(i32, u32)]>,
}

impl NumberIndex {
    pub(super) fn new(numbers: impl ExactSizeIterator<Item = i32> + Clone) -> Self {
        // Wide enough for the gaps of an evolved schema, yet in proportion to the item count.
        let limit = 4 * numbers.len() + 32;
        let small = |number: i32| usize::try_from(number).ok().filter(|&number| number < limit);
        let dense_len = numbers.clone().filter_map(small).max().map_or(0, |highest| highest + 1);
        let mut dense = vec![u32::MAX; dense_len];
        let mut sparse = Vec::new();
        for (number, position) in numbers.zip(0..) {
            match small(number) {
                Some(number) => dense[number] = dense[number].min(position),
                None => sparse.push((number, position)),
            }
        }
        sparse.sort_unstable();
        sparse.dedup_by_key(|(number, _)| *number);
        Self { dense: dense.into(), sparse: sparse.into() }
    }

    #[inline]
    pub(super) fn find<'a, D>(&self, items: &'a [D], number: i32) -> Option<&'a D> {
        let position = match self.dense.get(number as u32 as usize) {
            Some(&position) => position,
            None => self.find_sparse(number)?,
        };
        items.get(position as usize)
    }

    fn find_sparse(&self, number: i32) -> Option<u32> {
        let at = self.sparse.binary_search_by_key(&number, |&(number, _)| number).ok()?;
        Some(self.sparse[at].1)
    }
}

/// Disjoint ranges of numbers, each with its position in the declaration.
pub(super) struct RangeSet(Box<[(Range<i64>, usize)]>);

impl RangeSet {
    pub(super) fn new(ranges: impl Iterator<Item = Range<i64>>) -> Self {
        let mut ranges: Box<[_]> = ranges.zip(0..).filter(|(range, _)| !range.is_empty()).collect();
        ranges.sort_by_key(|(range, _)| range.start);
        // Java lets ranges overlap. One that lies inside another must not hide the rest of that.
        let mut end = i64::MIN;
        for (range, _) in &mut ranges {
            end = end.max(range.end);
            range.end = end;
        }
        Self(ranges)
    }

    /// The position of the range that holds `number`.
    #[inline]
    pub(super) fn find(&self, number: impl Into<i64>) -> Option<usize> {
        let number = number.into();
        let after = self.0.partition_point(|(range, _)| range.start <= number);
        let (range, position) = self.0[..after].last()?;
        (number < range.end).then_some(*position)
    }
}
