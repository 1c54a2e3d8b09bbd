//! A borrowed repeated field.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::{MapRef, MessageRef, NumberKind, Source, ValueRef, in_registers};
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::Span;
use crate::message::storage::{Entries, List, unchecked_call};

/// The elements of a repeated field, or the entry messages of a map in insertion order.
#[derive(Clone, Copy)]
pub struct ListRef<'a> {
    pub(crate) field: &'a FieldDescriptor,
    pub(crate) items: Items<'a>,
}

#[derive(Clone, Copy)]
#[repr(u64)]
pub(crate) enum Items<'a> {
    /// The bits of 32-bit numbers.
    Narrow(&'a [u32]),
    /// The bits of 64-bit numbers.
    Wide(&'a [u64]),
    Strings(&'a [String]),
    Bytes(&'a [Vec<u8>]),
    Arena(&'a Arena, Span),
    Object(&'a dyn List),
    Map(&'a dyn Entries),
}

/// A list's numbers, side by side.
pub(crate) enum Numbers<'a> {
    I32(&'a [i32]),
    U32(&'a [u32]),
    F32(&'a [f32]),
    I64(&'a [i64]),
    U64(&'a [u64]),
    F64(&'a [f64]),
}

impl<'a> ListRef<'a> {
    #[inline]
    pub(crate) fn empty(field: &'a FieldDescriptor) -> Self {
        Self { field, items: Items::Narrow(&[]) }
    }

    /// The list as a field's value, which an empty one is not.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn value(field: &'a FieldDescriptor, items: Items<'a>) -> Option<ValueRef<'a>> {
        let list = Self { field, items };
        (!list.is_empty()).then_some(ValueRef::List(list))
    }

    /// The number of elements.
    #[doc(alias = "size")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn len(self) -> usize {
        match self.items {
            Items::Narrow(numbers) => numbers.len(),
            Items::Wide(numbers) => numbers.len(),
            Items::Strings(strings) => strings.len(),
            Items::Bytes(list) => list.len(),
            Items::Arena(_, run) => run.len(),
            Items::Object(list) => list.count(),
            Items::Map(map) => map.count(),
        }
    }

    /// Whether there are no elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at `index`, if there is one.
    #[inline]
    pub fn get(self, index: usize) -> Option<ValueRef<'a>> {
        (index < self.len()).then(|| self.element(index))
    }

    /// The elements in order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn iter(self) -> ListIter<'a> {
        ListIter { list: self, indexes: 0..self.len() }
    }

    /// Lends `visit` each element with its index, in a loop for each of the common storages.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_each(
        &self,
        mut visit: impl FnMut(usize, &ValueRef<'a>) -> Result<()>,
    ) -> Result<()> {
        match self.items {
            Items::Arena(arena, run) => arena.try_each_element(run, self.field, visit)?,
            Items::Strings(strings) => {
                for (index, text) in strings.iter().enumerate() {
                    visit(index, &ValueRef::String(text))?;
                }
            }
            Items::Object(list) => {
                for index in 0..list.count() {
                    visit(index, &object_element(list, self.field, index))?;
                }
            }
            _ => return self.each_uncommon(visit),
        }
        Ok(())
    }

    #[inline(never)]
    fn each_uncommon(
        &self,
        mut visit: impl FnMut(usize, &ValueRef<'a>) -> Result<()>,
    ) -> Result<()> {
        self.iter().enumerate().try_for_each(|(index, element)| visit(index, &element))
    }

    /// The elements of a list of `T`, if the storage has them side by side.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn as_slice_of<T: bytemuck::Pod>(&self) -> Option<&'a [T]> {
        match self.items {
            Items::Narrow(bits) if size_of::<T>() == 4 => Some(bytemuck::cast_slice(bits)),
            Items::Wide(bits) if size_of::<T>() == 8 => Some(bytemuck::cast_slice(bits)),
            _ => None,
        }
    }

    /// The same field to be read by key, if it is a map.
    #[inline]
    pub fn as_map(self) -> Option<MapRef<'a>> {
        self.field.is_map_field().then(|| MapRef::new(self))
    }

    /// The elements, if there are any and the storage has them as a slice of numbers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn as_numbers(&self) -> Option<Numbers<'a>> {
        let (Items::Narrow([_, ..]) | Items::Wide([_, ..])) = self.items else { return None };
        match NumberKind::of(self.field.get_type())? {
            NumberKind::I32 => self.as_slice_of().map(Numbers::I32),
            NumberKind::U32 => self.as_slice_of().map(Numbers::U32),
            NumberKind::F32 => self.as_slice_of().map(Numbers::F32),
            NumberKind::I64 => self.as_slice_of().map(Numbers::I64),
            NumberKind::U64 => self.as_slice_of().map(Numbers::U64),
            NumberKind::F64 => self.as_slice_of().map(Numbers::F64),
            NumberKind::Bool => None,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element(self, index: usize) -> ValueRef<'a> {
        match self.items {
            Items::Narrow(numbers) => ValueRef::from_bits(self.field, numbers[index].into()),
            Items::Wide(numbers) => ValueRef::from_bits(self.field, numbers[index]),
            Items::Strings(strings) => ValueRef::String(&strings[index]),
            Items::Bytes(list) => ValueRef::Bytes(&list[index]),
            Items::Arena(arena, run) => arena.element(run, index, self.field),
            Items::Object(list) => object_element(list, self.field, index),
            Items::Map(map) => ValueRef::Message(MessageRef {
                descriptor: self.field.message_type(),
                source: Source::Entry(index as u32, map),
            }),
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn object_element<'a>(
    list: &'a dyn List,
    field: &'a FieldDescriptor,
    index: usize,
) -> ValueRef<'a> {
    match field.get_message_type().and_then(|it| Some((it, list.generated(index)?))) {
        Some((descriptor, storage)) => ValueRef::Message(MessageRef::object(descriptor, storage)),
        None => in_registers(list.element(field, index)),
    }
}

impl fmt::Debug for ListRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a> IntoIterator for ListRef<'a> {
    type Item = ValueRef<'a>;
    type IntoIter = ListIter<'a>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_iter(self) -> ListIter<'a> {
        self.iter()
    }
}

/// The elements of a [`ListRef`].
#[derive(Clone, Debug)]
pub struct ListIter<'a> {
    pub(super) list: ListRef<'a>,
    pub(super) indexes: Range<usize>,
}

impl<'a> Iterator for ListIter<'a> {
    type Item = ValueRef<'a>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<ValueRef<'a>> {
        let index = self.indexes.next()?;
        Some(self.list.element(index))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indexes.size_hint()
    }

    /// Gives each common kind of list a loop of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold<B, F: FnMut(B, ValueRef<'a>) -> B>(self, start: B, mut visit: F) -> B {
        let (field, indexes) = (self.list.field, self.indexes.clone());
        let (kind, mut folded) = (NumberKind::of(field.get_type()), start);
        match (self.list.items, kind) {
            (Items::Narrow(numbers), Some(kind)) => {
                for &bits in &numbers[indexes] {
                    folded = visit(folded, kind.value(bits.into()));
                }
            }
            (Items::Wide(numbers), Some(kind)) => {
                for &bits in &numbers[indexes] {
                    folded = visit(folded, kind.value(bits));
                }
            }
            (Items::Narrow(numbers @ [_, ..]), None) => {
                let enum_type = field.get_enum_type().unwrap_or_else(|| unchecked_call());
                for &bits in &numbers[indexes] {
                    folded = visit(folded, ValueRef::Enum(enum_type, bits as i32));
                }
            }
            (Items::Strings(strings), _) => {
                for text in &strings[indexes] {
                    folded = visit(folded, ValueRef::String(text));
                }
            }
            (Items::Bytes(list), _) => {
                for bytes in &list[indexes] {
                    folded = visit(folded, ValueRef::Bytes(bytes));
                }
            }
            (Items::Arena(arena, run), _) => {
                let records = &arena.data.records[run.part(indexes).range()];
                if let Some(descriptor) = field.get_message_type() {
                    for record in records {
                        let message = MessageRef { descriptor, source: arena.child(record.span) };
                        folded = visit(folded, ValueRef::Message(message));
                    }
                    return folded;
                }
                for &record in records {
                    folded = match arena.text(record) {
                        Some(text) => visit(folded, ValueRef::String(text)),
                        None => visit(folded, ValueRef::Bytes(arena.bytes(record.span))),
                    };
                }
            }
            _ => {
                for index in indexes {
                    folded = visit(folded, self.list.element(index));
                }
            }
        }
        folded
    }
}

impl DoubleEndedIterator for ListIter<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let index = self.indexes.next_back()?;
        Some(self.list.element(index))
    }
}

impl ExactSizeIterator for ListIter<'_> {}
impl FusedIterator for ListIter<'_> {}
