//! A borrowed map field.

use std::convert::Infallible;
use std::fmt;
use std::iter::FusedIterator;

use super::{Items, ListIter, ListRef, ValueRef, in_registers, key_order};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::message::storage::{BATCH, Pairs, unchecked_call};

/// A borrowed map field.
#[doc(alias = "MapField")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MapRef<'a>(ListRef<'a>);

impl<'a> MapRef<'a> {
    #[inline]
    pub(crate) fn new(entries: ListRef<'a>) -> Self {
        Self(entries)
    }

    pub(crate) fn entry_type(self) -> &'a Descriptor {
        self.0.field.message_type()
    }

    /// The number of entries.
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// The keys and values in insertion order.
    #[inline]
    pub fn iter(self) -> MapIter<'a> {
        let (key, value) = self.0.field.entry_fields();
        MapIter { entries: self.0.iter(), key, value }
    }

    /// The same field as a list of entry messages.
    #[doc(alias = "getList")]
    pub fn as_list(self) -> ListRef<'a> {
        self.0
    }

    /// The value under a key that has the map's key type.
    pub(crate) fn find(self, key: ValueRef<'_>) -> Option<ValueRef<'a>> {
        let (_, value_field) = self.0.field.entry_fields();
        match self.0.items {
            Items::Map(map) => map.value_under(value_field, key),
            Items::Arena(arena, run) => {
                Some(arena.entry_part(run, arena.find(run, key)?, value_field))
            }
            _ => None,
        }
    }

    /// The entries in the order of Java's deterministic serialization and text format.
    pub(crate) fn sorted(self) -> Vec<(ValueRef<'a>, ValueRef<'a>)> {
        let mut entries = Vec::with_capacity(self.len());
        self.iter().for_each(|entry| entries.push(entry));
        key_order::sort(&mut entries);
        entries
    }
}

impl fmt::Debug for MapRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<'a> IntoIterator for MapRef<'a> {
    type Item = (ValueRef<'a>, ValueRef<'a>);
    type IntoIter = MapIter<'a>;

    #[inline]
    fn into_iter(self) -> MapIter<'a> {
        self.iter()
    }
}

/// The keys and values of a [`MapRef`].
#[derive(Clone, Debug)]
pub struct MapIter<'a> {
    entries: ListIter<'a>,
    key: &'a FieldDescriptor,
    value: &'a FieldDescriptor,
}

impl<'a> MapIter<'a> {
    /// Lends `visit` each key and value, in a loop for each kind of storage.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_each<E>(
        self,
        mut visit: impl FnMut(&ValueRef<'a>, &ValueRef<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let indexes = self.entries.indexes.clone();
        match self.entries.list.items {
            Items::Arena(arena, run) => {
                for entry in &arena.data.records[run.part(indexes).range()] {
                    let parts = arena.data.records[entry.span.start as usize..].first_chunk();
                    let &[key, value] = parts.unwrap_or_else(|| unchecked_call());
                    let key = match arena.text(key) {
                        Some(text) => ValueRef::String(text),
                        None => ValueRef::from_bits(self.key, key.span.bits()),
                    };
                    arena.with_singular(
                        value,
                        self.value,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |value| visit(&key, &value),
                    )?;
                }
            }
            Items::Map(map) => {
                for start in indexes.clone().step_by(BATCH) {
                    let (part, mut batch) = (start..indexes.end.min(start + BATCH), Pairs::new());
                    map.read_pairs((self.key, self.value), part, &mut batch);
                    for (key, value) in &batch {
                        visit(key, value)?;
                    }
                }
            }
            // A map that is unset.
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn entry(&self, index: usize) -> (ValueRef<'a>, ValueRef<'a>) {
        match self.entries.list.items {
            Items::Arena(arena, run) => {
                (arena.entry_part(run, index, self.key), arena.entry_part(run, index, self.value))
            }
            Items::Map(map) => in_registers(map.pair(self.key, self.value, index)),
            _ => unchecked_call(),
        }
    }
}

impl<'a> Iterator for MapIter<'a> {
    type Item = (ValueRef<'a>, ValueRef<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.entries.indexes.next()?;
        Some(self.entry(index))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.entries.size_hint()
    }

    #[inline]
    fn for_each<F: FnMut(Self::Item)>(self, mut visit: F) {
        let Ok(()) = self.try_each::<Infallible>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |&key, &value| {
                visit((key, value));
                Ok(())
            },
        );
    }
}

impl DoubleEndedIterator for MapIter<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let index = self.entries.indexes.next_back()?;
        Some(self.entry(index))
    }
}

impl ExactSizeIterator for MapIter<'_> {}
impl FusedIterator for MapIter<'_> {}
