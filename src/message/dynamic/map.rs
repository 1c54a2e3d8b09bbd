//! A builder's map.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use indexmap::Equivalent;

use super::item::Item;
use crate::descriptor::FieldDescriptor;
use crate::hash::RandomState;
use crate::message::storage::arena::Arena;
use crate::message::storage::ordered_map::OrderedMap;
use crate::message::storage::record::{KeyRef, Span};
use crate::message::storage::{Entries, Initialized, unchecked_call};
use crate::message::value::ValueRef;

#[derive(Clone)]
struct OwnedKey(Item);

impl OwnedKey {
    fn borrowed(&self) -> KeyRef<'_> {
        match &self.0 {
            Item::ShortText(text) => KeyRef::Text(text.as_bytes()),
            Item::Text(text) => KeyRef::Text(text.as_bytes()),
            Item::Bits(bits) => KeyRef::Bits(*bits),
            _ => unchecked_call(),
        }
    }
}

impl PartialEq for OwnedKey {
    fn eq(&self, other: &Self) -> bool {
        self.borrowed() == other.borrowed()
    }
}

impl Eq for OwnedKey {}

impl Hash for OwnedKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.borrowed().hash(state);
    }
}

impl Equivalent<OwnedKey> for KeyRef<'_> {
    fn equivalent(&self, key: &OwnedKey) -> bool {
        *self == key.borrowed()
    }
}

/// Entries in insertion order, which may begin with a parsed run. Editing or adding an entry leaves
/// the run's others where they are, so the cost does not grow with the map.
#[derive(Clone, Default)]
pub(crate) struct ItemMap {
    parsed: Option<(Arena, Span)>,
    /// By index, the values that stand in for parsed ones.
    edited: BTreeMap<usize, Item>,
    added: OrderedMap<OwnedKey, Item, RandomState>,
    initialized: Initialized,
}

impl ItemMap {
    pub(super) fn over(arena: Arena, run: Span) -> Self {
        Self { parsed: Some((arena, run)), ..Self::default() }
    }

    fn parsed_len(&self) -> usize {
        self.parsed.as_ref().map_or(0, |(_, run)| run.len())
    }

    fn find_parsed(&self, key: ValueRef<'_>) -> Option<usize> {
        self.parsed.as_ref().and_then(|(arena, run)| arena.find(*run, key))
    }

    /// The key or the value that was parsed at `index`, if the run reaches that far.
    fn parsed_part<'a>(&'a self, part: &'a FieldDescriptor, index: usize) -> Option<ValueRef<'a>> {
        let (arena, run) = self.parsed.as_ref().filter(|(_, run)| index < run.len())?;
        Some(arena.entry_part(*run, index, part))
    }

    pub(super) fn insert(&mut self, key: ValueRef<'_>, value: Item) {
        self.initialized.forget();
        match self.find_parsed(key) {
            Some(index) => self.edited.insert(index, value),
            None => self.added.insert(OwnedKey(Item::copy_of(key)), value),
        };
    }

    /// The message under `key`, made empty if there is none.
    pub(super) fn child(&mut self, value_field: &FieldDescriptor, key: ValueRef<'_>) -> &mut Item {
        self.initialized.forget();
        let Some(index) = self.find_parsed(key) else {
            let new = || Item::empty_message(value_field);
            return self.added.get_or_insert_with(OwnedKey(Item::copy_of(key)), new);
        };
        if !self.edited.contains_key(&index) {
            self.edited.insert(index, Item::copy_of(self.value(value_field, index)));
        }
        self.edited.get_mut(&index).unwrap_or_else(|| unchecked_call())
    }

    pub(super) fn remove(&mut self, field: &FieldDescriptor, key: ValueRef<'_>) {
        if self.find_parsed(key).is_some() {
            let (key_field, value_field) = field.entry_fields();
            let copy = |index| {
                (
                    OwnedKey(Item::copy_of(self.key(key_field, index))),
                    Item::copy_of(self.value(value_field, index)),
                )
            };
            let added = OrderedMap::new((0..self.count()).map(copy).collect());
            *self = Self { added, ..Self::default() };
        }
        self.added.remove(&KeyRef::new(key));
    }

    fn added_at(&self, index: usize) -> (&OwnedKey, &Item) {
        self.added.get_index(index - self.parsed_len()).unwrap_or_else(|| unchecked_call())
    }
}

impl Entries for ItemMap {
    fn count(&self) -> usize {
        self.parsed_len() + self.added.unordered().len()
    }

    fn key<'a>(&'a self, key_field: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        self.parsed_part(key_field, index)
            .unwrap_or_else(|| self.added_at(index).0.0.get(key_field))
    }

    fn value<'a>(&'a self, value_field: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        (self.edited.get(&index).map(|item| item.get(value_field)))
            .or_else(|| self.parsed_part(value_field, index))
            .unwrap_or_else(|| self.added_at(index).1.get(value_field))
    }

    fn value_under<'a>(
        &'a self,
        value_field: &'a FieldDescriptor,
        key: ValueRef<'_>,
    ) -> Option<ValueRef<'a>> {
        match self.find_parsed(key) {
            Some(index) => Some(self.value(value_field, index)),
            None => Some(self.added.unordered().get(&KeyRef::new(key))?.get(value_field)),
        }
    }

    fn is_initialized(&self, field: &FieldDescriptor) -> Option<bool> {
        let mut changed = self.edited.values().chain(self.added.unordered().values());
        (self.parsed.as_ref().is_none_or(|(arena, _)| arena.is_initialized()))
            .then(|| self.initialized.or_check(|| changed.all(|it| it.get(field).is_initialized())))
    }
}
