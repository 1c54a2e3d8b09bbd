//! A hash map in insertion order, from which any entry can be removed cheaply.
//!
//! An `IndexMap` keeps its order on removal by moving every later entry, so emptying one oldest
//! first is quadratic. Here the last entry moves into the gap, and a side table remembers the
//! order. A map from which nothing has been removed has no such table, and pays nothing for it.

use std::hash::{BuildHasher, Hash};
use std::iter::FusedIterator;
use std::ops::Range;
use std::sync::OnceLock;

use indexmap::{Equivalent, IndexMap};

/// Moving up to this many entries costs less than making the side table.
const FEW_TO_MOVE: usize = 32;

type CloneFn<T> = fn(&T) -> T;

/// The entries of a map field.
pub struct OrderedMap<K, V, S> {
    /// In insertion order, unless there is a `shuffled`.
    entries: IndexMap<K, V, S>,
    shuffled: Option<Box<Shuffled<K, V, S>>>,
}

/// The state of a map whose entries are out of insertion order.
struct Shuffled<K, V, S> {
    order: Order,
    /// A copy of the entries in order, for a caller that needs an `IndexMap`.
    copy: OnceLock<IndexMap<K, V, S>>,
    /// `IndexMap::clone`, kept here so that reading needs none of its bounds.
    clone: CloneFn<IndexMap<K, V, S>>,
}

impl<K, V, S> OrderedMap<K, V, S> {
    pub(crate) const fn new(entries: IndexMap<K, V, S>) -> Self {
        Self { entries, shuffled: None }
    }

    /// The entries in some order, to be counted or looked up by key.
    #[inline]
    pub(crate) fn unordered(&self) -> &IndexMap<K, V, S> {
        &self.entries
    }

    /// The entries in order. After a removal, the first call copies them.
    #[inline]
    pub(crate) fn ordered(&self) -> &IndexMap<K, V, S> {
        let Some(shuffled) = &self.shuffled else { return &self.entries };
        shuffled.copy.get_or_init(|| shuffled.order.sorted((shuffled.clone)(&self.entries)))
    }

    /// The entries in order, to be edited. After a removal, the first call sorts them.
    #[inline]
    pub(crate) fn ordered_mut(&mut self) -> &mut IndexMap<K, V, S> {
        if let Some(shuffled) = self.shuffled.take() {
            shuffled.order.sort(&mut self.entries);
        }
        &mut self.entries
    }

    /// The entry at a position in insertion order.
    #[inline]
    pub(crate) fn get_index(&self, position: usize) -> Option<(&K, &V)> {
        self.entries.get_index(match &self.shuffled {
            Some(shuffled) if position < self.entries.len() => shuffled.order.index_at(position),
            _ => position,
        })
    }

