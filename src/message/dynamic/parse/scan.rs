//! Scans a message's own fields.

use super::{ArenaParser, numbers};
use crate::descriptor::Descriptor;
use crate::message::binary::accepts;
use crate::message::binary::arena_layout::{
    HAS_REQUIRED, HAS_UNKNOWN, Layout, NEEDS_NORMALIZING, SHORT_TAGS,
};
use crate::message::storage::record::{Head, Op, Record, Span};
use crate::wire::{WireType, get_tag_field_number, rarely, raw, read, utf8};

impl<'i> ArenaParser<'i, '_> {
    /// Appends a record for each field of one message, without entering its children. Gives the
    /// flags that say which later steps the message needs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn scan(
        &mut self,
        (descriptor, layout): (&Descriptor, &Layout),
        body: &'i [u8],
    ) -> Option<u64> {
        let start = self.data.records.len();
        let flags = self.scan_part((descriptor, layout), body, start, layout.flags)?;
        let is_whole = flags & HAS_REQUIRED != 0 && layout.has_met_required(flags);
        self.end_scan(descriptor, start, if is_whole { flags & !HAS_REQUIRED } else { flags })
    }

    /// Scans one part of a message whose records begin at `start`, and adds to its `flags`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn scan_part(
        &mut self,
        (descriptor, layout): (&Descriptor, &Layout),
        mut input: &'i [u8],
        start: usize,
        mut flags: u64,
    ) -> Option<u64> {
        let short = layout.by_number.first_chunk::<SHORT_TAGS>()?;
        while let [first, ref rest @ ..] = *input {
            let mut tag = u32::from(first);
            let mut entry = &short[get_tag_field_number(tag) as usize % SHORT_TAGS];
            if entry.tag == tag {
                input = rest;
            } else {
                let field = input;
                tag = read::tag(&mut input)?;
                let Some(found) = layout.find(tag) else {
                    input = self.unknown(descriptor, field, flags & HAS_UNKNOWN != 0)?;
                    flags |= HAS_UNKNOWN;
                    continue;
                };
                entry = found;
            }
            if flags & entry.conflicts != 0 {
                rarely();
                flags |= NEEDS_NORMALIZING;
            }
            flags |= entry.flags;
            // A few branches are predicted better, and cost less, than one jump through a table.
            let head = entry.head;
            let (bits, nonzero) = if head.op < Op::String {
                match numbers::singular(descriptor, head, &mut input)? {
                    Ok(bits) => (bits, bits),
                    Err(number) => {
                        flags = self.unknown_number(descriptor, head, number, flags)?;
                        continue;
                    }
                }
            } else if let Op::Numbers | Op::ClosedEnums = head.op {
                (input, flags) = match head.op {
                    Op::Numbers => (self.numbers(entry, tag, input, start)?, flags),
                    _ => self.closed_enums((descriptor, head), tag, input, start, flags)?,
                };
                continue;
            } else {
                let span = self.delimited(head, &mut input)?;
                (span.bits(), span.len.into())
            };
            // A zero without presence is dropped, unless it may have to replace an earlier value.
            if nonzero | u64::from(entry.keeps_zero) == 0 {
                rarely();
                if flags & NEEDS_NORMALIZING == 0 {
                    continue;
                }
            }
            self.data.records.push(Record { head, span: Span::from_bits(bits) });
        }
        Some(flags)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end_scan(
        &mut self,
        descriptor: &Descriptor,
        start: usize,
        flags: u64,
    ) -> Option<u64> {
        if flags & (NEEDS_NORMALIZING | HAS_UNKNOWN) != 0 {
            self.finish_scan(descriptor, start, flags)?;
        }
        Some(flags)
    }

    /// Reads a string, bytes or a message, and gives its span of the whole input.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn delimited(&self, head: Head, input: &mut &'i [u8]) -> Option<Span> {
        let bytes = read::delimited(input)?;
        let (start, len) = (bytes.as_ptr().addr() - self.input.as_ptr().addr(), bytes.len());
        let is_text = matches!(head.op, Op::String | Op::StringElement);
        (!is_text || utf8::starts_valid(&self.input[start..], len)).then(|| Span::new(start, len))
    }

    /// Keeps the unknown fields that start `input`, and gives the rest. It declines a group or an extension.
    #[inline(never)]
    fn unknown(
        &mut self,
        descriptor: &Descriptor,
        mut input: &'i [u8],
        has_unknown: bool,
    ) -> Option<&'i [u8]> {
        let (keeps, levels) = (!self.decoder.options.discard_unknown, self.decoder.levels_left());
        if let (run @ [_, ..], rest) = self.decoder.unknown_run(descriptor, input) {
            self.unknown_fields(has_unknown).extend_from_slice(if keeps { run } else { &[] });
            return Some(rest);
        }
        let tag @ (number, wire_type) = raw::tag(&mut input).ok()?;
        let field = self.decoder.find_field(descriptor, number);
        if wire_type == WireType::EndGroup
            || field.is_some_and(|it| it.is_extension() || accepts(it, wire_type))
        {
            return None;
        }
        let kept = self.unknown_fields(has_unknown);
        let keep = |number, value: raw::RawValue<'_>| {
            if keeps {
                value.append(number, kept);
            }
        };
        raw::walk_field(&mut input, tag, levels, keep).ok()?;
        Some(input)
    }

    /// The buffer to which the current message appends its unknown fields.
    pub(super) fn unknown_fields(&mut self, has_some: bool) -> &mut Vec<u8> {
        let kept = &mut self.data.rare.get_or_insert_default().unknown;
        if !has_some {
            self.first_unknown = kept.len();
        }
        kept
    }

    #[inline(never)]
    fn finish_scan(&mut self, descriptor: &Descriptor, start: usize, flags: u64) -> Option<()> {
        if flags & NEEDS_NORMALIZING != 0 {
            self.normalize(descriptor, start);
        }
        if flags & HAS_UNKNOWN != 0
            && let len @ 1.. = self.data.rare.as_ref()?.unknown.len() - self.first_unknown
        {
            let span = Span::new(self.first_unknown, len);
            self.data.records.push(Record { head: Head::UNKNOWN, span });
        }
        Some(())
    }
}
