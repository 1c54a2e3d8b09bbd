//! Storage: the few unchecked operations that each kind of message implements.
//!
//! Everything above has already checked that the field belongs to the message, that the place suits
//! the field's shape, that an index is in range and that a value has the field's own type. No rule
//! of protobuf lives below, except that a oneof holds one member.

pub(crate) mod arena;
pub(crate) mod ordered_map;
pub(crate) mod raw_strings;
pub(crate) mod record;

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use arrayvec::ArrayVec;
use raw_strings::RawStrings;

use super::Decoder;
use super::value::{Builder, Input, ListRef, Message, ValueRef};
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor, cached};
use crate::wire::writer::Writer;

/// A field that is set, with its value.
pub type SetField<'a> = (&'a FieldDescriptor, ValueRef<'a>);

/// The fields that a storage hands over in one call.
pub type Batch<'a> = ArrayVec<SetField<'a>, BATCH>;

/// The keys and values that a map hands over in one call.
pub type Pairs<'a> = ArrayVec<(ValueRef<'a>, ValueRef<'a>), BATCH>;

/// Enough for most messages, and small enough for each level of a recursion to have a batch.
pub const BATCH: usize = 16;

/// The position after a message's last field.
pub const END: usize = usize::MAX;

/// The reading half of a storage.
pub trait Storage: Send + Sync {
    /// Replaces `batch` with the next declared fields that are set, and gives the rank to go on
    /// from, or `END`. A rank is a position in order of number. A storage may round `rank` down to
    /// a multiple of [`BATCH`].
    fn read_fields<'a>(
        &'a self,
        by_rank: &'a [FieldDescriptor],
        rank: usize,
        batch: &mut Batch<'a>,
    ) -> usize {
        let fields = by_rank[rank..].iter().take(BATCH);
        batch.clear();
        batch.extend(fields.filter_map(|field| Some((field, self.get(field)?))));
        rank_or_end(by_rank, rank + BATCH)
    }

    /// The value of a declared field, or `None` if it is unset or empty.
    fn get<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>>;

    /// The unknown fields, encoded, in arrival order.
    fn unknown(&self) -> Cow<'_, [u8]>;

    /// The extensions and raw strings, if there are any.
    fn extras(&self) -> Option<&dyn Extras>;

    /// The object, for a storage that can be downcast.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }

    /// The typed side of a generated message.
    fn as_generated(&self) -> Option<&dyn Prototype> {
        None
    }

    /// Where the result of a check of required fields is remembered, if anywhere.
    fn initialized(&self) -> Option<&Initialized> {
        None
    }

    /// The same for the messages in one declared field.
    fn field_initialized(&self, _rank: usize) -> Option<&Initialized> {
        None
    }

    /// Writes the whole message faster than the reference code would, or gives `false`.
    fn write_fast<'a>(&'a self, _writer: &mut Writer<'a>) -> bool {
        false
    }
}

/// What a message holds besides its declared and unknown fields.
pub trait Extras {
    /// An extension's value, or `None` if it is unset or empty.
    fn extension<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>>;
    /// Up to `count` of the extensions that are set, from the number `first` on.
    fn extensions(&self, first: u32, count: usize) -> Vec<SetField<'_>>;
    /// Where an extension is kept. A different extension with the same number is dropped.
    fn extension_slot(&mut self, field: &FieldDescriptor) -> &mut dyn Slot;
    /// The bytes of the strings that are not UTF-8.
    fn raw_strings(&self) -> &RawStrings;
    /// The same, to be edited.
    fn raw_strings_mut(&mut self) -> &mut RawStrings;
}

/// A generated message, which can make and recognise others of its Rust type.
pub trait Prototype: Storage {
    /// A builder that holds a copy of this message.
    fn copy_to_builder(&self) -> Box<dyn Builder>;

    /// A builder that has taken the contents of `message`, if that is of this type.
    fn take_to_builder(&self, message: &mut dyn Any) -> Option<Box<dyn Builder>>;

    /// The `String` of a singular field that need not be UTF-8, if it is set.
    fn singular_string(&self, rank: usize) -> Option<&String>;