    /// The entries at these positions, which must be in range.
    #[inline]
    pub(crate) fn range(&self, positions: Range<usize>) -> Iter<'_, K, V, S> {
        Iter { map: self, positions }
    }

    #[inline]
    pub(crate) fn iter(&self) -> Iter<'_, K, V, S> {
        self.range(0..self.entries.len())
    }

    /// The side table, to be edited with the entries.
    #[inline]
    fn order_mut(&mut self) -> Option<&mut Order> {
        let shuffled = self.shuffled.as_mut()?;
        shuffled.copy.take();
        Some(&mut shuffled.order)
    }
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher + Clone> OrderedMap<K, V, S> {
    #[inline]
    pub(crate) fn get_mut(&mut self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> Option<&mut V> {
        self.order_mut();
        self.entries.get_mut(key)
    }

    /// Puts `value` under `key`, and gives the value that was there. A new key goes last.
    #[inline]
    pub(crate) fn insert(&mut self, key: K, value: V) -> Option<V> {
        let old = self.entries.insert(key, value);
        if let (Some(order), None) = (self.order_mut(), &old) {
            order.push();
        }
        old
    }

    pub(crate) fn get_or_insert_with(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        let (len, entry) = (self.entries.len(), self.entries.entry(key));
        let index = entry.index();
        entry.or_insert_with(new);
        if let Some(order) = self.order_mut().filter(|_| index == len) {
            order.push();
        }
        &mut self.entries[index]
    }

    pub(crate) fn remove(&mut self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> Option<V> {
        let (len, index) = (self.entries.len(), self.entries.get_index_of(key)?);
        if self.shuffled.is_none() {
            if len - index <= FEW_TO_MOVE {
                return self.entries.shift_remove_index(index).map(|(_, value)| value);
            }
            let (order, copy) = (Order::new(len), OnceLock::new());
            self.shuffled = Some(Box::new(Shuffled { order, copy, clone: IndexMap::clone }));
        }
        let (_, value) = self.entries.swap_remove_index(index)?;
        let order = self.order_mut()?;
        order.swap_remove(index);
        if order.is_mostly_vacant() {
            self.ordered_mut();
        }
        Some(value)
    }
}

impl<K, V, S: Default> Default for OrderedMap<K, V, S> {
    fn default() -> Self {
        Self::new(IndexMap::default())
    }
}

impl<K: Clone, V: Clone, S: Clone> Clone for OrderedMap<K, V, S> {
    fn clone(&self) -> Self {
        Self::new(match &self.shuffled {
            Some(shuffled) => shuffled.order.sorted(self.entries.clone()),
            None => self.entries.clone(),
        })
    }
}

/// The insertion order of a map's entries. Each has a ticket, and tickets are given in order.
struct Order {
    /// By index in the map, the entry's ticket.
    tickets: Vec<usize>,
    /// By ticket, the index of its entry, if that is still there.
    indexes: Vec<usize>,
    /// A Fenwick tree that counts the tickets in use, to find the nth in logarithmic time.
    counts: Vec<usize>,
}

impl Order {
    fn new(len: usize) -> Self {
        let counts = (1..=len).map(lowest_bit).collect();
        Self { tickets: (0..len).collect(), indexes: (0..len).collect(), counts }
    }

    /// Notes that the map has a new last entry.
    fn push(&mut self) {
        let node = self.counts.len() + 1;
        let children = (0..node.trailing_zeros()).map(|level| self.counts[node - (1 << level) - 1]);
        self.counts.push(1 + children.sum::<usize>());
        self.indexes.push(self.tickets.len());
        self.tickets.push(node - 1);
    }

    /// Notes that the map's last entry has taken the place of the one at `index`.
    fn swap_remove(&mut self, index: usize) {
        let mut node = self.tickets.swap_remove(index) + 1;
        if let Some(&moved) = self.tickets.get(index) {
            self.indexes[moved] = index;
        }
        while let Some(count) = self.counts.get_mut(node - 1) {
            *count -= 1;
            node += lowest_bit(node);
        }
    }

    /// Whether enough has been removed to pay for sorting the entries.
    fn is_mostly_vacant(&self) -> bool {
        self.indexes.len() > 2 * self.tickets.len()
    }

    /// The index of the entry at a position in insertion order.
    fn index_at(&self, mut position: usize) -> usize {
        let mut ticket = 0;
        for level in (0..=self.counts.len().ilog2()).rev() {
            let count = self.counts.get(ticket + (1 << level) - 1);
            if let Some(count) = count.filter(|&&count| count <= position) {
                (ticket, position) = (ticket + (1 << level), position - count);
            }
        }
        self.indexes[ticket]
    }

    fn sorted<K, V, S>(&self, mut entries: IndexMap<K, V, S>) -> IndexMap<K, V, S> {
        self.sort(&mut entries);
        entries
    }

    fn sort<K, V, S>(&self, entries: &mut IndexMap<K, V, S>) {
        let in_use = |&(ticket, &index): &(usize, &usize)| self.tickets.get(index) == Some(&ticket);
        let mut positions = vec![0; self.tickets.len()];
        for (position, (_, &index)) in self.indexes.iter().enumerate().filter(in_use).enumerate() {
            positions[index] = position;
        }
        for index in 0..positions.len() {
            while positions[index] != index {
                let position = positions[index];
                entries.swap_indices(index, position);
                positions.swap(index, position);
            }
        }
    }
}

fn lowest_bit(number: usize) -> usize {
    1 << number.trailing_zeros()
}

/// A map's keys and values, in insertion order.
pub struct Iter<'a, K, V, S> {
    map: &'a OrderedMap<K, V, S>,
    positions: Range<usize>,
}

impl<'a, K, V, S> Iterator for Iter<'a, K, V, S> {
    type Item = (&'a K, &'a V);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.map.get_index(self.positions.next()?)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.map.get_index(self.positions.nth(n)?)
    }

    fn last(mut self) -> Option<Self::Item> {
        self.next_back()
    }
}

impl<K, V, S> DoubleEndedIterator for Iter<'_, K, V, S> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.map.get_index(self.positions.next_back()?)
    }
}

impl<K, V, S> ExactSizeIterator for Iter<'_, K, V, S> {}
impl<K, V, S> FusedIterator for Iter<'_, K, V, S> {}

impl<K, V, S> Clone for Iter<'_, K, V, S> {
    fn clone(&self) -> Self {
        self.map.range(self.positions.clone())
    }
}

impl<K: std::fmt::Debug, V: std::fmt::Debug, S> std::fmt::Debug for Iter<'_, K, V, S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
