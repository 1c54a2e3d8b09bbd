//! A builder's map.

use std::hash::{Hash, Hasher};

use foldhash::fast::RandomState;
use indexmap::{Equivalent, IndexMap};

use super::item::Item;
use crate::descriptor::FieldDescriptor;
use crate::reflect::ValueRef;
use crate::reflect::seam::{Entries, unchecked_call};

/// A key as it is compared and hashed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum KeyRef<'a> {
    Bits(u64),
    Text(&'a [u8]),
}

impl<'a> KeyRef<'a> {
    pub(super) fn new(key: ValueRef<'a>) -> Self {
        match key {
            ValueRef::String(text) => Self::Text(text.as_bytes()),
            number => Self::Bits(number.bits().unwrap_or_else(|| unchecked_call())),
        }
    }
}

#[derive(Clone)]
struct Key(Item);

impl Key {
    fn borrowed(&self) -> KeyRef<'_> {
        match &self.0 {
            Item::Text(text) => KeyRef::Text(text.as_bytes()),
            Item::Bits(bits) => KeyRef::Bits(*bits),
            _ => unchecked_call(),
        }
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.borrowed() == other.borrowed()
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.borrowed().hash(state);
    }
}

impl Equivalent<Key> for KeyRef<'_> {
    fn equivalent(&self, key: &Key) -> bool {
        *self == key.borrowed()
    }
}

/// Entries in insertion order.
#[derive(Clone, Default)]
pub(crate) struct ItemMap(IndexMap<Key, Item, RandomState>);

impl ItemMap {
    pub(super) fn insert(&mut self, key: ValueRef<'_>, value: Item) {
        self.0.insert(Key(Item::copy_of(key)), value);
    }

    pub(super) fn get_or_insert(
        &mut self,
        key: ValueRef<'_>,
        value: impl FnOnce() -> Item,
    ) -> &mut Item {
        self.0.entry(Key(Item::copy_of(key))).or_insert_with(value)
    }

    pub(super) fn remove(&mut self, key: ValueRef<'_>) {
        self.0.shift_remove(&KeyRef::new(key));
    }
}

impl Entries for ItemMap {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn key<'a>(&'a self, key_field: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        self.0.get_index(index).unwrap_or_else(|| unchecked_call()).0.0.get(key_field)
    }

    fn value<'a>(&'a self, value_field: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        self.0[index].get(value_field)
    }

    fn find(&self, key: ValueRef<'_>) -> Option<usize> {
        self.0.get_index_of(&KeyRef::new(key))
    }
}
