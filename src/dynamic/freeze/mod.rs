//! Parses into an arena.
//!
//! A message's own fields are scanned first, with each child noted as a span of the input, and the
//! children are parsed afterwards. That leaves a message's records side by side with no copying.
//!
//! Only regular messages are taken. One that is malformed, or needs a rule (a field that comes
//! twice, an extension, a group, a number outside a closed enum), is found out before any of its
//! children has been touched, and goes to the reference parser. So nothing is parsed more than twice.

mod maps;
mod numbers;

use super::arena::{Record, Span, Tape};
use super::layout::{Entry, Head, Layout, NEEDS_CHILDREN, NEEDS_ENTRIES, NEEDS_TIDYING, Op};
use super::{DynamicBuilder, DynamicMessage};
use crate::binary::Decoder;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::reflect::MessageOrBuilder;
use crate::wire::{WireType, get_tag_field_number, raw, read, utf8};
use crate::{Error, Result};

/// Parses `body`, or gives `None` if the message at its root is irregular.
#[inline(always)]
pub(super) fn freeze(
    descriptor: &Descriptor,
    body: &[u8],
    decoder: &mut Decoder<'_>,
) -> Result<Option<(Tape, Span)>> {
    // Real messages have a value for every four to fifteen bytes. A small tape keeps its slack.
    let is_small = body.len() < 512;
    let guess = if is_small { body.len() / 8 + 2 } else { body.len() / 4 };
    let records = Vec::with_capacity(guess.min(FIRST_RECORDS));
    let mut freezer = Freezer { tape: Tape { records, ..Tape::default() }, input: body };
    let root = freezer.message(descriptor, body, decoder)?;
    if !is_small {
        release_slack(&mut freezer.tape.records);
        release_slack(&mut freezer.tape.narrow);
        release_slack(&mut freezer.tape.wide);
    }
    Ok((root != REFUSED).then_some((freezer.tape, Span::from_bits(root))))
}

/// Gives an irregular message to the reference parser. Required fields are not checked.
pub(super) fn parse_irregular(
    descriptor: &Descriptor,
    body: &[u8],
    decoder: &mut Decoder<'_>,
) -> Result<DynamicMessage> {
    let mut builder = DynamicBuilder::new(descriptor);
    decoder.note_irregular(body);
    decoder.merge(&mut builder, body)?;
    Ok(builder.into_partial_message())
}

/// In place of a message's span, says that the message is irregular.
const REFUSED: u64 = u64::MAX;

/// The most that is reserved on a guess: a large input may be one long string.
const FIRST_RECORDS: usize = 1 << 16;

fn release_slack<T>(vector: &mut Vec<T>) {
    if (vector.capacity() - vector.len()) * size_of::<T>() > 1024 {
        vector.shrink_to_fit();
    }
}

struct Freezer<'i> {
    tape: Tape,
    input: &'i [u8],
}

impl<'i> Freezer<'i> {
    #[inline(always)]
    fn span_of(&self, part: &[u8]) -> Span {
        Span::new(part.as_ptr().addr() - self.input.as_ptr().addr(), part.len())
    }

    /// Gives the bits of the message's span, which unlike an optional span come back in a register.
    fn message(
        &mut self,
        descriptor: &Descriptor,
        body: &'i [u8],
        decoder: &mut Decoder<'_>,
    ) -> Result<u64> {
        let start = self.tape.records.len();
        let Some(marks) = self.scan(descriptor, body, decoder) else {
            self.tape.records.truncate(start);
            return Ok(REFUSED);
        };
        let node = Span::new(start, self.tape.records.len() - start);
        if marks & NEEDS_ENTRIES != 0 && self.split_entries(descriptor, node, decoder).is_none() {
            self.tape.records.truncate(start);
            return Ok(REFUSED);
        }
        if descriptor.has_required() {
            self.note_required(descriptor, node);
        }
        if marks & NEEDS_CHILDREN != 0 {
            self.children(descriptor, node, decoder)?;
        }
        Ok(node.bits())
    }

    /// Appends the records of a message's own fields, and gives their marks.
    #[inline(always)]
    fn scan(
        &mut self,
        descriptor: &Descriptor,
        body: &'i [u8],
        decoder: &Decoder<'_>,
    ) -> Option<u64> {
        let by_number = &*Layout::of(descriptor).by_number;
        let start = self.tape.records.len();
        let (mut input, mut marks) = (body, 0);
        let mut unknown = Span::default();
        while !input.is_empty() {
            let tag = read::tag(&mut input)?;
            let entry = match by_number.get(get_tag_field_number(tag) as usize) {
                Some(entry) if entry.tag == tag || entry.other_tag == tag => entry,
                _ => match self.uncommon(descriptor, tag, input, &mut unknown, decoder)? {
                    Ok(entry) => entry,
                    Err(rest) => {
                        input = rest;
                        continue;
                    }
                },
            };
            let head = entry.head;
            if marks & entry.rivals != 0 {
                rarely();
                marks |= NEEDS_TIDYING;
            }
            marks |= entry.marks;
            // A few branches are predicted better, and cost less, than one jump through a table.
            let (bits, nonzero) = if head.op < Op::String {
                let bits = numbers::singular(descriptor, head, &mut input)?;
                (bits, bits)
            } else if let Op::Numbers | Op::ClosedEnums = head.op {
                input = self.numbers(descriptor, entry, tag, input, start)?;
                continue;
            } else {
                let bytes = read::delimited(&mut input)?;
                if matches!(head.op, Op::String | Op::StringElement) && !utf8::is_valid(bytes) {
                    return None;
                }
                (self.span_of(bytes).bits(), bytes.len() as u64)
            };
            if nonzero | u64::from(entry.keeps_zero) == 0 {
                return None;
            }
            self.tape.records.push(Record { head, span: Span::from_bits(bits) });
        }
        if marks & NEEDS_TIDYING != 0 {
            self.tidy(descriptor, start)?;
        }
        if unknown.len > 0 {
            self.tape.records.push(Record { head: Head::UNKNOWN, span: unknown });
        }
        Some(marks)
    }

