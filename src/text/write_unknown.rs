//! Lays out unknown fields as text, guessing as Java does which bytes are messages.

use super::write::Writer;
use crate::Result;
use crate::descriptor::Descriptor;
use crate::error::REDACTED;
use crate::textual::numeral::Numeral;
use crate::wire::raw::{self, RawValue};
use crate::wire::{WireType, read, varint};

/// A field without a schema. The pieces of a group follow its start directly.
struct Piece<'a> {
    number: u32,
    value: RawValue<'a>,
    /// How many pieces lie inside this one, if it starts a group.
    inside: usize,
}

/// The fields that some bytes hold.
struct Scan<'a> {
    pieces: Vec<Piece<'a>>,
    /// How many groups were open at most.
    levels: usize,
    /// Whether writing the pieces would give the same bytes.
    is_exact: bool,
}

impl<'a> Scan<'a> {
    /// Reads `bytes` as Java would, which keeps only the low 32 bits of a tag or a length.
    fn of(mut bytes: &'a [u8]) -> Option<Self> {
        let mut scan = Self { pieces: Vec::new(), levels: 0, is_exact: true };
        let mut open = Vec::new();
        while !bytes.is_empty() {
            let tag = scan.varint(&mut bytes, u32::MAX.into())? as u32;
            let number = Some(tag >> 3).filter(|&number| number > 0)?;
            let value = match WireType::of_tag(tag)? {
                WireType::Varint => RawValue::Varint(scan.varint(&mut bytes, u64::MAX)?),
                WireType::Fixed32 => RawValue::Fixed32(read::fixed32(&mut bytes)?),
                WireType::Fixed64 => RawValue::Fixed64(read::fixed64(&mut bytes)?),
                WireType::LengthDelimited => {
                    let len = scan.varint(&mut bytes, u32::MAX.into())? as usize;
                    RawValue::Delimited(bytes.split_off(..len)?)
                }
                WireType::StartGroup => {
                    open.push(scan.pieces.len());
                    scan.levels = scan.levels.max(open.len());
                    RawValue::StartGroup
                }
                WireType::EndGroup => {
                    let start = open.pop().filter(|&start| scan.pieces[start].number == number)?;
                    scan.pieces[start].inside = scan.pieces.len() - start - 1;
                    continue;
                }
            };
            scan.pieces.push(Piece { number, value, inside: 0 });
        }
        open.is_empty().then_some(scan)
    }

    fn varint(&mut self, bytes: &mut &[u8], mask: u64) -> Option<u64> {
        let before = *bytes;
        let value = read::varint(bytes)? & mask;
        let len = before.len() - bytes.len();
        self.is_exact &=
            len == varint::len(value) && u64::from(before[len - 1]) == value >> (7 * (len - 1));
        Some(value)
    }
}

impl Writer<'_, '_> {
    /// Writes fields that are known to be well-formed, of a message of type `owner` if that is known.
    pub(super) fn unknown(&mut self, owner: Option<&Descriptor>, encoded: &[u8]) -> Result<()> {
        let scan = Scan::of(encoded).ok_or_else(|| raw::truncated("the unknown fields"))?;
        self.pieces(owner, &scan.pieces)
    }

    fn pieces(&mut self, owner: Option<&Descriptor>, mut pieces: &[Piece<'_>]) -> Result<()> {
        let mut fields = Vec::new();
        while let Some((piece, rest)) = pieces.split_first() {
            fields.push((piece, &rest[..piece.inside]));
            pieces = &rest[piece.inside..];
        }
        if !self.options.lossless {
            fields.sort_by_key(|(piece, _)| (piece.number, java_rank(piece.value)));
        }
        for (piece, inside) in fields {
            self.start_line();
            if self.options.redact && self.redaction.hides_unknown(owner, piece.number) {
                piece.number.append_to(self.out);
                [": ", REDACTED].into_iter().for_each(|part| self.out.put(part));
                self.end_line()?;
            } else if let RawValue::StartGroup = piece.value {
                piece.number.append_to(self.out);
                self.block(|writer| writer.pieces(None, inside))?;
            } else {
                self.raw_field(piece.number, piece.value)?;
            }
        }
        Ok(())
    }

    /// Writes a field that is not a group, on a line that has been started.
    pub(super) fn raw_field(&mut self, number: u32, value: RawValue<'_>) -> Result<()> {
        number.append_to(self.out);
        self.out.push(b':');
        if let RawValue::Delimited(bytes) = value
            && let Some(scan) = Scan::of(bytes)
            && scan.levels < self.depth.levels_left() as usize
            && (scan.is_exact || !self.options.lossless)
        {
            return self.block(|writer| writer.pieces(None, &scan.pieces));
        }
        self.out.push(b' ');
        match value {
            RawValue::Delimited(bytes) => self.quoted(bytes, true)?,
            RawValue::Fixed32(bits) => self.out.put(format!("{bits:#010x}")),
            RawValue::Fixed64(bits) => self.out.put(format!("{bits:#018x}")),
            _ => value.word().append_to(self.out),
        }
        self.end_line()
    }
}

/// Java's order among the values of one number.
fn java_rank(value: RawValue<'_>) -> u8 {
    match value {
        RawValue::Varint(_) => 0,
        RawValue::Fixed32(_) => 1,
        RawValue::Fixed64(_) => 2,
        RawValue::Delimited(_) => 3,
        RawValue::StartGroup | RawValue::EndGroup => 4,
    }
}
