//! The records of an arena.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::unchecked_call;
use crate::message::value::{NumberKind, ValueRef};

/// A run of items in one of the arena's vectors. The input is under 2 GiB, so 32 bits are enough.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Span {
    /// As a message's length, says that `start` is an index among the irregular messages.
    pub(crate) const IRREGULAR: u32 = u32::MAX;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(start: usize, len: usize) -> Self {
        Self { start: start as u32, len: len as u32 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self { start: bits as u32, len: (bits >> 32) as u32 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bits(self) -> u64 {
        u64::from(self.start) | u64::from(self.len) << 32
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    /// The items at these indexes, which are in range.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn part(self, indexes: Range<usize>) -> Self {
        Self::new(self.start as usize + indexes.start, indexes.len())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// One value: a number's bits, or a span of the input, of the numbers or of the records.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    pub(crate) head: Head,
    pub(crate) span: Span,
}

/// What a record holds. The order counts: numbers, other singular values, lists of numbers, elements.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
#[repr(u8)]
pub(crate) enum Op {
    Int32,
    Uint32,
    Int64,
    Sint32,
    Sint64,
    Bool,
    ClosedEnum,
    Fixed32,
    Fixed64,
    String,
    Bytes,
    Message,
    /// A whole list of numbers.
    Numbers,
    ClosedEnums,
    /// One element. The others of its field are the records next to it.
    StringElement,
    BytesElement,
    MessageElement,
    MapEntry,
    /// All of a message's unknown fields.
    Unknown,
}

/// The part of a record that its field decides.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub(crate) struct Head {
    pub(crate) op: Op,
    /// `None` for an enum, as for anything else that is not a number.
    pub(crate) kind: Option<NumberKind>,
    pub(crate) rank: u16,
}

impl Head {
    /// Ranks after every field.
    pub(crate) const UNKNOWN: Self = Self { op: Op::Unknown, kind: None, rank: u16::MAX };
}

/// What is left of a message's records from the field at `rank` on, if that is set.
#[inline]
pub(crate) fn from_rank(records: &[Record], rank: usize) -> Option<&[Record]> {
    let is_before = |record: &Record| usize::from(record.head.rank) < rank;
    // A short scan is predicted well, and each step of a search waits for the one before.
    let rest = match records.len() {
        ..=16 => &records[records.iter().position(|it| !is_before(it))?..],
        _ => &records[records.partition_point(is_before)..],
    };
    (usize::from(rest.first()?.head.rank) == rank).then_some(rest)
}

/// How many records at the front are of the same field as the first.
#[inline]
pub(crate) fn run_len(records: &[Record]) -> usize {
    /// Most runs are short. A long one is searched, so that finding a list costs little in any case.
    const SCANNED: usize = 8;
    let rank = records[0].head.rank;
    let is_same = |record: &Record| record.head.rank == rank;
    match records.iter().take(SCANNED).position(|record| !is_same(record)) {
        Some(len) => len,
        None if records.len() <= SCANNED => records.len(),
        None => records.partition_point(is_same),
    }
}

/// A key as it is compared and hashed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum KeyRef<'a> {
    Bits(u64),
    Text(&'a [u8]),
}

/// A map's keys are all of one variant, so that is left out.
impl Hash for KeyRef<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Bits(bits) => state.write_u64(bits),
            Self::Text(text) => state.write(text),
        }
    }
}

impl<'a> KeyRef<'a> {
    pub(crate) fn new(key: ValueRef<'a>) -> Self {
        match key {
            ValueRef::String(text) => Self::Text(text.as_bytes()),
            number => Self::Bits(number.bits().unwrap_or_else(|| unchecked_call())),
        }
    }
}