    /// The storage of `message`, if it is of this type.
    fn cast<'a>(&self, message: &'a dyn Any) -> Option<&'a dyn Storage>;

    /// The builder that edits `message` in place, if it is of this type.
    fn cast_mut<'a>(&self, message: &'a mut dyn Any) -> Option<&'a mut dyn Builder>;
}

/// Only this crate can make one, so only it can call the methods that take one. A supertrait's
/// methods are otherwise callable on any `dyn Builder`, even if the trait cannot be named.
#[derive(Clone, Copy)]
pub struct Internal(());

pub(crate) const INTERNAL: Internal = Internal(());

/// The writing half of a storage.
pub trait StorageMut {
    /// This builder as a trait object, for generic code in which `Self` may be unsized.
    fn as_builder(&mut self) -> &mut dyn Builder;

    /// Where a declared field is kept. Asking may drop the other members of the field's oneof.
    fn slot(&mut self, _: Internal, field: &FieldDescriptor) -> &mut dyn Slot;

    /// Stores a declared singular number. This is [`Slot::set`] without the cost of an [`Input`].
    fn store_bits(&mut self, _: Internal, field: &FieldDescriptor, bits: u64) -> Result<()> {
        self.slot(INTERNAL, field).set(
            field,
            Place::Whole,
            Input::Ref(ValueRef::from_bits(field, bits)),
        )
    }

    /// Stores a declared singular string, likewise.
    fn store_text(&mut self, _: Internal, field: &FieldDescriptor, text: &str) -> Result<()> {
        self.slot(INTERNAL, field).set(field, Place::Whole, Input::Ref(ValueRef::String(text)))
    }

    /// Where extensions and raw strings are kept, or `None` if this storage cannot hold them.
    fn extras_mut(&mut self, _: Internal) -> Option<&mut dyn Extras>;

    /// Appends well-formed fields to the unknown ones, or with `replace` puts them in their place.
    fn put_unknown(&mut self, _: Internal, encoded: &[u8], replace: bool) -> Result<()>;

    /// Unsets everything.
    fn reset(&mut self, _: Internal);

    /// The builder, if it is a generated one. No other is handed out by its own type: a dynamic
    /// child could then be replaced by a message of another type.
    fn generated_mut(&mut self, _: Internal) -> Option<&mut dyn Any> {
        None
    }

    /// The contents as a message, moved if possible.
    fn into_boxed_message(self: Box<Self>, _: Internal) -> Box<dyn Message>;

    /// Merges leading fields faster than the reference code would, and gives the rest. It stops at
    /// the first field that needs a rule: one that is unknown, malformed or otherwise irregular.
    fn parse_fast<'i>(
        &mut self,
        _: Internal,
        input: &'i [u8],
        _: &mut Decoder<'_>,
    ) -> Result<&'i [u8]> {
        Ok(input)
    }

    /// Runs an edit of many steps. A storage whose child builders are costly can run it on a copy.
    fn edit_in_bulk(
        &mut self,
        _: Internal,
        edit: &mut dyn FnMut(&mut dyn Builder) -> Result<()>,
    ) -> Result<()> {
        edit(self.as_builder())
    }
}

/// A part of a field.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    /// The field itself.
    Whole,
    /// An element of a list.
    At(usize),
    /// A new last element of a list.
    End,
    /// The value under a key of a map.
    Key(ValueRef<'a>),
}

/// One field's storage.
pub trait Slot {
    /// Stores a value. A whole list comes as [`Input::List`] and a whole map as [`Input::Entries`].
    /// It fails, changing nothing, only if the storage cannot hold a message's contents.
    fn set(&mut self, field: &FieldDescriptor, place: Place<'_>, value: Input<'_>) -> Result<()>;

