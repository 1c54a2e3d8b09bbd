//! Equality, hashing, merging and cloning on the Rust types of a generated message, without descriptors.
//!
//! No trait object has the first three, so they are compiled only for the types on which a program uses
//! them. A message with unknown fields, extensions or raw strings takes the general code.

use std::hash::Hasher;

use bytes::Bytes;
use protobuf::{EnumOrUnknown, MessageField};

use super::accessor_table::{builder_of, message_ref};
use super::element::{Element, enum_numbers};
use super::map::Map;
use super::map_field::MapKey;
use super::shared::{Emptiable, Shared};
use super::struct_field::StructField;
use super::{GeneratedMessage, ProtocolMessageEnum, clone};
use crate::message::algorithm::equal::comparable_bits;
use crate::message::algorithm::hash::ValueHasher;
use crate::message::algorithm::merge;
use crate::message::value::ValueRef;
use crate::stack;
use crate::wire::scalar::Number;

/// A small struct's frames are small, so the stack is looked at only once in this many levels.
pub(super) const CHECKED_EVERY: u32 = 8;

/// The most bytes of a small struct.
const SMALL_STRUCT: usize = 1024;

/// A struct's field, or one value in it.
pub trait WholeValue: Clone {
    /// Whether the two are equal. They lie inside `depth` messages.
    fn is_same(&self, other: &Self, depth: u32) -> bool;

    /// Gives `hasher` what the general code would.
    fn hash_into(&self, hasher: &mut ValueHasher);

    /// Merges in a value that is set.
    #[inline]
    fn merge_in(&mut self, other: &Self, _depth: u32) {
        self.clone_from(other);
    }

    /// A copy of a value that lies inside `depth` messages.
    #[inline]
    fn clone_at(&self, _depth: u32) -> Self {
        self.clone()
    }

    /// Whether this is a oneof that holds a member of another rank.
    #[inline]
    fn is_other_member(&self, _rank: usize) -> bool {
        false
    }

    /// [`is_same`](Self::is_same) for two lists of one length.
    #[inline]
    fn are_same(ours: &[Self], theirs: &[Self], depth: u32) -> bool {
        ours.iter().zip(theirs).all(|(one, other)| one.is_same(other, depth))
    }

    /// [`hash_into`](Self::hash_into) for the elements of a list.
    #[inline]
    fn hash_all(list: &[Self], hasher: &mut ValueHasher) {
        list.iter().for_each(|it| it.hash_into(hasher));
    }

    /// Appends copies of the elements of `theirs`.
    #[inline]
    fn append(ours: &mut Vec<Self>, theirs: &[Self], _depth: u32) {
        ours.extend_from_slice(theirs);
    }
}

macro_rules! numbers {
    ($($type:ty: $variant:ident, |$list:ident, $hasher:ident| $hash_all:expr;)*) => {$(
        impl WholeValue for $type {
            #[inline]
            fn is_same(&self, other: &Self, _: u32) -> bool {
                self.bits() == other.bits()
                    || comparable_bits(ValueRef::$variant(*self))
                        == comparable_bits(ValueRef::$variant(*other))
            }

            #[inline]
            fn hash_into(&self, hasher: &mut ValueHasher) {
                hasher.word(comparable_bits(ValueRef::$variant(*self)).unwrap_or_default());
            }

            #[inline]
            fn are_same(ours: &[Self], theirs: &[Self], _: u32) -> bool {
                bytemuck::cast_slice::<_, u8>(ours) == bytemuck::cast_slice::<_, u8>(theirs)
                    || ours.iter().zip(theirs).all(|(one, other)| one.is_same(other, 0))
            }

            #[inline]
            fn hash_all($list: &[Self], $hasher: &mut ValueHasher) {
                $hash_all
            }
        }
    )*};
}

numbers! {
    bool: Bool, |list, hasher| list.iter().for_each(|it| it.hash_into(hasher));
    i32: I32, |list, hasher| hasher.numbers(list);
    u32: U32, |list, hasher| hasher.numbers(list);
    i64: I64, |list, hasher| hasher.numbers(list);
    u64: U64, |list, hasher| hasher.numbers(list);
    f32: F32, |list, hasher| hasher.floats(list, f32::NAN);
    f64: F64, |list, hasher| hasher.floats(list, f64::NAN);
}

impl<E: ProtocolMessageEnum> WholeValue for EnumOrUnknown<E> {
    #[inline]
    fn is_same(&self, other: &Self, _: u32) -> bool {
        self.value() == other.value()
    }

