//! Reads fields without a schema, cut ones too, and guesses whether bytes are text or a message.

use protomirror::wire::slice::{self, RawValue};
use protomirror::wire::{WireType, get_tag_field_number};

/// A field on the wire.
#[derive(Clone, Copy)]
pub struct RawField<'b> {
    pub number: u32,
    pub value: RawValue<'b>,
    /// How many bytes of a length-delimited value lie past the end of the input.
    pub missing: u64,
}

/// Takes a field from the front of `rest`. Of a length-delimited value that is cut short, it takes
/// what is there. On any other fault, `rest` stays as it was.
#[inline]
pub fn field<'b>(rest: &mut &'b [u8]) -> protomirror::Result<RawField<'b>> {
    match slice::field(rest) {
        Ok((number, value)) => Ok(RawField { number, value, missing: 0 }),
        Err(error) => cut_field(rest).ok_or(error),
    }
}

fn cut_field<'b>(rest: &mut &'b [u8]) -> Option<RawField<'b>> {
    let mut body = *rest;
    let tag = slice::tag(&mut body)?;
    WireType::of_tag(tag).filter(|&it| it == WireType::LengthDelimited)?;
    let missing = slice::varint(&mut body)? - body.len() as u64;
    *rest = &body[body.len()..];
    Some(RawField { number: get_tag_field_number(tag), value: RawValue::Delimited(body), missing })
}

/// Whether `bytes` are well-formed fields, whatever those hold. If the bytes were cut off, the last
/// field may be incomplete.
pub fn are_fields(mut bytes: &[u8], are_cut_off: bool) -> bool {
    /// The most bytes that a tag and a number take.
    const MAX_FIELD_HEAD: usize = 15;
    let mut open = Vec::new();
    while !bytes.is_empty() {
        let Ok(RawField { number, value, missing }) = field(&mut bytes) else {
            return are_cut_off && bytes.len() < MAX_FIELD_HEAD;
        };
        match value {
            _ if missing > 0 => return are_cut_off,
            RawValue::StartGroup => open.push(number),
            RawValue::EndGroup if open.pop() != Some(number) => return false,
            _ => {}
        }
    }
    open.is_empty() || are_cut_off
}

/// Whether `bytes` read as text. The first control character settles it, so messages cost little.
pub fn are_text(bytes: &[u8], are_cut_off: bool) -> bool {
    // A newline is also the commonest first byte of a message.
    bytes.first() != Some(&b'\n')
        && bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
        && str::from_utf8(bytes)
            .err()
            .is_none_or(|error| are_cut_off && error.error_len().is_none())
}
