//! A borrowed message of any storage.

use std::borrow::Cow;

use super::{MessageOrBuilder, UnknownFieldSet, ValueRef, in_registers};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::message::storage::arena::Arena;
use crate::message::storage::record::{Span, from_rank};
use crate::message::storage::{Entries, Extras, Prototype, Storage};

/// A borrowed message or builder, whatever its storage.
///
/// It is `Copy`, and what it returns borrows from the message, not from the reference.
#[derive(Clone, Copy)]
pub struct MessageRef<'a> {
    pub(crate) descriptor: &'a Descriptor,
    pub(crate) source: Source<'a>,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Source<'a> {
    Empty,
    Object(&'a dyn Storage),
    Arena(&'a Arena, Span),
    /// A map's entry, by its index in the map.
    Entry(u32, &'a dyn Entries),
}

impl<'a> MessageRef<'a> {
    #[inline]
    pub(crate) fn object(descriptor: &'a Descriptor, storage: &'a dyn Storage) -> Self {
        Self { descriptor, source: Source::Object(storage) }
    }

    /// An empty message, of the generated type if there is one and `generated` asks for it.
    pub(crate) fn empty(descriptor: &'a Descriptor, generated: bool) -> Self {
        match descriptor.prototype() {
            Some(prototype) if generated => Self::object(descriptor, prototype),
            _ => Self { descriptor, source: Source::Empty },
        }
    }

    /// The value of one of this message's fields or extensions, or `None` if it is unset or empty.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn get(self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        // No call here takes `self`, so it stays in registers and the storage's calls can be
        // inlined.
        match self.source {
            Source::Object(storage) if field.is_extension() => {
                in_registers(storage.extras()?.extension(field))
            }
            Source::Object(storage) => storage.get(field),
            _ if field.is_extension() => None,
            Source::Arena(arena, node) => in_registers(arena.get(node, field)),
            Source::Entry(index, map) => Some(in_registers(match field.rank() {
                0 => map.key(field, index as usize),
                _ => map.value(field, index as usize),
            })),
            Source::Empty => None,
        }
    }

    /// Lends `visit` what [`get`](Self::get) would give. A value that is returned is copied, which
    /// stalls the processor for longer than finding it takes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_field<R>(
        self,
        field: &'a FieldDescriptor,
        visit: impl FnOnce(&ValueRef<'a>) -> R,
    ) -> Option<R> {
        match self.source {
            Source::Arena(arena, node) if !field.is_extension() => arena.with_field(
                node,
                field,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |value| visit(&value),
            ),
            _ => self.get(field).as_ref().map(visit),
        }
    }

    /// The message in a singular field, if that is set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn child(self, field: &'a FieldDescriptor) -> Option<Self> {
        match self.source {
            Source::Arena(arena, node) if !field.is_extension() => {
                let record = from_rank(&arena.data.records[node.range()], field.rank())?[0];
                Some(Self { descriptor: field.message_type(), source: arena.child(record.span) })
            }
            _ => self.get(field)?.as_message(),
        }
    }

    /// The value of one of this message's fields or extensions, or its default.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read(self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        match self.get(field) {
            Some(value) => value,
            None => in_registers(unset(field, self.storage())),
        }
    }

    #[inline]
    pub(crate) fn storage(self) -> Option<&'a dyn Storage> {
        if let Source::Object(storage) = self.source { Some(storage) } else { None }
    }

    #[inline]
    pub(crate) fn extras(self) -> Option<&'a dyn Extras> {
        self.storage()?.extras()
    }

    pub(crate) fn as_generated(self) -> Option<&'a dyn Prototype> {
        self.storage()?.as_generated()
    }

    /// The message's type.
    #[doc(alias = "getDescriptorForType")]
    #[inline]
    pub fn get_descriptor_for_type(self) -> &'a Descriptor {
        self.descriptor
    }

    /// An empty message of this type.
    #[doc(alias = "getDefaultInstanceForType")]
    pub fn get_default_instance_for_type(self) -> Self {
        Self::empty(self.descriptor, self.as_generated().is_some())
    }

    /// The fields that were read but are not in the schema, grouped by number.
    #[doc(alias = "getUnknownFields")]
    pub fn get_unknown_fields(self) -> UnknownFieldSet {
        UnknownFieldSet::from_valid(&self.get_unknown_bytes())
    }

    /// The unknown fields, encoded, in the order in which they arrived.
    #[inline]
    pub fn get_unknown_bytes(self) -> Cow<'a, [u8]> {
        match self.source {
            Source::Object(storage) => storage.unknown(),
            Source::Arena(arena, node) => arena.unknown(node).into(),
            _ => Cow::Borrowed(&[]),
        }
    }
}

fn unset<'a>(field: &'a FieldDescriptor, owner: Option<&dyn Storage>) -> ValueRef<'a> {
    ValueRef::unset(field, has_generated_child(field, owner))
}

/// Typed accessors must find generated messages in a generated one, and in any extension.
pub(crate) fn has_generated_child(field: &FieldDescriptor, owner: Option<&dyn Storage>) -> bool {
    field.is_extension() || owner.is_some_and(|it| it.as_generated().is_some())
}

impl MessageOrBuilder for MessageRef<'_> {
    #[inline]
    fn as_message_ref(&self) -> MessageRef<'_> {
        *self
    }
}
