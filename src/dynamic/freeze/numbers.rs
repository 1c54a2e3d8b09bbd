//! Parses numbers, single and in lists.

use super::{Freezer, field_of};
use crate::descriptor::Descriptor;
use crate::dynamic::arena::{Record, Span, Tape};
use crate::dynamic::layout::{Entry, Head, Op};
use crate::wire::scalar::{Encoding, Number};
use crate::wire::{WireType, read};

/// Reads a singular number.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn singular(descriptor: &Descriptor, head: Head, input: &mut &[u8]) -> Option<u64> {
    if head.op >= Op::Fixed32 {
        return if head.op == Op::Fixed32 {
            Encoding::Fixed32.read(input)
        } else {
            Encoding::Fixed64.read(input)
        };
    }
    let word = read::varint(input)?;
    if head.op <= Op::Int64 {
        return Some(if head.op == Op::Int64 { word } else { Encoding::Int32.decode(word) });
    }
    match head.op {
        Op::Sint32 => Some(Encoding::Sint32.decode(word)),
        Op::Sint64 => Some(Encoding::Sint64.decode(word)),
        Op::Bool => Some(Encoding::Bool.decode(word)),
        _ => field_of(descriptor, head)
            .holds_enum_number(word as i32)
            .then_some(Encoding::Int32.decode(word)),
    }
}

impl<'i> Freezer<'i, '_> {
    /// Reads a run of numbers into a list, and gives the rest of the input.
    #[inline(never)]
    pub(super) fn numbers(
        &mut self,
        descriptor: &Descriptor,
        &Entry { head, encoding, .. }: &Entry,
        tag: u32,
        mut input: &'i [u8],
        node_start: usize,
    ) -> Option<&'i [u8]> {
        let Tape { narrow, wide, records, .. } = &mut self.tape;
        let added = match encoding {
            Encoding::Int32 | Encoding::Uint32 => extend(narrow, Encoding::Uint32, tag, &mut input),
            Encoding::Sint32 => extend(narrow, Encoding::Sint32, tag, &mut input),
            Encoding::Bool => extend(narrow, Encoding::Bool, tag, &mut input),
            Encoding::Fixed32 => extend(narrow, Encoding::Fixed32, tag, &mut input),
            Encoding::Int64 => extend(wide, Encoding::Int64, tag, &mut input),
            Encoding::Sint64 => extend(wide, Encoding::Sint64, tag, &mut input),
            Encoding::Fixed64 => extend(wide, Encoding::Fixed64, tag, &mut input),
        }?;
        if head.op == Op::ClosedEnums {
            let field = field_of(descriptor, head);
            let is_known = |bits: &u32| field.holds_enum_number(*bits as i32);
            narrow[added.range()].iter().all(is_known).then_some(())?;
        }
        match &mut records[node_start..] {
            [.., last] if last.head.rank == head.rank => last.span.len += added.len,
            _ if added.len > 0 => records.push(Record { head, span: added }),
            _ => {}
        }
        Some(input)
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
