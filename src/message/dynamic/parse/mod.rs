//! Parses into an arena.
//!
//! A message's own fields are scanned first, with each child noted as a span of the input, and the
//! children are parsed afterwards. That leaves a message's records side by side with no copying.
//!
//! Only regular messages are taken. An irregular one is malformed, or has an extension, a group or a
//! string that is not UTF-8. That is found before any of its children is parsed, and the message goes
//! to the reference parser. So nothing is parsed more than twice.

mod maps;
mod normalize;
mod numbers;
mod repeats;
mod scan;

use super::{DynamicBuilder, DynamicMessage};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::fast_path::{Attempt, Stop};
use crate::message::Decoder;
use crate::message::binary::arena_layout::{HAS_REQUIRED, Layout, NEEDS_CHILDREN, NEEDS_ENTRIES};
use crate::message::storage::arena::ArenaData;
use crate::message::storage::record::{Head, Op, Record, Span};
use crate::message::value::MessageOrBuilder;
use crate::wire::raw;
use crate::{Error, Result, stack};

/// Parses one binary input into the records of an arena.
pub(super) struct ArenaParser<'i, 'o> {
    pub(super) data: ArenaData,
    pub(super) decoder: &'i mut Decoder<'o>,
    input: &'i [u8],
    /// Where the unknown fields of the message that is being scanned start, if it has any.
    first_unknown: usize,
    /// The input spans of singular message fields that occur more than once, and so must be merged.
    parts: Vec<Span>,
    /// The message fields of the current message that a later member of their oneof has overridden.
    /// They are still checked.
    replaced: Vec<Record>,
}

/// Gives an irregular message to the reference parser. Required fields are not checked.
pub(super) fn parse_irregular(
    descriptor: &Descriptor,
    parts: &[&[u8]],
    decoder: &mut Decoder<'_>,
) -> Result<DynamicMessage> {
    decoder.charge(size_of::<DynamicBuilder>(), parts[0])?;
    let mut builder = DynamicBuilder::new(descriptor);
    for part in parts {
        decoder.note_irregular(part);
        decoder.merge(&mut builder, part)?;
    }
    Ok(builder.into_partial_message())
}

/// The most records that are reserved on a guess, since a large input may be one long string.
/// Unused capacity is never touched, whereas growing to this size would take a fifth of the time.
const FIRST_RECORDS: usize = 1 << 20;

/// For an input shorter than this, spare capacity is not worth releasing.
const SMALL_INPUT: usize = 512;

fn release_slack<T>(vector: &mut Vec<T>) {
    if (vector.capacity() - vector.len()) * size_of::<T>() > 1024 {
        vector.shrink_to_fit();
    }
}

impl<'i, 'o> ArenaParser<'i, 'o> {
    #[inline]
    pub(super) fn new(input: &'i [u8], is_borrowed: bool, decoder: &'i mut Decoder<'o>) -> Self {
        // Real messages have a value for every four to fifteen bytes. A small one keeps its spare
        // capacity, which does no harm if it lasts only as long as a borrow.
        let is_tight = input.len() < SMALL_INPUT && !is_borrowed;
        let guess = 2 + if is_tight { input.len() / 8 } else { input.len() / 4 };
        let records = Vec::with_capacity(guess.min(FIRST_RECORDS));
        Self {
            data: ArenaData { records, is_borrowed, ..ArenaData::default() },
            decoder,
            input,
            first_unknown: 0,
            parts: Vec::new(),
            replaced: Vec::new(),
        }
    }

    /// Parses the input. Declines if the message at its root is irregular.
    #[inline]
    pub(super) fn parse(&mut self, descriptor: &Descriptor) -> Attempt<Span> {
        let root = self.root(descriptor)?;
        self.decoder.charge(size_of_val(&self.data.records[..]), self.input)?;
        if self.input.len() >= SMALL_INPUT {
            release_slack(&mut self.data.records);
            release_slack(&mut self.data.narrow);
            release_slack(&mut self.data.wide);
            self.data.rare.iter_mut().for_each(|rare| release_slack(&mut rare.unknown));
        }
        Ok(root)
    }

    #[inline]
    pub(super) fn into_data(self) -> ArenaData {
        self.data
    }

    #[inline(never)]
    fn root(&mut self, descriptor: &Descriptor) -> Attempt<Span> {
        self.message((descriptor, Layout::of(descriptor)), self.input)
    }

