//! Messages that hold no descriptor of their types, and so keep no file alive.
//!
//! An extension's value is kept in this form for the readers from each other pool. The value may be
//! one of a file's options, and the reader's pool may be that file's own.

use std::borrow::Cow;
use std::sync::Arc;

use super::DynamicBuilder;
use super::cell::Cell;
use super::cells::Cells;
use super::extras::ExtraFields;
use super::item::Item;
use super::list::ItemList;
use super::map::ItemMap;
use crate::descriptor::FieldDescriptor;
use crate::message::algorithm::merge::merge_field;
use crate::message::storage::{Extras, INTERNAL, Storage, StorageMut};
use crate::message::value::{MessageRef, ValueRef};
use crate::stack;

const HOLDS_ALL: &str = "a dynamic builder can hold any message";

/// A read-only message, whose type is that of the field through which it is read.
pub(crate) struct Detached {
    cells: Cells,
    extras: Option<Box<ExtraFields>>,
}

impl Detached {
    fn copy_of(message: MessageRef<'_>) -> Self {
        let mut copy = DynamicBuilder::new(message.descriptor);
        for (field, value) in message.get_all_fields() {
            match field.get_message_type().filter(|_| !field.is_extension()) {
                Some(_) => *copy.field_cell(field) = Cell::detached(value),
                None => merge_field(&mut copy, message, field, value).expect(HOLDS_ALL),
            }
        }
        copy.put_unknown(INTERNAL, &message.get_unknown_bytes(), true).expect(HOLDS_ALL);
        let (cells, extras) = copy.into_parts();
        Self { cells, extras }
    }
}

impl Cell {
    /// A copy of a message, a list of messages or a map.
    pub(super) fn detached(value: ValueRef<'_>) -> Self {
        let item = |value| match value {
            ValueRef::Message(it) => {
                Item::Detached(stack::descend(|| Detached::copy_of(it)).into())
            }
            _ => Item::copy_of(value),
        };
        match value.as_list().map(|list| (list, list.as_map())) {
            None => Self::One(item(value)),
            Some((_, Some(entries))) => {
                let mut map = ItemMap::default();
                entries.iter().for_each(|(key, value)| map.insert(key, item(value)));
                Self::Map(Arc::new(map))
            }
            Some((elements, None)) => {
                let mut list = ItemList::default();
                elements.iter().for_each(|element| _ = list.push(item(element)));
                Self::List(Arc::new(list))
            }
        }
    }
}

impl Storage for Detached {
    fn get<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        self.cells.get(field.rank())?.get(field)
    }

    fn unknown(&self) -> Cow<'_, [u8]> {
        self.extras.as_deref().map_or(&[][..], ExtraFields::unknown).into()
    }

    fn extras(&self) -> Option<&dyn Extras> {
        Some(self.extras.as_deref()?)
    }
}

impl Drop for Detached {
    fn drop(&mut self) {
        stack::descend(|| drop(std::mem::take(&mut self.cells)));
    }
}
