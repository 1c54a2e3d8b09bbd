//! Hashing, which gives equal messages one hash whatever their storage.
//!
//! A message is many short values, and a call of the caller's hasher for each would take most of the
//! time. So they go to a fast hasher, and only its result to the caller's. It is seeded at random once
//! a run, so input cannot choose messages that collide.

use std::hash::{DefaultHasher, Hash, Hasher};

use bytemuck::Pod;

use super::equal::comparable_bits;
use crate::descriptor::FieldType;
use crate::hash::{FastHasher, hasher_of_run};
use crate::message::value::{ListRef, MessageRef, ValueRef};
use crate::stack;
use crate::wire::scalar::{Encoding, Number};

/// Takes the values of one message.
pub struct ValueHasher<H = FastHasher> {
    state: H,
    /// The state with which each entry of a map starts.
    start: H,
    pub(crate) depth: u32,
}

impl ValueHasher {
    /// Adds to `outer` the hash of what `write` writes.
    #[inline]
    pub(crate) fn feed(outer: &mut impl Hasher, write: impl FnOnce(&mut ValueHasher)) {
        outer.write_u64(Self::hash_with(hasher_of_run(), write));
    }
}

/// A hash that is the same in every run.
pub(crate) fn fixed_hash(message: MessageRef<'_>) -> u64 {
    ValueHasher::hash_with(DefaultHasher::new(), |it| it.message(&message))
}

impl<H: Hasher + Clone> ValueHasher<H> {
    #[inline]
    fn hash_with(start: H, write: impl FnOnce(&mut Self)) -> u64 {
        let mut hasher = Self { state: start.clone(), start, depth: 0 };
        write(&mut hasher);
        hasher.state.finish()
    }

    #[inline]
    pub(crate) fn word(&mut self, word: u64) {
        self.state.write_u64(word);
    }

    #[inline]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.state.write(bytes);
    }

    #[inline]
    pub(crate) fn end_message(&mut self) {
        self.word(u64::MAX);
    }

    /// Takes a whole list of numbers that are not bools.
    pub(crate) fn numbers<T: Pod>(&mut self, numbers: &[T]) {
        self.bytes(bytemuck::cast_slice(numbers));
    }

    /// Like [`numbers`](Self::numbers), with every NaN made `nan`.
    pub(crate) fn floats<T: Pod + PartialOrd>(&mut self, numbers: &[T], nan: T) {
        let is_nan = |it: &T| it.partial_cmp(it).is_none();
        match numbers.iter().fold(false, |found, it| found | is_nan(it)) {
            true => self.numbers(&Vec::from_iter(
                numbers.iter().map(|it| *if is_nan(it) { &nan } else { it }),
            )),
            false => self.numbers(numbers),
        }
    }

    /// Adds to `sum` the hash of one entry of a map, whose order does not count.
    #[inline]
    pub(crate) fn entry(&mut self, sum: &mut u64, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.state, self.start.clone());
        write(self);
        *sum = sum.wrapping_add(std::mem::replace(&mut self.state, outer).finish());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, value: &ValueRef<'_>) {
        match value {
            ValueRef::String(text) => self.bytes(text.as_bytes()),
            ValueRef::Bytes(bytes) => self.bytes(bytes),
            ValueRef::Message(message) => self.message(message),
            ValueRef::List(list) => self.list(list),
            number => self.word(comparable_bits(*number).unwrap_or_default()),
        }
    }

    pub(crate) fn message(&mut self, message: &MessageRef<'_>) {
        self.depth += 1;
        stack::descend_at(self.depth, || {
            let Ok(()) = message.try_each_field::<std::convert::Infallible>(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |(field, value)| {
                    self.word(match field.is_extension() {
                        true => u64::from(field.get_number()) << 32,
                        false => field.rank() as u64,
                    });
                    self.value(value);
                    Ok(())
                },
            );
        });
        self.depth -= 1;
        if !message.get_unknown_bytes().is_empty() {
            message.get_unknown_fields().hash(&mut self.state);
        }
        self.end_message();
    }

    fn list(&mut self, list: &ListRef<'_>) {
        self.word(list.len() as u64);
        let field_type = list.field.get_type();
        match (list.as_map(), Encoding::of(field_type).map(Encoding::is_wide)) {
            _ if list.is_empty() => {}
            (Some(map), _) => {
                let mut sum = 0;
                map.iter().for_each(|(key, value)| {
                    self.entry(&mut sum, |it| [key, value].iter().for_each(|part| it.value(part)));
                });
                self.word(sum);
            }
            _ if field_type == FieldType::Float => self.floats(&numbers_of(list), f32::NAN),
            _ if field_type == FieldType::Double => self.floats(&numbers_of(list), f64::NAN),
            (_, Some(true)) => self.numbers::<u64>(&numbers_of(list)),
            (_, Some(false)) if field_type != FieldType::Bool => {
                self.numbers::<u32>(&numbers_of(list));
            }
            _ => list.iter().for_each(|element| self.value(&element)),
        }
    }
}

fn numbers_of<'a, T: Pod + Number>(list: &ListRef<'a>) -> std::borrow::Cow<'a, [T]> {
    let copy = || list.iter().filter_map(ValueRef::bits).map(T::from_bits).collect();
    list.as_slice_of().map_or_else(copy, Into::into)
}

impl Hash for ValueRef<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::String(text) => text.hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::Message(message) => message.hash(state),
            Self::List(list) => list.hash(state),
            number => comparable_bits(*number).hash(state),
        }
    }
}

impl Hash for ListRef<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ValueHasher::feed(state, |it| it.list(self));
    }
}

impl Hash for MessageRef<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ValueHasher::feed(state, |it| it.message(self));
    }
}