    #[inline]
    fn hash_into(&self, hasher: &mut ValueHasher) {
        self.value().hash_into(hasher);
    }

    #[inline]
    fn are_same(ours: &[Self], theirs: &[Self], _: u32) -> bool {
        enum_numbers(ours) == enum_numbers(theirs)
    }

    #[inline]
    fn hash_all(list: &[Self], hasher: &mut ValueHasher) {
        hasher.numbers(enum_numbers(list));
    }
}

macro_rules! bytes {
    ($($type:ty),*) => {$(
        impl WholeValue for $type {
            #[inline]
            fn is_same(&self, other: &Self, _: u32) -> bool {
                // Most strings of a wide message are unset, and need no call.
                self.len() == other.len() && (self.is_empty() || self == other)
            }

            #[inline]
            fn hash_into(&self, hasher: &mut ValueHasher) {
                hasher.bytes(self.as_ref());
            }

            #[inline]
            fn clone_at(&self, _: u32) -> Self {
                if self.is_empty() { Self::new() } else { self.clone() }
            }
        }
    )*};
}

bytes!(String, Vec<u8>, Bytes);

/// Whether work on a message that lies inside `depth` others needs a new stack segment.
#[inline]
pub(super) fn lacks_stack<M: GeneratedMessage>(depth: u32) -> bool {
    let is_due = M::WIDTH > 0
        || size_of::<M>() > SMALL_STRUCT
        || cfg!(debug_assertions)
        || (depth > CHECKED_EVERY && depth.is_multiple_of(CHECKED_EVERY));
    is_due && !stack::has_space(M::WIDTH)
}

/// Runs code for a message that lies inside `depth` others.
#[cfg_attr(not(debug_assertions), inline(always))]
fn descend<M: GeneratedMessage, R>(depth: u32, code: impl FnOnce() -> R) -> R {
    if lacks_stack::<M>(depth) { on_new_stack(M::WIDTH, code) } else { code() }
}

#[cold]
#[inline(never)]
fn on_new_stack<R>(width: usize, code: impl FnOnce() -> R) -> R {
    stack::descend_wide(width, code)
}

#[inline]
fn are_plain<M: GeneratedMessage>(one: &M, other: &M) -> bool {
    one.special_part().is_empty() && other.special_part().is_empty()
}

impl<M: GeneratedMessage> WholeValue for M {
    #[inline]
    fn is_same(&self, other: &Self, depth: u32) -> bool {
        match are_plain(self, other) {
            true => descend::<M, _>(depth, || self.has_same_fields(other, depth + 1)),
            false => message_ref(self) == message_ref(other),
        }
    }

    #[inline]
    fn hash_into(&self, hasher: &mut ValueHasher) {
        if !self.special_part().is_empty() {
            return stack::descend(|| hasher.message(&message_ref(self)));
        }
        hasher.depth += 1;
        descend::<M, _>(hasher.depth, || self.hash_fields(hasher));
        hasher.depth -= 1;
        hasher.end_message();
    }

    #[inline]
    fn merge_in(&mut self, other: &Self, depth: u32) {
        descend::<M, _>(depth, || match are_plain(self, other) {
            true => self.merge_fields(other, depth + 1),
            false => merge::merge(builder_of(self), message_ref(other))
                .expect("a message can hold any other of its type"),
        });
    }

    #[inline]
    fn append(ours: &mut Vec<Self>, theirs: &[Self], depth: u32) {
        clone::append(ours, theirs, depth);
    }
}

impl<T: WholeValue + Element> WholeValue for Option<T> {
    #[inline]
    fn is_same(&self, other: &Self, depth: u32) -> bool {
        match (self, other) {
            (Some(ours), Some(theirs)) => ours.is_same(theirs, depth),
            _ => self.is_none() && other.is_none(),
        }
    }

    #[inline]
    fn hash_into(&self, hasher: &mut ValueHasher) {
        self.iter().for_each(|it| it.hash_into(hasher));
    }

    #[inline]
    fn merge_in(&mut self, other: &Self, depth: u32) {
        match (&mut *self, other) {
            (Some(ours), Some(theirs)) => ours.merge_in(theirs, depth),
            _ => *self = other.clone(),
        }
    }

    #[inline]
    fn is_other_member(&self, rank: usize) -> bool {
        self.as_ref().is_some_and(|it| !it.is_of(rank))
    }
}

impl<M: GeneratedMessage> WholeValue for MessageField<M> {
    #[inline]
    fn is_same(&self, other: &Self, depth: u32) -> bool {
        match (self.as_ref(), other.as_ref()) {
            (Some(ours), Some(theirs)) => ours.is_same(theirs, depth),
            _ => self.is_none() && other.is_none(),
        }
    }