    /// For a tag that the table lacks: gives its field's entry, or keeps it as an unknown field and
    /// gives the rest of the input.
    #[inline(never)]
    fn uncommon<'d>(
        &mut self,
        descriptor: &'d Descriptor,
        tag: u32,
        mut input: &'i [u8],
        unknown: &mut Span,
        decoder: &Decoder<'_>,
    ) -> Option<Result<&'d Entry, &'i [u8]>> {
        let (layout, number) = (Layout::of(descriptor), get_tag_field_number(tag));
        if !layout.is_supported || WireType::of_tag(tag)? == WireType::EndGroup {
            return None;
        }
        if let Some(field) = descriptor.find_field_by_number(number) {
            return layout.accepting(field, tag).map(Ok);
        }
        let registry = decoder.options.registry;
        if registry.is_some_and(|it| it.find_extension_by_number(descriptor, number).is_some()) {
            return None;
        }
        let kept = &mut self.tape.rare.get_or_insert_default().unknown;
        let start = if unknown.len == 0 { kept.len() } else { unknown.start as usize };
        let keep = |number, value: raw::RawValue<'_>| {
            if !decoder.options.discard_unknown {
                value.append(number, kept);
            }
        };
        raw::walk_field(&mut input, raw::split_tag(tag).ok()?, decoder.levels_left(), keep).ok()?;
        *unknown = Span::new(start, kept.len() - start);
        Some(Err(input))
    }

    /// Sorts fields that came out of order. Any that came twice make the message irregular.
    #[cold]
    fn tidy(&mut self, descriptor: &Descriptor, start: usize) -> Option<()> {
        let records = &mut self.tape.records[start..];
        records.sort_by_key(|record| record.head.rank);
        let is_element = |record: &Record| record.head.op >= Op::StringElement;
        let repeats =
            |pair: &[Record]| pair[0].head.rank == pair[1].head.rank && !is_element(&pair[0]);
        let oneof = |it: &Record| field_of(descriptor, it.head).get_real_containing_oneof();
        let mut oneofs = foldhash::HashSet::default();
        let is_regular = !records.windows(2).any(repeats)
            && records.iter().filter_map(oneof).all(|it| oneofs.insert(it.get_index()));
        is_regular.then_some(())
    }

    #[inline(never)]
    fn note_required(&mut self, descriptor: &Descriptor, node: Span) {
        let (fields, records) = (descriptor.fields_by_rank(), &self.tape.records[node.range()]);
        let set = records.iter().filter_map(|record| fields.get(usize::from(record.head.rank)));
        self.tape.lacks_required |=
            set.filter(|field| field.is_required()).count() < Layout::of(descriptor).required;
    }

    /// Parses the messages that a scanned message has noted.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn children(
        &mut self,
        descriptor: &Descriptor,
        node: Span,
        decoder: &mut Decoder<'_>,
    ) -> Result<()> {
        for index in node.range() {
            let Record { head, span } = self.tape.records[index];
            let parsed = match head.op {
                Op::Message | Op::MessageElement => {
                    let child = field_of(descriptor, head).message_type();
                    let body = &self.input[span.range()];
                    decoder.nested(body, |decoder| match self.message(child, body, decoder)? {
                        REFUSED => self.irregular(child, body, decoder).map(Span::bits),
                        parsed => Ok(parsed),
                    })
                }
                Op::MapEntry => self.entry(field_of(descriptor, head), span, decoder),
                _ => continue,
            };
            match parsed {
                Ok(bits) => self.tape.records[index].span = Span::from_bits(bits),
                Err(error) => return Err(self.locate(error, descriptor, node, index)),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn entry(
        &mut self,
        map: &FieldDescriptor,
        entry: Span,
        decoder: &mut Decoder<'_>,
    ) -> Result<u64> {
        decoder.nested(self.input, |decoder| self.children(map.message_type(), entry, decoder))?;
        Ok(entry.bits())
    }

    /// Adds to a child's error the field of the record at `index`.
    #[cold]
    fn locate(&self, error: Error, descriptor: &Descriptor, node: Span, index: usize) -> Error {
        let head = self.tape.records[index].head;
        let earlier = self.tape.records[node.start as usize..index].iter();
        let position = earlier.filter(|record| record.head.rank == head.rank).count();
        let field = field_of(descriptor, head);
        error.within(field.path_step(field.is_repeated().then_some(position)))
    }

    #[cold]
    #[inline(never)]
    fn irregular(
        &mut self,
        descriptor: &Descriptor,
        body: &[u8],
        decoder: &mut Decoder<'_>,
    ) -> Result<Span> {
        let message = parse_irregular(descriptor, body, decoder)?;
        self.tape.lacks_required |= !message.as_message_ref().is_initialized();
        let irregular = &mut self.tape.rare.get_or_insert_default().irregular;
        irregular.push(message);
        Ok(Span { start: irregular.len() as u32 - 1, len: Span::IRREGULAR })
    }
}

/// Tells the compiler that the branch which calls this is seldom taken.
#[cold]
fn rarely() {}

#[inline(always)]
fn field_of(descriptor: &Descriptor, head: Head) -> &FieldDescriptor {
    &descriptor.fields_by_rank()[usize::from(head.rank)]
}