    /// Parses the message that `body` encodes, appends a record for each of its values, and gives
    /// the span of those records.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn message(&mut self, of: (&Descriptor, &Layout), body: &'i [u8]) -> Attempt<Span> {
        let start = self.data.records.len();
        let flags = self.scan(of, body);
        self.finish_message(of.0, start, flags)
    }

    /// Finishes a message whose own fields have been scanned into the records from `start` on.
    /// `flags` says which steps it needs, such as sorting its fields or parsing its children.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish_message(
        &mut self,
        descriptor: &Descriptor,
        start: usize,
        flags: Option<u64>,
    ) -> Attempt<Span> {
        if let Some(flags) = flags {
            let scanned = Span::new(start, self.data.records.len() - start);
            let node = match flags & (NEEDS_ENTRIES | HAS_REQUIRED) {
                0 => Some(scanned),
                _ => self.after_scan(descriptor, scanned, flags),
            };
            if let Some(node) = node {
                if flags & NEEDS_CHILDREN != 0 {
                    self.children(descriptor, node)?;
                }
                return Ok(node);
            }
        }
        self.data.records.truncate(start);
        self.replaced.clear();
        Err(Stop::Declined)
    }

    /// Splits a scanned message's map entries and checks its required fields, where `flags` asks
    /// for that. Gives `None` if the message is irregular.
    #[inline(never)]
    fn after_scan(&mut self, descriptor: &Descriptor, mut node: Span, flags: u64) -> Option<Span> {
        if flags & NEEDS_ENTRIES != 0 {
            node = self.split_entries(descriptor, node)?;
        }
        if flags & HAS_REQUIRED != 0 {
            self.note_required(descriptor, node);
        }
        Some(node)
    }

    fn note_required(&mut self, descriptor: &Descriptor, node: Span) {
        let (fields, records) = (descriptor.fields_by_rank(), &self.data.records[node.range()]);
        let set = records.iter().filter_map(|record| fields.get(usize::from(record.head.rank)));
        self.data.lacks_required |=
            set.filter(|field| field.is_required()).count() < Layout::of(descriptor).required;
    }

    /// Parses the children of a scanned message. The scan left each as a span of the input.
    #[inline(never)]
    fn children(&mut self, descriptor: &Descriptor, node: Span) -> Result<()> {
        if !self.replaced.is_empty() {
            return self.children_and_replaced(descriptor, node);
        }
        if self.decoder.levels_left() == 0 {
            return self.no_children(descriptor, node);
        }
        let depth = self.decoder.enter();
        let result = stack::descend_at(depth, || self.each_child(descriptor, node));
        self.decoder.leave();
        result
    }

    #[inline]
    fn each_child(&mut self, descriptor: &Descriptor, node: Span) -> Result<()> {
        let (mut index, end) = (node.start as usize, node.range().end);
        while index < end {
            let Record { head, span } = self.data.records[index];
            let parsed = match head.op {
                Op::Message | Op::MessageElement => {
                    self.each_of_field(field_of(descriptor, head).message_type(), &mut index, end)
                }
                Op::MapEntry
                    if self.data.records[span.start as usize + 1].head.op == Op::Message =>
                {
                    self.children(field_of(descriptor, head).message_type(), span)
                }
                _ => Ok(()),
            };
            parsed.map_err(|error| self.locate(error, descriptor, node, index))?;
            index += 1;
        }
        Ok(())
    }

    /// Parses every value of one message field, singular or repeated, starting at the arena record
    /// `index`. On success `index` is left at the field's last record. On failure it is left at the
    /// record that failed, so that the error can name the element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_of_field(&mut self, child: &Descriptor, index: &mut usize, end: usize) -> Result<()> {
        let layout = Layout::of(child);
        loop {
            let Record { head, span } = self.data.records[*index];
            self.data.records[*index].span = match self.input.get(span.range()) {
                Some(body) => match self.message((child, layout), body) {
                    Ok(span) => span,
                    Err(stop) => self.irregular(stop, child, &[body])?,
                },
                None => self.message_in_parts(child, span)?,
            };
            if *index + 1 == end || self.data.records[*index + 1].head.rank != head.rank {
                return Ok(());
            }
            *index += 1;
        }
    }

    /// Checks a message that lies at the recursion limit: any child of it is an error.
    #[cold]
    fn no_children(&self, descriptor: &Descriptor, node: Span) -> Result<()> {
        let is_child = |&index: &usize| {
            matches!(self.data.records[index].head.op, Op::Message | Op::MessageElement)
        };
        node.range().find(is_child).map_or(Ok(()), |index| {
            let body = self.parts_of(self.data.records[index].span)[0];
            Err(self.locate(self.decoder.at(body, raw::too_deep()), descriptor, node, index))
        })
    }

    /// Adds a step to the field path of a submessage's error: the field of the record at `index`,
    /// and the element's position if the field is repeated.
    #[cold]
    fn locate(&self, error: Error, descriptor: &Descriptor, node: Span, index: usize) -> Error {
        let head = self.data.records[index].head;
        let earlier = self.data.records[node.start as usize..index].iter();
        let position = earlier.filter(|record| record.head.rank == head.rank).count();
        let field = field_of(descriptor, head);
        error.within_field(field, field.is_repeated().then_some(position))
    }

    #[cold]
    #[inline(never)]
    fn irregular(&mut self, stop: Stop, descriptor: &Descriptor, parts: &[&[u8]]) -> Result<Span> {
        stop.or_fail()?;
        let message = parse_irregular(descriptor, parts, self.decoder)?;
        self.data.lacks_required |= !message.as_message_ref().is_initialized();
        let irregular = &mut self.data.rare.get_or_insert_default().irregular;
        irregular.push(Box::new(message));
        Ok(Span { start: irregular.len() as u32 - 1, len: Span::IRREGULAR })
    }
}

#[inline]
fn field_of(descriptor: &Descriptor, head: Head) -> &FieldDescriptor {
    &descriptor.fields_by_rank()[usize::from(head.rank)]
}
