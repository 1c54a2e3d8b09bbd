//! The generated storage: `Storage`, implemented once over each message's accessor table.

use std::any::Any;
use std::borrow::Cow;

use super::element::Scalar;
use super::special::SpecialFields;
use super::write::write_body;
use super::{GeneratedBuilder, GeneratedMessage};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::fast_path::Attempt;
use crate::message::Decoder;
use crate::message::algorithm::hash::ValueHasher;
use crate::message::storage::{
    BATCH, Batch, Extras, Initialized, Internal, Prototype, Slot, Storage, StorageMut, rank_or_end,
};
use crate::message::value::{Builder, Message, MessageRef, ValueRef};
use crate::wire::writer::Writer;
use crate::{Result, stack};

/// A generated message's accessor table and codec.
pub trait AccessorTable: Default + Clone + Send + Sync + 'static {
    /// Whether the message itself has a required field.
    const HAS_REQUIRED: bool = false;

    /// The most fields that the message or a child has, or 0 if their stack frames are small.
    const WIDTH: usize = 0;

    /// Whether no declared field holds a message, so that work on one does not recurse.
    const IS_LEAF: bool = false;

    /// Whether one of the message's own required fields may be unset.
    #[inline]
    fn lacks_required(&self) -> bool {
        Self::HAS_REQUIRED
    }

    /// See `Storage::field_initialized`.
    #[inline]
    fn shared_initialized(&self, _rank: usize) -> Option<&Initialized> {
        None
    }

    /// See `Prototype::singular_string`.
    fn unchecked_string(&self, _rank: usize) -> Option<&String> {
        None
    }

    /// The `special_fields`.
    fn special_part(&self) -> &SpecialFields;

    /// The `special_fields`.
    fn special_part_mut(&mut self) -> &mut SpecialFields;

    /// Adds to `batch` the set fields among the ranks from `BATCH * group` on.
    fn read_group<'a>(
        &'a self,
        group: usize,
        by_rank: &'a [FieldDescriptor],
        batch: &mut Batch<'a>,
    );

    /// See `Storage::get`.
    fn field_value<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>>;

    /// See `StorageMut::slot`.
    fn field_slot(&mut self, rank: usize) -> &mut dyn Slot;

    /// See `StorageMut::store_bits` and `store_text`.
    fn set_scalar(&mut self, field: &FieldDescriptor, value: impl Scalar);

    /// Whether the declared fields are equal. They lie inside `depth` messages.
    fn has_same_fields(&self, other: &Self, depth: u32) -> bool;

    /// Hashes the declared fields that are set.
    fn hash_fields(&self, hasher: &mut ValueHasher);

    /// Merges in the declared fields that `other` has.
    fn merge_fields(&mut self, other: &Self, depth: u32);

    /// Merges the value after `tag`. Declining may leave `input` anywhere.
    fn parse_field(&mut self, tag: u32, input: &mut &[u8], decoder: &mut Decoder<'_>) -> Attempt;

    /// Writes the declared fields, last first.
    fn write_fields<'a>(&'a self, writer: &mut Writer<'a>);
}

/// A message as its builder, to be edited in place.
#[inline]
pub fn builder_of<M: GeneratedMessage>(message: &mut M) -> &mut M::Builder {
    GeneratedBuilder::wrap_mut(message)
}

/// A message, borrowed.
#[inline]
pub fn message_ref<M: GeneratedMessage>(message: &M) -> MessageRef<'_> {
    MessageRef::object(M::get_descriptor(), message)
}

/// A field's position among its message's, in order of number.
#[inline]
pub fn rank(field: &FieldDescriptor) -> usize {
    field.rank()
}

/// Whether a message of this type, or one inside it, can lack a required field.
pub fn may_lack_required(message_type: &Descriptor) -> bool {
    message_type.may_lack_required()
}

/// Runs code whose stack frame grows with the fields of `M`.
#[inline]
pub(super) fn with_stack_for<M: AccessorTable, R>(code: impl FnOnce() -> R) -> R {
    if const { M::WIDTH == 0 } { code() } else { stack::descend_wide(M::WIDTH, code) }
}

