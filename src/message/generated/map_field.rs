//! A generated message's [`Map`], as storage.

use std::hash::Hash;
use std::ops::Range;

use super::element::Element;
use super::map::{Map, value_or_insert};
use super::struct_field::StructField;
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::{Entries, Pairs, Place, Slot, unchecked_call};
use crate::message::value::{Builder, Input, Items, ListRef, ValueRef};
use crate::wire::scalar::Number;

/// The Rust type of a map's keys.
pub trait MapKey: Element + Hash + Eq + 'static {
    /// The value under a key that has been checked to be of this type.
    fn get<'a, V: Element + 'static>(map: &'a Map<Self, V>, key: ValueRef<'_>) -> Option<&'a V>;
}

impl<T: Element + Number + Hash + Eq + 'static> MapKey for T {
    fn get<'a, V: Element + 'static>(map: &'a Map<Self, V>, key: ValueRef<'_>) -> Option<&'a V> {
        map.get(&T::from_bits(key.bits()?))
    }
}

impl MapKey for String {
    fn get<'a, V: Element + 'static>(map: &'a Map<Self, V>, key: ValueRef<'_>) -> Option<&'a V> {
        map.get(key.as_str()?)
    }
}

impl<K: MapKey, V: Element + 'static> Entries for Map<K, V> {
    fn count(&self) -> usize {
        self.len()
    }

    fn key<'a>(&'a self, key_field: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        self.get_index(index).unwrap_or_else(|| unchecked_call()).0.view(key_field)
    }

    fn value<'a>(&'a self, value_field: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        self.get_index(index).unwrap_or_else(|| unchecked_call()).1.view(value_field)
    }

    fn read_pairs<'a>(
        &'a self,
        (key_field, value_field): (&'a FieldDescriptor, &'a FieldDescriptor),
        indexes: Range<usize>,
        batch: &mut Pairs<'a>,
    ) {
        for (key, value) in self.entries().range(indexes) {
            // With the capacity checked first, the pair is built in the batch and not copied there.
            if !batch.is_full() {
                batch.push((key.view(key_field), value.view(value_field)));
            }
        }
    }

    fn value_under<'a>(
        &'a self,
        value_field: &'a FieldDescriptor,
        key: ValueRef<'_>,
    ) -> Option<ValueRef<'a>> {
        K::get(self, key).map(|value| value.view(value_field))
    }
}

impl<K: MapKey, V: Element + 'static> StructField for Map<K, V> {
    #[inline]
    fn is_set(&self, _: usize) -> bool {
        !self.is_empty()
    }

    #[inline]
    fn view_value<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        ValueRef::List(ListRef { field, items: Items::Map(self) })
    }
}

impl<K: MapKey, V: Element + 'static> Slot for Map<K, V> {
    fn set(&mut self, field: &FieldDescriptor, place: Place<'_>, value: Input<'_>) -> Result<()> {
        match (place, value) {
            (Place::Key(key), value) => {
                let value = V::take(field.entry_fields().1, value)?;
                self.insert(owned_key(field, key)?, value);
            }
            (_, Input::Entries(entries)) => {
                let mut map = Self::new();
                for (key, value) in entries {
                    map.set(field, Place::Key(key.singular()), value)?;
                }
                *self = map;
            }
            _ => unchecked_call(),
        }
        Ok(())
    }

    fn remove(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<()> {
        match place {
            Place::Key(key) => drop(Self::remove(self, &owned_key::<K>(field, key)?)),
            _ => self.clear(),
        }
        Ok(())
    }

    fn child(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<&mut dyn Builder> {
        let Place::Key(key) = place else { unchecked_call() };
        let empty = || V::empty(field.entry_fields().1);
        Ok(value_or_insert(self, owned_key(field, key)?, empty).as_child())
    }
}

fn owned_key<K: MapKey>(field: &FieldDescriptor, key: ValueRef<'_>) -> Result<K> {
    K::take(field.entry_fields().0, Input::Ref(key))
}
