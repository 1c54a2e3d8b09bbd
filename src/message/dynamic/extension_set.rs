//! The extensions that are set in a message.
//!
//! Two pools may each have a descriptor of one extension, as when generated code reads the options
//! of a schema that was loaded at run time. Either descriptor reaches the value.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::DynamicMessage;
use super::cell::Cell;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::{Place, SetField, Slot};
use crate::message::value::{Input, MessageOrBuilder, ValueRef};
use crate::stack;

/// By number. The entries are boxed, because a `BTreeMap` allocates for eleven at a time.
#[derive(Clone, Default)]
pub(crate) struct ExtensionSet(BTreeMap<u32, Box<ExtensionEntry>>);

struct ExtensionEntry {
    field: FieldDescriptor,
    cell: Cell,
    converted: OnceLock<Box<Converted>>,
}

/// An extension's messages in the type of another pool, once they have been asked for. They are
/// detached, so that reading them does not keep that pool alive.
struct Converted {
    /// That of the type's file.
    serial_number: u64,
    cell: Cell,
    next: OnceLock<Box<Converted>>,
}

impl ExtensionSet {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that are set, from the number `first` on.
    pub(crate) fn starting_at(&self, first: u32) -> impl Iterator<Item = SetField<'_>> {
        self.0.range(first..).filter_map(|(_, it)| Some((&it.field, it.cell.get(&it.field)?)))
    }

    pub(crate) fn get<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        let entry =
            self.0.get(&field.get_number()).filter(|it| it.field.is_same_extension(field))?;
        match field.get_message_type() {
            Some(wanted) if entry.field.get_message_type() != Some(wanted) => {
                entry.converted(field, wanted.get_file().serial_number()).get(field)
            }
            _ => entry.cell.get(field),
        }
    }

    /// An extension's storage. A different extension with the same number gives way.
    pub(crate) fn slot(&mut self, field: &FieldDescriptor) -> &mut dyn Slot {
        let new = |cell| Box::new(ExtensionEntry::new(field, cell));
        let entry = self.0.entry(field.get_number()).or_insert_with(|| new(Cell::Unset));
        if entry.field != *field || entry.field.get_file() != field.get_file() {
            *entry = new(if entry.field.is_same_extension(field) {
                entry.copy_for(field)
            } else {
                Cell::Unset
            });
        }
        entry.converted.take();
        &mut entry.cell
    }
}

impl Drop for ExtensionSet {
    #[inline]
    fn drop(&mut self) {
        if !self.0.is_empty() {
            stack::descend(|| self.0.clear());
        }
    }
}

impl ExtensionEntry {
    fn new(field: &FieldDescriptor, cell: Cell) -> Self {
        Self { field: field.clone(), cell, converted: OnceLock::new() }
    }

    fn converted(&self, field: &FieldDescriptor, serial_number: u64) -> &Cell {
        let convert = || {
            let (ours, theirs) = (self.field.message_type(), field.message_type());
            let cell = match ours.is_same_or_duplicate(theirs) {
                // A generated type is never freed, and the typed getters need its struct.
                _ if theirs.prototype().is_some() => Some(self.copy_for(field)),
                true => self.cell.get(&self.field).map(Cell::detached),
                false => self.copy_for(field).get(field).map(Cell::detached),
            };
            let cell = cell.unwrap_or_default();
            Box::new(Converted { serial_number, cell, next: OnceLock::new() })
        };
        let mut converted = self.converted.get_or_init(convert);
        while converted.serial_number != serial_number {
            converted = converted.next.get_or_init(convert);
        }
        &converted.cell
    }

    /// The value for `field`, which is the same extension in any pool. A message that another pool's
    /// type cannot read is left out, as one of another type would be.
    #[cold]
    fn copy_for(&self, field: &FieldDescriptor) -> Cell {
        let Some(message_type) = field.get_message_type() else { return self.cell.clone() };
        let value = self.cell.get(&self.field);
        let elements = value.and_then(ValueRef::as_list).into_iter().flatten();
        let place = if field.is_repeated() { Place::End } else { Place::Whole };
        let mut cell = Cell::Unset;
        for message in value.into_iter().chain(elements).filter_map(ValueRef::as_message) {
            _ = DynamicMessage::from_message(message_type, message).and_then(|message| {
                cell.set(field, place, Input::Ref(ValueRef::Message(message.as_message_ref())))
            });
        }
        cell
    }
}

impl Clone for ExtensionEntry {
    fn clone(&self) -> Self {
        Self::new(&self.field, self.cell.clone())
    }
}
