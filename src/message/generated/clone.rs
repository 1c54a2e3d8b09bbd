//! Clones a generated message.
//!
//! Nearly every message has empty `special_fields` and stack to spare. That is tested once for a box or
//! a whole list, and the declared fields are then copied straight to their place.

use super::GeneratedMessage;
use super::accessor_table::{builder_of, message_ref};
use super::whole_value::{CHECKED_EVERY, WholeValue, lacks_stack};
use crate::message::algorithm::{raw_strings, store};
use crate::message::storage::{Place, unchecked_call};
use crate::message::value::{Builder, Input, MessageRef};
use crate::stack;

/// The depth that stands for one that is not known. The stack is looked at there.
const UNKNOWN_DEPTH: u32 = 2 * CHECKED_EVERY;

/// Clones a struct's field. The bounds are the proof that the struct is `Send` and `Sync`.
#[inline]
pub fn clone_field<T: WholeValue + Send + Sync>(field: &T, depth: u32) -> T {
    field.clone_at(depth)
}

/// A copy's `special_fields`, with the bounds of [`clone_field`].
#[inline]
pub fn empty_field<T: Default + Send + Sync>() -> T {
    T::default()
}

/// `Clone::clone`, which a map or a oneof calls at any depth.
#[inline]
pub fn clone<M: GeneratedMessage>(source: &M) -> M {
    match is_plain(std::slice::from_ref(source), UNKNOWN_DEPTH) {
        true => source.clone_fields(UNKNOWN_DEPTH + 1),
        false => clone_with_care(source),
    }
}

#[inline(never)]
pub(super) fn boxed<M: GeneratedMessage>(source: &M, depth: u32) -> Box<M> {
    let place = Box::new_uninit();
    match is_plain(std::slice::from_ref(source), depth) {
        true => Box::write(place, source.clone_fields(depth + 1)),
        false => Box::write(place, clone_with_care(source)),
    }
}

#[inline(never)]
pub(super) fn list<T: WholeValue>(source: &[T], depth: u32) -> Vec<T> {
    let mut copy = Vec::with_capacity(source.len());
    T::append(&mut copy, source, depth);
    copy
}

#[inline]
pub(super) fn append<M: GeneratedMessage>(list: &mut Vec<M>, sources: &[M], depth: u32) {
    match is_plain(sources, depth) {
        true => list.extend(sources.iter().map(|it| it.clone_fields(depth + 1))),
        false => list.extend_from_slice(sources),
    }
}

/// Whether copying the declared fields, on this stack, is all that these messages need.
#[inline]
fn is_plain<M: GeneratedMessage>(messages: &[M], depth: u32) -> bool {
    (M::IS_LEAF || !lacks_stack::<M>(depth))
        && messages.iter().all(|it| it.special_part().is_empty())
}

#[cold]
#[inline(never)]
fn clone_with_care<M: GeneratedMessage>(source: &M) -> M {
    let (mut copy, special) = stack::descend_wide(M::WIDTH, || {
        (source.clone_fields(UNKNOWN_DEPTH + 1), source.special_part().clone())
    });
    *copy.special_part_mut() = special;
    if message_ref(source).has_raw_strings() {
        store_raw_strings(builder_of(&mut copy), message_ref(source));
    }
    copy
}

/// The bytes of strings that are not UTF-8 belong to the source's, so the copy's are stored afresh.
fn store_raw_strings(copy: &mut dyn Builder, source: MessageRef<'_>) {
    raw_strings::forget_all(copy);
    for (field, index, raw) in source.raw_strings() {
        let place = if field.is_repeated() { Place::At(index) } else { Place::Whole };
        let stored = store::set(copy, field, place, Input::RawString(raw.to_vec()));
        stored.unwrap_or_else(|_| unchecked_call());
    }
}
