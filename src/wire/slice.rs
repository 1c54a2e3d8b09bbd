//! Reads tags and values from the front of a slice, without a schema, as Go's `protowire` does.
//!
//! Each function advances the slice past what it read, and copies nothing. [`field`] explains
//! malformed input. The others are for hot loops: they only give `None`, and may have advanced.
//!
//! ```
//! use protomirror::wire::slice::{self, RawValue};
//!
//! let mut input: &[u8] = b"\x08\x96\x01\x12\x03tea";
//! assert_eq!(slice::field(&mut input)?, (1, RawValue::Varint(150)));
//! assert_eq!(slice::field(&mut input)?, (2, RawValue::Delimited(b"tea")));
//! assert!(input.is_empty());
//! # Ok::<(), protomirror::Error>(())
//! ```

pub use super::raw::RawValue;
pub use super::read::{delimited, fixed32, fixed64, varint};
use super::{WireType, get_tag_field_number, raw, read};
use crate::Result;

/// Reads a field's number and value. A group's start and end each count as a field.
///
/// # Errors
///
/// If the field is malformed or incomplete. `input` then stays as it was.
#[inline]
pub fn field<'a>(input: &mut &'a [u8]) -> Result<(u32, RawValue<'a>)> {
    let mut rest = *input;
    let read = tag(&mut rest).and_then(|tag| {
        Some((get_tag_field_number(tag), value(&mut rest, WireType::of_tag(tag)?)?))
    });
    let field = read.map_or_else(|| explain(input), Ok)?;
    *input = rest;
    Ok(field)
}

/// Reads a field that is known to be malformed again, with the reader that describes faults.
#[cold]
fn explain(mut input: &[u8]) -> Result<(u32, RawValue<'_>)> {
    let (number, wire_type) = raw::tag(&mut input)?;
    Ok((number, raw::value(&mut input, wire_type)?))
}

/// Reads a tag, which must fit in 32 bits and have a field number other than 0.
///
/// [`WireType::of_tag`] and [`get_tag_field_number`] take it apart.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tag(input: &mut &[u8]) -> Option<u32> {
    if let [tag @ 8..0x80, ref rest @ ..] = **input {
        *input = rest;
        return Some(tag.into());
    }
    read::tag(input).filter(|&tag| get_tag_field_number(tag) != 0)
}

/// Reads the value that follows a tag of `wire_type`. A group's tags have none, and take no input.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn value<'a>(input: &mut &'a [u8], wire_type: WireType) -> Option<RawValue<'a>> {
    Some(match wire_type {
        WireType::Varint => RawValue::Varint(varint(input)?),
        WireType::Fixed64 => RawValue::Fixed64(fixed64(input)?),
        WireType::LengthDelimited => RawValue::Delimited(delimited(input)?),
        WireType::StartGroup => RawValue::StartGroup,
        WireType::EndGroup => RawValue::EndGroup,
        WireType::Fixed32 => RawValue::Fixed32(fixed32(input)?),
    })
}

/// Reads the rest of group `number`, whose start tag has been read, and gives the bytes before its
/// end tag. At most `levels` groups may be open at once, this one included.
pub fn group<'a>(input: &mut &'a [u8], number: u32, levels: u32) -> Option<&'a [u8]> {
    let (whole, mut open) = (*input, vec![number]);
    while open.len() <= levels as usize {
        let body = &whole[..whole.len() - input.len()];
        match field(input).ok()? {
            (number, RawValue::StartGroup) => open.push(number),
            (number, RawValue::EndGroup) if open.pop() != Some(number) => return None,
            _ if open.is_empty() => return Some(body),
            _ => {}
        }
    }
    None
}
