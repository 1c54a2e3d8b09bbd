//! A map field, read and edited by key.

use std::fmt;

use super::argument;
use super::{Builder, IntoValue, ListRef, MapRef, ValueRef};
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::message::algorithm::{check, store};
use crate::message::storage::{Place, unchecked_call};
use crate::message::value::Input;

impl<'a> MapRef<'a> {
    /// The value under `key`, if any. Fails if the key is not of the map's key type.
    pub fn get<'k>(self, key: impl IntoValue<'k>) -> Result<Option<ValueRef<'a>>> {
        Ok(self.find(argument::key(self.as_list().field, key.into_input())?.singular()))
    }

    /// Whether there is a value under `key`.
    #[doc(alias = "containsKey")]
    pub fn contains_key<'k>(self, key: impl IntoValue<'k>) -> Result<bool> {
        self.get(key).map(|value| value.is_some())
    }
}

/// A builder's map field, to be edited by key.
pub struct MapMut<'a> {
    builder: &'a mut dyn Builder,
    field: FieldDescriptor,
}

impl<'a> MapMut<'a> {
    pub(crate) fn new(builder: &'a mut dyn Builder, field: FieldDescriptor) -> Result<Self> {
        builder.as_message_ref().get_map(&field)?;
        Ok(Self { builder, field })
    }

    /// The map as it now is.
    pub fn as_map(&self) -> MapRef<'_> {
        let entries = self.builder.as_message_ref().get(&self.field).and_then(ValueRef::as_list);
        MapRef::new(entries.unwrap_or(ListRef::empty(&self.field)))
    }

    /// Puts `value` under `key`. A key that is there already keeps its position.
    pub fn put<'k, 'v>(
        &mut self,
        key: impl IntoValue<'k>,
        value: impl IntoValue<'v>,
    ) -> Result<&mut Self> {
        let key = argument::key(&self.field, key.into_input())?;
        let value = argument::element(self.field.entry_fields().1, value.into_input())?;
        store::set(self.builder, &self.field, Place::Key(key.singular()), value)?;
        Ok(self)
    }

    /// Removes the entry with `key`, if there is one.
    pub fn remove<'k>(&mut self, key: impl IntoValue<'k>) -> Result<&mut Self> {
        let key = argument::key(&self.field, key.into_input())?;
        store::remove(self.builder, &self.field, Place::Key(key.singular()))?;
        Ok(self)
    }

    /// The builder of the message under `key`, which is put there empty if there is none.
    #[doc(alias = "putBuilderIfAbsent")]
    pub fn into_value_builder<'k>(self, key: impl IntoValue<'k>) -> Result<&'a mut dyn Builder> {
        check::message_field(self.field.entry_fields().1)?;
        let key = argument::key(&self.field, key.into_input())?;
        store::child(self.builder, &self.field, Place::Key(key.singular()))
    }
}

impl fmt::Debug for MapMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_map().fmt(f)
    }
}

fn key_of(entry: ValueRef<'_>) -> ValueRef<'_> {
    let ValueRef::Message(entry) = entry else { unchecked_call() };
    entry.read(&entry.descriptor.fields_by_rank()[0])
}

/// Replaces the entry at `index`, key included. A key that is then there twice collapses as it
/// does on the wire: first position, last value.
pub(super) fn set_entry(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    index: usize,
    (key, value): (Input<'_>, Input<'_>),
) -> Result<()> {
    let map = builder.as_message_ref().get_map(field)?;
    if map.as_list().get(index).is_some_and(|entry| key_of(entry) == key.singular()) {
        return store::set(builder, field, Place::Key(key.singular()), value);
    }
    let owned = |value: ValueRef<'_>| value.to_value().into_input();
    let mut entries: Vec<_> = map.iter().map(|(key, value)| (owned(key), owned(value))).collect();
    entries[index] = (key, value);
    store::set(builder, field, Place::Whole, Input::Entries(entries))
}

/// Removes the entry at an index that is in range.
pub(super) fn remove_entry(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    index: usize,
) -> Result<()> {
    let key = key_of(builder.as_message_ref().get_repeated_field(field, index)?);
    let key = key.to_value().into_input();
    store::remove(builder, field, Place::Key(key.singular()))
}
