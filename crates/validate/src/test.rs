//! The native form of each standard rule. A value that passes allocates nothing.

use std::cell::{LazyCell, RefCell};
use std::hash::{BuildHasher, RandomState};
use std::ops::{Bound, RangeBounds, RangeInclusive};

use memchr::memmem::Finder;
use protomirror::prelude::*;
use protomirror::reflect::{ListRef, MessageRef, ValueRef};
use protomirror::well_known::Timestamp;
use regex::Regex;

/// The time of one validation. The clock is read only if a rule asks for it.
pub(crate) type Now = LazyCell<Timestamp>;

pub(crate) enum Test {
    /// An integer, a bool, an enum value or a time lies in the range, or with `false` outside it.
    Integer(RangeInclusive<i128>, bool),
    /// The same for a float. A NaN passes neither way.
    Float((Bound<f64>, Bound<f64>), bool),
    /// The value is among these, which are sorted, or with `false` is not.
    IntegerIn(Box<[i128]>, bool),
    FloatIn(Box<[f64]>, bool),
    /// The same for a string, bytes, or the type URL of an `Any`.
    BytesIn(Box<[Box<[u8]>]>, bool),
    Finite,
    /// A time lies within so many nanoseconds of now.
    FromNow(RangeInclusive<i128>),
    DefinedOnly,
    /// The number of a string's characters.
    Characters(RangeInclusive<u64>),
    /// The number of bytes, elements or entries.
    Size(RangeInclusive<u64>),
    Prefix(Box<[u8]>),
    Suffix(Box<[u8]>),
    Contains(Box<Finder<'static>>, bool),
    Pattern(Regex),
    /// A string that is not empty has a format. Another rule speaks of an empty one.
    Format(fn(&str) -> bool),
    /// The number of bytes is one of these.
    SizeIn(&'static [u64]),
    Unique,
    /// A field mask has exactly these paths.
    Paths(Box<[String]>),
    /// Each of a field mask's paths is at or below one of these, or with `false` none is.
    PathsIn(Box<[String]>, bool),
}

impl Test {
    /// Whether `value` passes, or `None` if a pattern meets bytes that are not UTF-8.
    #[inline]
    pub(crate) fn passes(&self, value: &ValueRef<'_>, now: &Now) -> Option<bool> {
        // The commonest tests cost less than the call and the jump that the others take.
        match self {
            Self::Integer(range, is_inside) => Some(range.contains(&integer(*value)) == *is_inside),
            Self::Float(range, is_inside) => {
                Some(!float(*value).is_nan() && range.contains(&float(*value)) == *is_inside)
            }
            _ => self.passes_other(value, now),
        }
    }

    fn passes_other(&self, &value: &ValueRef<'_>, now: &Now) -> Option<bool> {
        Some(match self {
            Self::Integer(..) | Self::Float(..) => return self.passes(&value, now),
            Self::IntegerIn(all, is_in) => all.binary_search(&integer(value)).is_ok() == *is_in,
            Self::FloatIn(all, is_in) => all.contains(&float(value)) == *is_in,
            Self::BytesIn(all, is_in) => {
                all.binary_search_by(|it| (**it).cmp(bytes(value))).is_ok() == *is_in
            }
            Self::Finite => float(value).is_finite(),
            Self::FromNow(range) => {
                range.contains(&(integer(value) - nanoseconds(now.as_message_ref())))
            }
            Self::DefinedOnly => {
                matches!(value, ValueRef::Enum(of, it) if of.find_value_by_number(it).is_some())
            }
            Self::Characters(range) => {
                // A character has one to four bytes, which most often settles it without a count.
                let len = size(value);
                (range.contains(&len) && range.contains(&len.div_ceil(4)))
                    || range.contains(&(value.as_str().map_or(0, |it| it.chars().count()) as u64))
            }
            Self::Size(range) => range.contains(&size(value)),
            Self::SizeIn(sizes) => sizes.contains(&size(value)),
            Self::Prefix(prefix) => bytes(value).starts_with(prefix),
            Self::Suffix(suffix) => bytes(value).ends_with(suffix),
            Self::Contains(part, is_wanted) => part.find(bytes(value)).is_some() == *is_wanted,
            Self::Pattern(pattern) => {
                pattern.is_match(value.as_str().or_else(|| str::from_utf8(bytes(value)).ok())?)
            }
            Self::Format(has_format) => {
                value.as_str().is_none_or(|it| it.is_empty() || has_format(it))
            }
            Self::Unique => value.as_list().is_none_or(is_unique),
            Self::Paths(wanted) => paths(value).eq(wanted),
            Self::PathsIn(all, is_in) => paths(value).all(|path| {
                let is_below = |it: &String| {
                    path.strip_prefix(it).is_some_and(|it| it.is_empty() || it.starts_with('.'))
                };
                all.iter().any(is_below) == *is_in
            }),
        })
    }
}

/// The field of a well-known type at this place in its declaration.
pub(crate) fn part(message: MessageRef<'_>, index: usize) -> Option<ValueRef<'_>> {
    message.get_field(message.get_descriptor_for_type().get_fields().get(index)?).ok()
}

/// An integer, a bool or an enum value, or the nanoseconds of a time.
#[inline]
pub(crate) fn integer(value: ValueRef<'_>) -> i128 {
    match value {
        ValueRef::Bool(it) => it.into(),
        ValueRef::I32(it) | ValueRef::Enum(_, it) => it.into(),
        ValueRef::I64(it) => it.into(),
        ValueRef::U32(it) => it.into(),
        ValueRef::U64(it) => it.into(),
        ValueRef::Message(time) => nanoseconds(time),
        _ => 0,
    }
}

fn nanoseconds(time: MessageRef<'_>) -> i128 {
    let (seconds, nanos) =
        (part(time, 0).and_then(ValueRef::as_i64), part(time, 1).and_then(ValueRef::as_i32));
    i128::from(seconds.unwrap_or(0)) * 1_000_000_000 + i128::from(nanos.unwrap_or(0))
}

#[inline]
pub(crate) fn float(value: ValueRef<'_>) -> f64 {
    value.as_f32().map(f64::from).or(value.as_f64()).unwrap_or(0.0)
}

/// The bytes of a string or of bytes, or those of an `Any`'s type URL.
#[inline]
pub(crate) fn bytes(value: ValueRef<'_>) -> &[u8] {
    match value {
        ValueRef::String(it) => it.as_bytes(),
        ValueRef::Bytes(it) => it,
        ValueRef::Message(any) => part(any, 0).and_then(ValueRef::as_str).unwrap_or("").as_bytes(),
        _ => &[],
    }
}

#[inline]
fn size(value: ValueRef<'_>) -> u64 {
    value.as_list().map_or_else(|| bytes(value).len(), ListRef::len) as u64
}

/// The paths of a field mask.
pub(crate) fn paths(mask: ValueRef<'_>) -> impl Iterator<Item = &str> {
    let list = mask.as_message().and_then(|it| part(it, 0)?.as_list());
    list.into_iter().flatten().filter_map(ValueRef::as_str)
}

/// Whether no two elements are equal, as CEL compares them: a NaN equals nothing, and the zeros are one.
fn is_unique(list: ListRef<'_>) -> bool {
    /// Up to this length, comparing each pair is faster than sorting.
    const SHORT: usize = 12;
    thread_local! {
        /// The hash and the index of each element. It is kept so that no later list needs an allocation.
        static SORTED: (RandomState, RefCell<Vec<(u64, usize)>>) = Default::default();
    }
    fn key(mut value: ValueRef<'_>) -> Option<(i128, &[u8])> {
        // The only messages here are wrappers and times.
        value = value
            .as_message()
            .filter(|it| it.get_descriptor_for_type().get_fields().len() == 1)
            .and_then(|it| part(it, 0))
            .unwrap_or(value);
        match value {
            ValueRef::F32(_) | ValueRef::F64(_) => {
                (!float(value).is_nan()).then(|| ((float(value) + 0.0).to_bits().into(), &[][..]))
            }
            ValueRef::String(_) | ValueRef::Bytes(_) => Some((0, bytes(value))),
            _ => Some((integer(value), &[])),
        }
    }
    if list.len() <= SHORT {
        let mut keys = [None; SHORT];
        return list.iter().enumerate().all(|(index, element)| {
            keys[index] = key(element);
            keys[index].is_none() || !keys[..index].contains(&keys[index])
        });
    }
    SORTED.with(|(hasher, sorted)| {
        let mut sorted = sorted.borrow_mut();
        sorted.clear();
        sorted.extend(
            list.iter()
                .enumerate()
                .filter_map(|(index, it)| Some((hasher.hash_one(key(it)?), index))),
        );
        sorted.sort_unstable();
        let key_at = |it: &(u64, usize)| list.get(it.1).and_then(key);
        let mut runs = sorted.chunk_by(|a, b| a.0 == b.0);
        runs.all(|run| {
            (1..run.len()).all(|at| run[..at].iter().all(|it| key_at(it) != key_at(&run[at])))
        })
    })
}