    /// Unsets the field, or removes an element or an entry and keeps the order of the rest.
    fn remove(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<()>;

    /// The message at `place`, made empty if there is none.
    fn child(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<&mut dyn Builder>;

    /// Merges in a list or a map faster than one value at a time, or gives `false` and changes nothing.
    fn extend(&mut self, _list: ListRef<'_>) -> bool {
        false
    }

    /// Makes every clone of a shared field a copy, so that its values stay at their addresses.
    fn pin(&mut self) {}
}

/// A repeated field's elements.
pub trait List: Send + Sync {
    /// The number of elements.
    fn count(&self) -> usize;
    /// The element at an index that is in range.
    fn element<'a>(&'a self, field: &'a FieldDescriptor, index: usize) -> ValueRef<'a>;
    /// That element, if it is a generated message. This is cheaper to return than a `ValueRef`.
    fn generated(&self, _index: usize) -> Option<&dyn Storage> {
        None
    }
    /// Whether no element lacks a required field, if that can be told without reading them all.
    fn is_initialized(&self, _field: &FieldDescriptor) -> Option<bool> {
        None
    }
}

/// A map field's entries, in order.
pub trait Entries: Send + Sync {
    /// The number of entries.
    fn count(&self) -> usize;
    /// The key at an index that is in range, given the entry type's key field.
    fn key<'a>(&'a self, key_field: &'a FieldDescriptor, index: usize) -> ValueRef<'a>;
    /// The value at an index that is in range, given the entry type's value field.
    fn value<'a>(&'a self, value_field: &'a FieldDescriptor, index: usize) -> ValueRef<'a>;
    /// The key and the value at an index that is in range, in one call.
    fn pair<'a>(
        &'a self,
        key_field: &'a FieldDescriptor,
        value_field: &'a FieldDescriptor,
        index: usize,
    ) -> (ValueRef<'a>, ValueRef<'a>) {
        (self.key(key_field, index), self.value(value_field, index))
    }
    /// Adds to an empty `batch` the keys and values at these indexes, which are in range and fit.
    fn read_pairs<'a>(
        &'a self,
        (key_field, value_field): (&'a FieldDescriptor, &'a FieldDescriptor),
        indexes: Range<usize>,
        batch: &mut Pairs<'a>,
    ) {
        batch.extend(indexes.map(|index| self.pair(key_field, value_field, index)));
    }
    /// [`Storage::read_fields`] for the entry at an index that is in range.
    fn read_entry<'a>(
        &'a self,
        by_rank: &'a [FieldDescriptor],
        index: usize,
        batch: &mut Batch<'a>,
    ) -> usize {
        let [key, value] = by_rank else { unchecked_call() };
        batch.clear();
        batch.push((key, self.key(key, index)));
        batch.push((value, self.value(value, index)));
        END
    }
    /// The value under a key, given the entry type's value field.
    fn value_under<'a>(
        &'a self,
        value_field: &'a FieldDescriptor,
        key: ValueRef<'_>,
    ) -> Option<ValueRef<'a>>;
    /// [`List::is_initialized`] for the values, given the entry type's value field.
    fn is_initialized(&self, _value_field: &FieldDescriptor) -> Option<bool> {
        None
    }
}

/// Remembers that a shared message, list or map has all its required fields, so that each `build`
/// need not check it again.
#[derive(Default)]
pub struct Initialized(AtomicBool);

impl Initialized {
    pub(crate) fn or_check(&self, check: impl FnOnce() -> bool) -> bool {
        let is_known = self.0.load(Ordering::Relaxed);
        if !is_known && check() {
            self.0.store(true, Ordering::Relaxed);
            return true;
        }
        is_known
    }

    #[inline]
    pub(crate) fn forget(&mut self) {
        *self.0.get_mut() = false;
    }
}

impl Clone for Initialized {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
}

/// `rank`, if there is a field that has it.
#[inline]
pub fn rank_or_end(by_rank: &[FieldDescriptor], rank: usize) -> usize {
    if rank < by_rank.len() { rank } else { END }
}

/// For a call that the checks of arguments rule out.
#[cold]
#[track_caller]
pub fn unchecked_call() -> ! {
    unreachable!("a call reached the storage without being checked")
}

impl Descriptor {
    /// The default instance, if the type is generated.
    #[inline]
    pub(crate) fn prototype(&self) -> Option<&'static dyn Prototype> {
        self.cache().get().copied()
    }
}

cached!(Prototype: &'static dyn Prototype);
