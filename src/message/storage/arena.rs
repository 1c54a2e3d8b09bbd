//! A parsed tree of messages in a few flat vectors, and how it is read.
//!
//! A message is a span of records: one for each value that is set, by ascending field number. So its
//! cost follows what it holds, not how many fields its type declares.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::Arc;

use bytes::Bytes;
use hashbrown::HashTable;
use once_cell::race::OnceBox;

use super::SetField;
use super::record::{KeyRef, Op, Record, Span, from_rank, run_len};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::hash::RandomState;
use crate::message::value::{
    Items, ListRef, Message, MessageOrBuilder, MessageRef, NumberKind, Source, ValueRef,
};

/// A map with no more entries than this is searched in order, and has no index.
pub(crate) const UNINDEXED_ENTRIES: usize = 8;

/// A shared handle.
pub(crate) struct Arena(Arc<Shared>);

pub(crate) struct Shared {
    /// Private, because a clone of it could outlive borrowed input.
    input: Bytes,
    pub(crate) data: ArenaData,
    /// If the input is borrowed, the arena that clones share.
    copy: OnceBox<Arena>,
}

/// Whatever keeps a part of a message does so by a clone, so this is where borrowed input is copied.
impl Clone for Arena {
    #[inline]
    fn clone(&self) -> Self {
        Self(if self.data.is_borrowed { self.copy() } else { self }.0.clone())
    }
}

impl Deref for Arena {
    type Target = Shared;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &Shared {
        &self.0
    }
}

/// What the parser makes of the input.
#[derive(Clone, Default)]
pub(crate) struct ArenaData {
    pub(crate) records: Vec<Record>,
    pub(crate) narrow: Vec<u32>,
    pub(crate) wide: Vec<u64>,
    pub(crate) rare: Option<Box<Rare>>,
    pub(crate) lacks_required: bool,
    /// Whether the input lasts only as long as the first handle.
    pub(crate) is_borrowed: bool,
}

impl ArenaData {
    /// The key of the entry at `position` of a map.
    #[inline]
    pub(crate) fn key<'i>(&self, input: &'i [u8], map: Span, position: u32) -> KeyRef<'i> {
        self.key_in(input, self.records[(map.start + position) as usize].span)
    }

    #[inline]
    fn key_in<'i>(&self, input: &'i [u8], entry: Span) -> KeyRef<'i> {
        let key = self.records[entry.start as usize];
        match key.head.op {
            Op::String => KeyRef::Text(&input[key.span.range()]),
            _ => KeyRef::Bits(key.span.bits()),
        }
    }
}

/// The parts that most inputs lack.
#[derive(Clone, Default)]
pub(crate) struct Rare {
    pub(crate) unknown: Vec<u8>,
    /// The messages that needed the reference parser.
    pub(crate) irregular: Vec<Box<dyn Message>>,
    /// By a large map's first record, the positions of its entries.
    pub(crate) indexes: crate::hash::HashMap<u32, HashTable<u32>>,
    pub(crate) hasher: RandomState,
}

impl Arena {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(input: Bytes, data: ArenaData) -> Self {
        Self(Arc::new(Shared { input, data, copy: OnceBox::new() }))
    }

    #[cold]
    fn copy(&self) -> &Self {
        self.copy.get_or_init(|| {
            let data = ArenaData { is_borrowed: false, ..self.data.clone() };
            Box::new(Self::new(Bytes::copy_from_slice(&self.input), data))
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        &self.input[span.range()]
    }

    /// The string of a record, if it has one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn text(&self, Record { head, span }: Record) -> Option<&str> {
        // SAFETY: the parser makes a record with these ops only for bytes that it has checked to be
        // UTF-8, and `input` never changes. Checking again would double a walk's time.
        matches!(head.op, Op::String | Op::StringElement)
            .then(|| unsafe { str::from_utf8_unchecked(self.bytes(span)) })
    }

    /// The message that a record's span stands for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn child(&self, span: Span) -> Source<'_> {
        match span.len {
            Span::IRREGULAR => self.irregular(span).source,
            _ => Source::Arena(self, span),
        }
    }

    /// The records of the message that a record's span stands for, unless it is irregular.
    #[inline]
    pub(crate) fn records(&self, node: Span) -> Option<&[Record]> {
        (node.len != Span::IRREGULAR).then(|| &self.data.records[node.range()])
    }

