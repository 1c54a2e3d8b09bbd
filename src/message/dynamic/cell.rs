//! One field in a builder, or one extension in any message.

use std::sync::Arc;

use super::item::Item;
use super::list::ItemList;
use super::map::ItemMap;
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::Span;
use crate::message::storage::{Batch, Place, Slot, unchecked_call};
use crate::message::value::{Builder, Input, Items, ListRef, ValueRef, in_registers};
use crate::wire::scalar::{Encoding, Number};

/// A field's value. A clone shares lists and maps until one side writes to them.
#[derive(Clone, Default)]
pub(crate) enum Cell {
    #[default]
    Unset,
    One(Item),
    Narrow(Arc<Vec<u32>>),
    Wide(Arc<Vec<u64>>),
    List(Arc<ItemList>),
    Map(Arc<ItemMap>),
    /// The field's records, as they were parsed.
    Arena(Arena, Span),
}

impl Cell {
    #[inline]
    pub(crate) fn get<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        match self {
            Self::Unset => None,
            Self::One(Item::Bits(bits)) => Some(ValueRef::from_bits(field, *bits)),
            Self::One(Item::ShortText(text)) => Some(ValueRef::String(text)),
            _ => in_registers(self.get_uncommon(field)),
        }
    }

    /// Adds the field to `batch` if it is set, and gives whether that is then full. Each arm pushes
    /// its own value, which saves a copy.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn add_to<'a>(&'a self, batch: &mut Batch<'a>, field: &'a FieldDescriptor) -> bool {
        match self {
            Self::One(Item::Bits(bits)) => batch.push((field, ValueRef::from_bits(field, *bits))),
            Self::One(Item::ShortText(text)) => batch.push((field, ValueRef::String(text))),
            Self::Unset => {}
            _ => self.add_uncommon(batch, field),
        }
        batch.is_full()
    }

    #[inline(never)]
    fn add_uncommon<'a>(&'a self, batch: &mut Batch<'a>, field: &'a FieldDescriptor) {
        batch.extend(self.get_uncommon(field).map(|value| (field, value)));
    }

    fn get_uncommon<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        match self {
            Self::Narrow(numbers) => ListRef::value(field, Items::Narrow(numbers)),
            Self::Wide(numbers) => ListRef::value(field, Items::Wide(numbers)),
            Self::List(list) => ListRef::value(field, Items::Object(&**list)),
            Self::Map(map) => ListRef::value(field, Items::Map(&**map)),
            Self::Arena(arena, records) => arena.get(*records, field),
            Self::One(item) => Some(item.get(field)),
            Self::Unset => None,
        }
    }

    /// Stores a number and gives `true`, if there is nothing to drop.
    #[inline]
    pub(super) fn try_set_bits(&mut self, bits: u64) -> bool {
        let is_plain = matches!(self, Self::Unset | Self::One(Item::Bits(_)));
        if is_plain {
            std::mem::forget(std::mem::replace(self, Self::One(Item::Bits(bits))));
        }
        is_plain
    }

    #[inline]
    pub(super) fn set_text(&mut self, text: &str) {
        // Copying the text straight to its place avoids a second copy that would stall.
        self.put(|| Item::ShortText(Default::default()));
        if let Self::One(Item::ShortText(short)) = self
            && short.try_push_str(text).is_err()
        {
            self.put(|| Item::Text(text.into()));
        }
    }

    /// Stores an item. For an unset cell, this avoids a copy of the item and a call to drop.
    #[inline]
    fn put(&mut self, item: impl FnOnce() -> Item) {
        if !matches!(self, Self::Unset) {
            *self = Self::Unset;
        }
        std::mem::forget(std::mem::replace(self, Self::One(item())));
    }

    /// Gives an unset or parsed field the form in which it can be written to.
    #[inline]
    fn open(&mut self, field: &FieldDescriptor) -> &mut Self {
        if let Self::Unset | Self::Arena(..) = self {
            *self = self.opened(field);
        }
        self
    }

    fn opened(&self, field: &FieldDescriptor) -> Self {
        let value = self.get(field);
        if !field.is_repeated() {
            return Self::One(value.map_or_else(|| Item::empty_message(field), Item::copy_of));
        }
        let list = value.and_then(ValueRef::as_list).unwrap_or(ListRef::empty(field));
        match (list.items, Encoding::of(field.get_type())) {
            (Items::Arena(arena, run), _) if field.is_map_field() => {
                Self::Map(ItemMap::over(arena.clone(), run).into())
            }
            _ if field.is_map_field() => Self::Map(Arc::default()),
            (Items::Arena(arena, run), _) => Self::List(ItemList::over(arena.clone(), run).into()),
            (_, None) => Self::List(Arc::default()),
            (Items::Wide(numbers), _) => Self::Wide(numbers.to_vec().into()),
            (_, Some(encoding)) if encoding.is_wide() => Self::Wide(Arc::default()),
            (Items::Narrow(numbers), _) => Self::Narrow(numbers.to_vec().into()),
            _ => unchecked_call(),
        }
    }
}

