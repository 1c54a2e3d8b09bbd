//! Parses numbers, single and in lists.

use super::{ArenaParser, field_of};
use crate::descriptor::Descriptor;
use crate::message::binary::arena_layout::{Entry, HAS_UNKNOWN};
use crate::message::storage::arena::ArenaData;
use crate::message::storage::record::{Head, Op, Record, Span};
use crate::wire::raw::RawValue;
use crate::wire::scalar::{Encoding, Number};
use crate::wire::{WireType, read};

/// Reads the value of a singular numeric field. A number that a closed enum lacks is given as the
/// error.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn singular(
    descriptor: &Descriptor,
    head: Head,
    input: &mut &[u8],
) -> Option<Result<u64, i32>> {
    if head.op >= Op::Fixed32 {
        return if head.op == Op::Fixed32 {
            Encoding::Fixed32.read(input).map(Ok)
        } else {
            Encoding::Fixed64.read(input).map(Ok)
        };
    }
    let word = read::varint(input)?;
    if head.op <= Op::Int64 {
        return Some(Ok(if head.op == Op::Int64 { word } else { Encoding::Int32.decode(word) }));
    }
    Some(match head.op {
        Op::Sint32 => Ok(Encoding::Sint32.decode(word)),
        Op::Sint64 => Ok(Encoding::Sint64.decode(word)),
        Op::Bool => Ok(Encoding::Bool.decode(word)),
        _ if field_of(descriptor, head).holds_enum_number(word as i32) => {
            Ok(Encoding::Int32.decode(word))
        }
        _ => Err(word as i32),
    })
}

impl<'i> ArenaParser<'i, '_> {
    /// Reads a run of numbers into a list, and gives the rest of the input.
    #[inline(never)]
    pub(super) fn numbers(
        &mut self,
        &Entry { head, encoding, .. }: &Entry,
        tag: u32,
        mut input: &'i [u8],
        node_start: usize,
    ) -> Option<&'i [u8]> {
        let ArenaData { narrow, wide, .. } = &mut self.data;
        let added = match encoding {
            Encoding::Int32 | Encoding::Uint32 => extend(narrow, Encoding::Uint32, tag, &mut input),
            Encoding::Sint32 => extend(narrow, Encoding::Sint32, tag, &mut input),
            Encoding::Bool => extend(narrow, Encoding::Bool, tag, &mut input),
            Encoding::Fixed32 => extend(narrow, Encoding::Fixed32, tag, &mut input),
            Encoding::Int64 => extend(wide, Encoding::Int64, tag, &mut input),
            Encoding::Sint64 => extend(wide, Encoding::Sint64, tag, &mut input),
            Encoding::Fixed64 => extend(wide, Encoding::Fixed64, tag, &mut input),
        }?;
        self.add_run(head, added, node_start);
        Some(input)
    }

    /// Reads a run of a closed enum's numbers into a list, and keeps those that the enum lacks as
    /// unknown fields. Gives the scan's flags and the rest of the input.
    #[inline(never)]
    pub(super) fn closed_enums(
        &mut self,
        (descriptor, head): (&Descriptor, Head),
        tag: u32,
        mut input: &'i [u8],
        node_start: usize,
        mut flags: u64,
    ) -> Option<(&'i [u8], u64)> {
        let read = extend(&mut self.data.narrow, Encoding::Uint32, tag, &mut input)?.range();
        let mut end = read.start;
        for index in read.clone() {
            let bits = self.data.narrow[index];
            if field_of(descriptor, head).holds_enum_number(bits as i32) {
                self.data.narrow[end] = bits;
                end += 1;
            } else {
                flags = self.unknown_number(descriptor, head, bits as i32, flags)?;
            }
        }
        self.data.narrow.truncate(end);
        self.add_run(head, Span::new(read.start, end - read.start), node_start);
        Some((input, flags))
    }

    /// Keeps a number that a closed enum lacks as an unknown field, and gives the flags. In a map's
    /// entry it makes the whole entry unknown, which is left to the reference parser.
    #[cold]
    pub(super) fn unknown_number(
        &mut self,
        descriptor: &Descriptor,
        head: Head,
        number: i32,
        flags: u64,
    ) -> Option<u64> {
        (!descriptor.is_map_entry()).then_some(())?;
        let discard = self.decoder.options.discard_unknown;
        let kept = self.unknown_fields(flags & HAS_UNKNOWN != 0);
        if !discard {
            RawValue::Varint(number as u64).append(field_of(descriptor, head).get_number(), kept);
        }
        Some(flags | HAS_UNKNOWN)
    }

    #[inline]
    fn add_run(&mut self, head: Head, added: Span, node_start: usize) {
        let records = &mut self.data.records;
        match &mut records[node_start..] {
            [.., last] if last.head.rank == head.rank => last.span.len += added.len,
            _ if added.len > 0 => records.push(Record { head, span: added }),
            _ => {}
        }
    }
}

/// Appends the packed run after `tag`, or the numbers that each come with it, and gives their span.
#[cfg_attr(not(debug_assertions), inline(always))]
fn extend<T: Number>(
    list: &mut Vec<T>,
    encoding: Encoding,
    tag: u32,
    input: &mut &[u8],
) -> Option<Span> {
    let start = list.len();
    match WireType::of_tag(tag) {
        Some(WireType::LengthDelimited) => encoding.read_packed(read::delimited(input)?, list)?,
        _ => loop {
            list.push(T::from_bits(encoding.read(input)?));
            let mut rest = *input;
            if rest.is_empty() || read::tag(&mut rest)? != tag {
                break;
            }
            *input = rest;
        },
    }
    Some(Span::new(start, list.len() - start))
}