    #[inline]
    fn hash_into(&self, hasher: &mut ValueHasher) {
        self.as_ref().into_iter().for_each(|it| it.hash_into(hasher));
    }

    #[inline]
    fn merge_in(&mut self, other: &Self, depth: u32) {
        match (self.as_mut(), other.as_ref()) {
            (Some(ours), Some(theirs)) => ours.merge_in(theirs, depth),
            (Some(_), None) => {}
            (None, _) => *self = other.clone_at(depth),
        }
    }

    #[inline]
    fn clone_at(&self, depth: u32) -> Self {
        Self(self.as_ref().map(|it| clone::boxed(it, depth)))
    }
}

impl<T: WholeValue + Element> WholeValue for Vec<T> {
    #[inline]
    fn is_same(&self, other: &Self, depth: u32) -> bool {
        self.len() == other.len() && (self.is_empty() || T::are_same(self, other, depth))
    }

    #[inline]
    fn hash_into(&self, hasher: &mut ValueHasher) {
        hasher.word(self.len() as u64);
        T::hash_all(self, hasher);
    }

    #[inline]
    fn merge_in(&mut self, other: &Self, depth: u32) {
        T::append(self, other, depth);
    }

    #[inline]
    fn clone_at(&self, depth: u32) -> Self {
        if self.is_empty() { Self::new() } else { clone::list(self, depth) }
    }
}

impl<K: WholeValue + MapKey, V: WholeValue + 'static> WholeValue for Map<K, V> {
    #[inline]
    fn is_same(&self, other: &Self, depth: u32) -> bool {
        // Equal maps mostly have one order, so a key is looked up only if it is not at the same place.
        let has = |((key, value), (beside, its_value)): ((&K, &V), (&K, &V))| {
            let theirs = if key == beside { Some(its_value) } else { other.get(key) };
            theirs.is_some_and(|it| value.is_same(it, depth))
        };
        self.len() == other.len() && (self.is_empty() || self.iter().zip(other).all(has))
    }

    fn hash_into(&self, hasher: &mut ValueHasher) {
        hasher.word(self.len() as u64);
        let mut sum = 0;
        for (key, value) in self {
            hasher.entry(&mut sum, |hasher| {
                key.hash_into(hasher);
                value.hash_into(hasher);
            });
        }
        hasher.word(sum);
    }

    fn merge_in(&mut self, other: &Self, _: u32) {
        if self.is_empty() {
            return self.clone_from(other);
        }
        for (key, value) in other {
            match self.get_mut(key) {
                Some(ours) => ours.clone_from(value),
                None => _ = self.insert(key.clone(), value.clone()),
            }
        }
    }
}

impl<T: WholeValue + Emptiable> WholeValue for Shared<T> {
    #[inline]
    fn is_same(&self, other: &Self, depth: u32) -> bool {
        Self::ptr_eq(self, other) || T::is_same(self, other, depth)
    }

    #[inline]
    fn hash_into(&self, hasher: &mut ValueHasher) {
        T::hash_into(self, hasher);
    }

    #[inline]
    fn merge_in(&mut self, other: &Self, depth: u32) {
        match self.is_empty_value() {
            true => self.clone_from(other),
            false => T::merge_in(self, other, depth),
        }
    }

    #[inline]
    fn is_other_member(&self, rank: usize) -> bool {
        T::is_other_member(self, rank)
    }
}

/// Whether two messages differ in the field with this rank. A oneof counts at its member's.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn differs<T: WholeValue>(ours: &T, theirs: &T, rank: usize, depth: u32) -> bool {
    !ours.is_other_member(rank) && !ours.is_same(theirs, depth)
}

/// Hashes the field with this rank, if it is set.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn hash_field<T: WholeValue + StructField>(field: &T, rank: usize, hasher: &mut ValueHasher) {
    if field.is_set(rank) {
        hasher.word(rank as u64);
        field.hash_into(hasher);
    }
}

/// Merges in the field with this rank, if it is set.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn merge_field<T: WholeValue + StructField>(ours: &mut T, theirs: &T, rank: usize, depth: u32) {
    if theirs.is_set(rank) {
        ours.merge_in(theirs, depth);
    }
}

/// `Hash::hash`.
#[inline]
pub fn hash(message: &impl GeneratedMessage, state: &mut impl Hasher) {
    ValueHasher::feed(state, |hasher| message.hash_into(hasher));
}
