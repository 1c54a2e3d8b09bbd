//! A parsed tree of messages in a few flat vectors, and how it is read.
//!
//! A message is a span of records: one for each value that is set, by ascending field number. So its
//! cost follows what it holds, not how many fields its type declares.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::DynamicMessage;
use super::layout::{Head, Op};
use super::map::KeyRef;
use crate::descriptor::FieldDescriptor;
use crate::reflect::list::Items;
use crate::reflect::message_ref::Source;
use crate::reflect::{ListRef, MessageOrBuilder, MessageRef, ValueRef};

/// A run of items in one of the arena's vectors. The input is under 2 GiB, so 32 bits are enough.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Span {
    /// As a message's length, says that `start` is an index among the irregular messages.
    pub(super) const IRREGULAR: u32 = u32::MAX;

    #[inline(always)]
    pub(super) fn new(start: usize, len: usize) -> Self {
        Self { start: start as u32, len: len as u32 }
    }

    #[inline(always)]
    pub(super) fn from_bits(bits: u64) -> Self {
        Self { start: bits as u32, len: (bits >> 32) as u32 }
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u64 {
        u64::from(self.start) | u64::from(self.len) << 32
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// One value: a number's bits, or a span of the input, of the numbers or of the records.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) head: Head,
    pub(super) span: Span,
}

/// A map with no more entries than this is searched in order, and has no index.
pub(super) const UNINDEXED_ENTRIES: usize = 8;

#[derive(Default)]
pub(crate) struct Arena {
    pub(super) input: Bytes,
    pub(super) records: Vec<Record>,
    pub(super) narrow: Vec<u32>,
    pub(super) wide: Vec<u64>,
    pub(super) rare: Option<Box<Rare>>,
    pub(super) lacks_required: bool,
}

/// What many inputs have none of.
#[derive(Default)]
pub(super) struct Rare {
    pub(super) unknown: Vec<u8>,
    /// The messages that needed the reference parser.
    pub(super) irregular: Vec<DynamicMessage>,
    /// By a large map's first record, the positions of its entries.
    pub(super) indexes: foldhash::HashMap<u32, HashTable<u32>>,
    pub(super) hasher: RandomState,
}

impl Arena {
    /// Whether every message in the arena has its required fields.
    #[inline]
    pub(crate) fn is_initialized(&self) -> bool {
        !self.lacks_required
    }

    #[inline(always)]
    pub(super) fn rare(&self) -> &Rare {
        self.rare.as_deref().expect("a record refers to the rare part")
    }

    #[inline]
    pub(crate) fn unknown(&self, node: Span) -> &[u8] {
        match self.records[node.range()].last() {
            Some(last) if last.head.op == Op::Unknown => &self.rare().unknown[last.span.range()],
            _ => &[],
        }
    }

    /// The value of a message's field, if it is set.
    #[inline]
    pub(crate) fn get<'a>(
        self: &'a Arc<Self>,
        node: Span,
        field: &'a FieldDescriptor,
    ) -> Option<ValueRef<'a>> {
        let records = &self.records[node.range()];
        let before = records.partition_point(|record| usize::from(record.head.rank) < field.rank());
        let record = records.get(before).filter(|it| usize::from(it.head.rank) == field.rank())?;
        let mut rest = Span::new(node.start as usize + before, records.len() - before);
        Some(self.take_field(*record, &mut rest, field, |value| value))
    }

    /// Takes the first field from what is left of a message.
    #[inline]
    pub(crate) fn next_field<'a>(
        self: &'a Arc<Self>,
        rest: &mut Span,
        by_rank: &'a [FieldDescriptor],
    ) -> Option<(&'a FieldDescriptor, ValueRef<'a>)> {
        let (record, field) = self.first_field(*rest, by_rank)?;
        Some(self.take_field(record, rest, field, |value| (field, value)))
    }

    /// Hands `visit` each field that is left of a message.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fold_fields<'a, B>(
        self: &'a Arc<Self>,
        mut rest: Span,
        by_rank: &'a [FieldDescriptor],
        mut folded: B,
        mut visit: impl FnMut(B, (&'a FieldDescriptor, ValueRef<'a>)) -> B,
    ) -> B {
        while let Some((record, field)) = self.first_field(rest, by_rank) {
            folded =
                self.take_field(record, &mut rest, field, |value| visit(folded, (field, value)));
        }
        folded
    }

    #[inline(always)]
    fn first_field<'a>(
        &self,
        rest: Span,
        by_rank: &'a [FieldDescriptor],
    ) -> Option<(Record, &'a FieldDescriptor)> {
        let record = *self.records.get(rest.start as usize).filter(|_| rest.len > 0)?;
        Some((record, by_rank.get(usize::from(record.head.rank))?))
    }

    /// Takes from `rest` the field that begins with `record`, and hands `visit` its value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_field<'a, R>(
        self: &'a Arc<Self>,
        record: Record,
        rest: &mut Span,
        field: &'a FieldDescriptor,
        visit: impl FnOnce(ValueRef<'a>) -> R,
    ) -> R {
        let list = |items| ValueRef::List(ListRef { field, items });
        let all = *rest;
        *rest = Span { start: all.start + 1, len: all.len - 1 };
        match record.head.op {
            Op::Numbers | Op::ClosedEnums if record.head.encoding.is_wide() => {
                visit(list(Items::Wide(&self.wide[record.span.range()])))
            }
            Op::Numbers | Op::ClosedEnums => {
                visit(list(Items::Narrow(&self.narrow[record.span.range()])))
            }
            Op::StringElement | Op::BytesElement | Op::MessageElement | Op::MapEntry => {
                let len = run_len(&self.records[all.range()]) as u32;
                *rest = Span { start: all.start + len, len: all.len - len };
                visit(list(Items::Frozen(self, Span { start: all.start, len })))
            }
            _ => self.with_value(record, field, visit),
        }
    }

    #[inline]
    pub(crate) fn element<'a>(
        self: &'a Arc<Self>,
        run: Span,
        index: usize,
        field: &'a FieldDescriptor,
    ) -> ValueRef<'a> {
        self.with_element(run, index, field, |value| value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_element<'a, R>(
        self: &'a Arc<Self>,
        run: Span,
        index: usize,
        field: &'a FieldDescriptor,
        visit: impl FnOnce(ValueRef<'a>) -> R,
    ) -> R {
        self.with_value(self.records[run.start as usize + index], field, visit)
    }

    /// Hands `visit` a singular value or an element. [`ValueRef::with_bits`] says why it is not returned.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_value<'a, R>(
        self: &'a Arc<Self>,
        Record { head, span }: Record,
        field: &'a FieldDescriptor,
        visit: impl FnOnce(ValueRef<'a>) -> R,
    ) -> R {
        match head.op {
            Op::String | Op::StringElement => {
                // SAFETY: the parser makes a record with these ops only for bytes that it has checked
                // to be UTF-8, and `input` never changes. Checking again would double a walk's time.
                let text = unsafe { str::from_utf8_unchecked(&self.input[span.range()]) };
                visit(ValueRef::String(text))
            }
            Op::Bytes | Op::BytesElement => visit(ValueRef::Bytes(&self.input[span.range()])),
            Op::Message | Op::MessageElement if span.len == Span::IRREGULAR => {
                visit(ValueRef::Message(self.irregular(span)))
            }
            Op::Message | Op::MessageElement | Op::MapEntry => {
                let (descriptor, source) = (field.message_type(), Source::Frozen(self, span));
                visit(ValueRef::Message(MessageRef { descriptor, source }))
            }
            _ => ValueRef::with_bits(field, span.bits(), visit),
        }
    }

    #[cold]
    pub(super) fn irregular(&self, span: Span) -> MessageRef<'_> {
        self.rare().irregular[span.start as usize].as_message_ref()
    }

    /// The key of the entry at `position` of a map, given the input that the arena points into.
    #[inline]
    pub(super) fn key<'i>(&self, input: &'i [u8], map: Span, position: u32) -> KeyRef<'i> {
        let entry = self.records[(map.start + position) as usize];
        let key = self.records[entry.span.start as usize];
        match key.head.op {
            Op::String => KeyRef::Text(&input[key.span.range()]),
            _ => KeyRef::Bits(key.span.bits()),
        }
    }

    /// The value under `key` in a map.
    pub(crate) fn find<'a>(
        self: &'a Arc<Self>,
        map: Span,
        key: ValueRef<'_>,
        value_field: &'a FieldDescriptor,
    ) -> Option<ValueRef<'a>> {
        let key = KeyRef::new(key);
        let is_match = |position: &u32| self.key(&self.input, map, *position) == key;
        let position = if map.len() <= UNINDEXED_ENTRIES {
            (0..map.len).find(is_match)?
        } else {
            let rare = self.rare();
            *rare.indexes[&map.start].find(rare.hasher.hash_one(key), is_match)?
        };
        let entry = self.records[(map.start + position) as usize];
        Some(self.element(entry.span, 1, value_field))
    }
}

/// How many records at the front are of the same field as the first.
#[inline(always)]
pub(super) fn run_len(records: &[Record]) -> usize {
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