    /// Whether the message at `node` must equal the one of its type at the same place in `other`: the
    /// two are one, or are the roots of the same input or of the same values in the same order.
    #[inline]
    pub(crate) fn has_copy_in(&self, other: &Self, node: Span) -> bool {
        // Only unknown fields and irregular messages depend on the parser's options.
        let is_plain = |arena: &Self| {
            (arena.data.rare.as_ref())
                .is_none_or(|it| it.unknown.is_empty() && it.irregular.is_empty())
        };
        Arc::ptr_eq(&self.0, &other.0)
            || (node.start == 0 && is_plain(self) && is_plain(other))
                && (self.input == other.input || self.has_records_of(other))
    }

    /// Compares all the records in one pass, which needs no descriptor and no recursion.
    fn has_records_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.data, &other.data);
        let are_same = |(one, its): (&Record, &Record)| {
            (one.head.op, one.head.rank) == (its.head.op, its.head.rank)
                && match one.head.op {
                    Op::String | Op::Bytes | Op::StringElement | Op::BytesElement => {
                        self.bytes(one.span) == other.bytes(its.span)
                    }
                    _ => one.span.bits() == its.span.bits(),
                }
        };
        ours.records.len() == theirs.records.len()
            && ours.records.iter().zip(&theirs.records).all(are_same)
            && (&ours.narrow, &ours.wide) == (&theirs.narrow, &theirs.wide)
    }

    /// Whether every message in the arena has its required fields.
    #[inline]
    pub(crate) fn is_initialized(&self) -> bool {
        !self.data.lacks_required
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn rare(&self) -> &Rare {
        self.data.rare.as_deref().expect("a record refers to the rare part")
    }

    #[inline]
    pub(crate) fn unknown(&self, node: Span) -> &[u8] {
        match self.data.records[node.range()].last() {
            Some(last) if last.head.op == Op::Unknown => &self.rare().unknown[last.span.range()],
            _ => &[],
        }
    }

    /// The value of a message's field, if it is set.
    pub(crate) fn get<'a>(
        &'a self,
        node: Span,
        field: &'a FieldDescriptor,
    ) -> Option<ValueRef<'a>> {
        self.with_field(node, field, |value| value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_field<'a, R>(
        &'a self,
        node: Span,
        field: &'a FieldDescriptor,
        visit: impl FnOnce(ValueRef<'a>) -> R,
    ) -> Option<R> {
        let records = from_rank(&self.data.records[node.range()], field.rank())?;
        Some(ArenaFields { arena: self, by_rank: &[], records }.take_field(field, visit))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fields<'a>(&'a self, node: Span, of: &'a Descriptor) -> ArenaFields<'a> {
        ArenaFields {
            arena: self,
            by_rank: of.fields_by_rank(),
            records: &self.data.records[node.range()],
        }
    }

    /// The run with which `records`, a part of this arena's, start.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn run_at(&self, records: &[Record]) -> Span {
        self.span_of(&records[..run_len(records)])
    }

    /// Where a part of this arena's records is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn span_of(&self, records: &[Record]) -> Span {
        let offset = records.as_ptr().addr() - self.data.records.as_ptr().addr();
        Span::new(offset / size_of::<Record>(), records.len())
    }

    /// The rank and the records of each field of a message.
    pub(crate) fn runs(&self, node: Span) -> impl Iterator<Item = (usize, Span)> {
        let mut rest = node.range();
        std::iter::from_fn(move || {
            let records = &self.data.records[rest.clone()];
            let rank = records.first().filter(|first| first.head.op != Op::Unknown)?.head.rank;
            let run = Span::new(rest.start, run_len(records));
            rest.start += run.len();
            Some((rank.into(), run))
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn element<'a>(
        &'a self,
        run: Span,
        index: usize,
        field: &'a FieldDescriptor,
    ) -> ValueRef<'a> {
        self.with_value(self.data.records[run.start as usize + index], field, |value| value)
    }

    /// Lends `visit` each element of a list with its index, so that it is not copied.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_each_element<'a, E>(
        &'a self,
        run: Span,
        field: &'a FieldDescriptor,
        mut visit: impl FnMut(usize, &ValueRef<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        for (index, &record) in self.data.records[run.range()].iter().enumerate() {
            self.with_value(
                record,
                field,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |value| visit(index, &value),
            )?;
        }
        Ok(())
    }

    /// Hands `visit` a string, bytes or a message.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_value<'a, R>(
        &'a self,
        record: Record,
        field: &'a FieldDescriptor,
        visit: impl FnOnce(ValueRef<'a>) -> R,
    ) -> R {
        if let Some(descriptor) = field.get_message_type() {
            return visit(ValueRef::Message(MessageRef {
                descriptor,
                source: self.child(record.span),
            }));
        }
        match self.text(record) {
            Some(text) => visit(ValueRef::String(text)),
            None => visit(ValueRef::Bytes(self.bytes(record.span))),
        }
    }

    #[cold]
    pub(crate) fn irregular(&self, span: Span) -> MessageRef<'_> {
        self.rare().irregular[span.start as usize].as_message_ref()
    }

    /// The key of a map's entry.
    #[inline]
    pub(crate) fn key(&self, entry: Span) -> KeyRef<'_> {
        self.data.key_in(&self.input, entry)
    }

    /// The index of `key` in a map.
    pub(crate) fn find(&self, map: Span, key: ValueRef<'_>) -> Option<usize> {
        let key = KeyRef::new(key);
        let is_match = |position: &u32| self.data.key(&self.input, map, *position) == key;
        let position = if map.len() <= UNINDEXED_ENTRIES {
            (0..map.len).find(is_match)?
        } else {
            let rare = self.rare();
            *rare.indexes[&map.start].find(rare.hasher.hash_one(key), is_match)?
        };
        Some(position as usize)
    }

    /// The key or the value of the entry at `index` of a map. An entry always has both.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn entry_part<'a>(
        &'a self,
        map: Span,
        index: usize,
        part: &'a FieldDescriptor,
    ) -> ValueRef<'a> {
        let entry = self.data.records[map.start as usize + index].span;
        self.with_singular(self.data.records[entry.start as usize + part.rank()], part, |it| it)
    }

    /// Hands `visit` the value of a field that is not repeated. Each arm makes its own call, which saves
    /// a copy of the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_singular<'a, R>(
        &'a self,
        record: Record,
        field: &'a FieldDescriptor,
        visit: impl FnOnce(ValueRef<'a>) -> R,
    ) -> R {
        let bits = record.span.bits();
        match record.head.kind {
            Some(kind) => visit(kind.value(bits)),
            None if record.head.op < Op::String => visit(ValueRef::enum_value(field, bits as i32)),
            None => self.with_value(record, field, visit),
        }
    }
}