impl<M: GeneratedMessage> Storage for M {
    fn read_fields<'a>(
        &'a self,
        by_rank: &'a [FieldDescriptor],
        rank: usize,
        batch: &mut Batch<'a>,
    ) -> usize {
        batch.clear();
        self.read_group(rank / BATCH, by_rank, batch);
        rank_or_end(by_rank, (rank / BATCH + 1) * BATCH)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        self.field_value(field)
    }

    fn unknown(&self) -> Cow<'_, [u8]> {
        self.special_part().unknown().into()
    }

    #[inline]
    fn extras(&self) -> Option<&dyn Extras> {
        Some(self.special_part().extras()?)
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn as_generated(&self) -> Option<&dyn Prototype> {
        Some(self)
    }

    fn field_initialized(&self, rank: usize) -> Option<&Initialized> {
        self.shared_initialized(rank)
    }

    fn write_fast<'a>(&'a self, writer: &mut Writer<'a>) -> bool {
        write_body(self, writer);
        true
    }
}

impl<M: GeneratedMessage> Prototype for M {
    fn copy_to_builder(&self) -> Box<dyn Builder> {
        Box::new(M::Builder::from(self.clone()))
    }

    fn take_to_builder(&self, message: &mut dyn Any) -> Option<Box<dyn Builder>> {
        Some(Box::new(M::Builder::from(std::mem::take(message.downcast_mut::<M>()?))))
    }

    fn singular_string(&self, rank: usize) -> Option<&String> {
        self.unchecked_string(rank)
    }

    fn cast<'a>(&self, message: &'a dyn Any) -> Option<&'a dyn Storage> {
        Some(message.downcast_ref::<M>()?)
    }

    fn cast_mut<'a>(&self, message: &'a mut dyn Any) -> Option<&'a mut dyn Builder> {
        Some(builder_of(message.downcast_mut::<M>()?))
    }
}

impl<B: GeneratedBuilder> Builder for B {}

impl<B: GeneratedBuilder> StorageMut for B {
    #[inline]
    fn as_builder(&mut self) -> &mut dyn Builder {
        self
    }

    #[inline]
    fn slot(&mut self, _: Internal, field: &FieldDescriptor) -> &mut dyn Slot {
        self.message_mut().field_slot(field.rank())
    }

    #[inline]
    fn store_bits(&mut self, _: Internal, field: &FieldDescriptor, bits: u64) -> Result<()> {
        self.message_mut().set_scalar(field, bits);
        Ok(())
    }

    #[inline]
    fn store_text(&mut self, _: Internal, field: &FieldDescriptor, text: &str) -> Result<()> {
        self.message_mut().set_scalar(field, text);
        Ok(())
    }

    fn extras_mut(&mut self, _: Internal) -> Option<&mut dyn Extras> {
        Some(self.message_mut().special_part_mut().extras_mut())
    }

    fn put_unknown(&mut self, _: Internal, encoded: &[u8], replace: bool) -> Result<()> {
        self.message_mut().special_part_mut().extras_mut().put_unknown(encoded, replace);
        Ok(())
    }

    fn reset(&mut self, _: Internal) {
        *self.message_mut() = B::Message::default();
    }

    fn generated_mut(&mut self, _: Internal) -> Option<&mut dyn Any> {
        Some(self)
    }

    fn into_boxed_message(mut self: Box<Self>, _: Internal) -> Box<dyn Message> {
        Box::new(std::mem::take(self.message_mut()))
    }

    fn parse_fast<'i>(
        &mut self,
        _: Internal,
        input: &'i [u8],
        decoder: &mut Decoder<'_>,
    ) -> Result<&'i [u8]> {
        let message = self.message_mut();
        with_stack_for::<B::Message, _>(|| super::parse::regular_fields(message, input, decoder))
    }
}

/// The builders of a list's messages.
pub fn builders_of<M: GeneratedMessage>(messages: &mut [M]) -> Vec<&mut M::Builder> {
    messages.iter_mut().map(builder_of).collect()
}