fn put<T: Number>(numbers: &mut Arc<Vec<T>>, place: Place<'_>, value: &Input<'_>) {
    let number = T::from_bits(value.singular().bits().unwrap_or_else(|| unchecked_call()));
    match place {
        Place::At(index) => Arc::make_mut(numbers)[index] = number,
        _ => Arc::make_mut(numbers).push(number),
    }
}

impl Slot for Cell {
    fn set(&mut self, field: &FieldDescriptor, place: Place<'_>, value: Input<'_>) -> Result<()> {
        if let Place::Whole = place {
            let mut cell = Self::Unset;
            match value {
                Input::List(elements) => {
                    elements.into_iter().try_for_each(|one| cell.set(field, Place::End, one))?;
                }
                Input::Entries(entries) => (entries.into_iter()).try_for_each(|(key, value)| {
                    cell.set(field, Place::Key(key.singular()), value)
                })?,
                _ => cell = Self::One(Item::new(field, value)?),
            }
            *self = cell;
            return Ok(());
        }
        match (self.open(field), place) {
            (Self::Narrow(numbers), _) => put(numbers, place, &value),
            (Self::Wide(numbers), _) => put(numbers, place, &value),
            (Self::List(list), Place::At(index)) => {
                *Arc::make_mut(list).get_mut(field, index) = Item::new(field, value)?;
            }
            (Self::List(list), _) => drop(Arc::make_mut(list).push(Item::new(field, value)?)),
            (Self::Map(map), Place::Key(key)) => {
                Arc::make_mut(map).insert(key, Item::new(field.value_field(place), value)?);
            }
            _ => unchecked_call(),
        }
        Ok(())
    }

    fn remove(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<()> {
        if let Place::Whole = place {
            *self = Self::Unset;
            return Ok(());
        }
        match (self.open(field), place) {
            (Self::Narrow(numbers), Place::At(index)) => _ = Arc::make_mut(numbers).remove(index),
            (Self::Wide(numbers), Place::At(index)) => _ = Arc::make_mut(numbers).remove(index),
            (Self::List(list), Place::At(index)) => Arc::make_mut(list).remove(field, index),
            (Self::Map(map), Place::Key(key)) => Arc::make_mut(map).remove(field, key),
            _ => unchecked_call(),
        }
        Ok(())
    }

    fn child(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<&mut dyn Builder> {
        let item = match (self.open(field), place) {
            (Self::One(item), _) => item,
            (Self::List(list), Place::At(index)) => Arc::make_mut(list).get_mut(field, index),
            (Self::List(list), _) => Arc::make_mut(list).push(Item::empty_message(field)),
            (Self::Map(map), Place::Key(key)) => {
                Arc::make_mut(map).child(field.value_field(place), key)
            }
            _ => unchecked_call(),
        };
        Ok(item.as_builder())
    }

    fn extend(&mut self, list: ListRef<'_>) -> bool {
        // An irregular message holds its descriptor, which a `Detached` must not keep alive.
        if let (Self::Unset, Items::Arena(arena, run)) = (&self, list.items)
            && arena.data.rare.as_ref().is_none_or(|rare| rare.irregular.is_empty())
        {
            *self = Self::Arena(arena.clone(), run);
            return true;
        }
        match (self.open(list.field), list.items) {
            (Self::Narrow(ours), Items::Narrow(more)) => {
                Arc::make_mut(ours).extend_from_slice(more)
            }
            (Self::Wide(ours), Items::Wide(more)) => Arc::make_mut(ours).extend_from_slice(more),
            (Self::List(ours), Items::Arena(..)) => Arc::make_mut(ours).extend(list),
            _ => return false,
        }
        true
    }
}