/// What is left of a message's fields.
#[derive(Clone)]
pub(crate) struct ArenaFields<'a> {
    arena: &'a Arena,
    by_rank: &'a [FieldDescriptor],
    records: &'a [Record],
}

impl<'a> ArenaFields<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn next(&mut self) -> Option<SetField<'a>> {
        let field = self.first_field()?;
        Some(self.take_field(field, |value| (field, value)))
    }

    /// See `MessageRef::try_each_field`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_each<E>(
        mut self,
        mut visit: impl FnMut(&SetField<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        while let Some(field) = self.first_field() {
            self.take_field(
                field,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |value| visit(&(field, value)),
            )?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn first_field(&self) -> Option<&'a FieldDescriptor> {
        self.by_rank.get(usize::from(self.records.first()?.head.rank))
    }

    /// Hands `visit` the value of `field`, whose records come first. Each arm makes its own call,
    /// which saves a copy of the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_field<R>(
        &mut self,
        field: &'a FieldDescriptor,
        visit: impl FnOnce(ValueRef<'a>) -> R,
    ) -> R {
        let list = |items| ValueRef::List(ListRef { field, items });
        let (arena, all) = (self.arena, self.records);
        let Record { head, span } = all[0];
        self.records = &all[1..];
        if head.op < Op::String {
            match head.kind {
                Some(kind) => visit(kind.value(span.bits())),
                None => visit(ValueRef::from_bits(field, span.bits())),
            }
        } else if head.op >= Op::StringElement {
            let run = arena.run_at(all);
            self.records = &all[run.len()..];
            visit(list(Items::Arena(arena, run)))
        } else if head.op < Op::Numbers {
            arena.with_value(all[0], field, visit)
        } else if head.kind.is_some_and(NumberKind::is_wide) {
            visit(list(Items::Wide(&arena.data.wide[span.range()])))
        } else {
            visit(list(Items::Narrow(&arena.data.narrow[span.range()])))
        }
    }
}
