//! A builder's list of strings, bytes or messages.

use std::collections::BTreeMap;

use super::item::Item;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::Span;
use crate::message::storage::{Initialized, List};
use crate::message::value::{ListRef, ValueRef};

/// A list that may begin with a parsed run. Editing or adding an element leaves the run's others
/// where they are, so the cost does not grow with the list.
#[derive(Clone, Default)]
pub(crate) struct ItemList {
    parsed: Option<(Arena, Span)>,
    /// By index, the elements that stand in for parsed ones.
    edited: BTreeMap<usize, Item>,
    added: Vec<Item>,
    initialized: Initialized,
}

impl ItemList {
    pub(super) fn over(arena: Arena, run: Span) -> Self {
        Self { parsed: Some((arena, run)), ..Self::default() }
    }

    fn parsed_len(&self) -> usize {
        self.parsed.as_ref().map_or(0, |(_, run)| run.len())
    }

    pub(super) fn push(&mut self, item: Item) -> &mut Item {
        self.initialized.forget();
        self.added.push(item);
        let last = self.added.len() - 1;
        &mut self.added[last]
    }

    pub(super) fn extend(&mut self, list: ListRef<'_>) {
        self.initialized.forget();
        self.added.extend(list.iter().map(Item::copy_of));
    }

    pub(super) fn get_mut(&mut self, field: &FieldDescriptor, index: usize) -> &mut Item {
        self.initialized.forget();
        let parsed_len = self.parsed_len();
        match &self.parsed {
            Some((arena, run)) if index < parsed_len => {
                let copy = || Item::copy_of(arena.element(*run, index, field));
                self.edited.entry(index).or_insert_with(copy)
            }
            _ => &mut self.added[index - parsed_len],
        }
    }

    pub(super) fn remove(&mut self, field: &FieldDescriptor, index: usize) {
        if let Some((arena, run)) = self.parsed.take() {
            let copied = (0..run.len()).map(|index| {
                let copy = || Item::copy_of(arena.element(run, index, field));
                self.edited.remove(&index).unwrap_or_else(copy)
            });
            self.added = copied.chain(std::mem::take(&mut self.added)).collect();
        }
        self.added.remove(index);
    }
}

impl List for ItemList {
    fn count(&self) -> usize {
        self.parsed_len() + self.added.len()
    }

    fn element<'a>(&'a self, field: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        match &self.parsed {
            Some((arena, run)) if index < run.len() => match self.edited.get(&index) {
                Some(item) => item.get(field),
                None => arena.element(*run, index, field),
            },
            _ => self.added[index - self.parsed_len()].get(field),
        }
    }

    fn is_initialized(&self, field: &FieldDescriptor) -> Option<bool> {
        let mut changed = self.edited.values().chain(&self.added);
        (self.parsed.as_ref().is_none_or(|(arena, _)| arena.is_initialized()))
            .then(|| self.initialized.or_check(|| changed.all(|it| it.get(field).is_initialized())))
    }
}
