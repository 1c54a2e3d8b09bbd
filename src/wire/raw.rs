//! Reads fields without a schema, and says what is wrong with malformed ones.

use super::{WireType, get_tag_field_number, read, varint};
use crate::{Error, Result};

/// A field's value as the wire shows it, with one variant for each [`WireType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawValue<'a> {
    /// An integer, a bool or an enum's number. A `sint32` or `sint64` is still in zigzag.
    Varint(u64),
    /// The bits of a `fixed64`, `sfixed64` or `double`.
    Fixed64(u64),
    /// A string, bytes, a message or a packed list, without its length.
    Delimited(&'a [u8]),
    /// The start of a group, whose fields follow.
    StartGroup,
    /// The end of a group.
    EndGroup,
    /// The bits of a `fixed32`, `sfixed32` or `float`.
    Fixed32(u32),
}

impl RawValue<'_> {
    pub(crate) fn wire_type(self) -> WireType {
        match self {
            Self::Varint(_) => WireType::Varint,
            Self::Fixed64(_) => WireType::Fixed64,
            Self::Delimited(_) => WireType::LengthDelimited,
            Self::StartGroup => WireType::StartGroup,
            Self::EndGroup => WireType::EndGroup,
            Self::Fixed32(_) => WireType::Fixed32,
        }
    }

    /// The number on the wire, or zero for the kinds that carry none.
    pub(crate) fn word(self) -> u64 {
        match self {
            Self::Varint(word) | Self::Fixed64(word) => word,
            Self::Fixed32(word) => word.into(),
            _ => 0,
        }
    }

    /// Appends this value as field `number`, with every varint in its shortest form.
    pub(crate) fn append(self, number: u32, out: &mut Vec<u8>) {
        varint::append(self.wire_type().tag(number).into(), out);
        match self {
            Self::Varint(value) => varint::append(value, out),
            Self::Fixed64(value) => out.extend(value.to_le_bytes()),
            Self::Fixed32(value) => out.extend(value.to_le_bytes()),
            Self::Delimited(bytes) => {
                varint::append(bytes.len() as u64, out);
                out.extend_from_slice(bytes);
            }
            Self::StartGroup | Self::EndGroup => {}
        }
    }
}

/// Reads a tag. On an error, here and below, `input` is left at the start of the faulty item.
pub(crate) fn tag(input: &mut &[u8]) -> Result<(u32, WireType)> {
    let mut rest = *input;
    let Some(tag) = read::tag(&mut rest) else {
        varint(&mut { *input })?;
        return Err(Error::invalid_input("a tag is longer than 32 bits"));
    };
    let parts = split_tag(tag)?;
    *input = rest;
    Ok(parts)
}

pub(crate) fn split_tag(tag: u32) -> Result<(u32, WireType)> {
    match (get_tag_field_number(tag), WireType::of_tag(tag)) {
        (0, _) => Err(Error::invalid_input("a tag has the field number 0")),
        (number, Some(wire_type)) => Ok((number, wire_type)),
        (number, None) => Err(Error::invalid_input(format!(
            "field {number} has the invalid wire type {}",
            tag & 7
        ))),
    }
}

pub(crate) fn varint(input: &mut &[u8]) -> Result<u64> {
    let too_long = input.len() >= read::MAX_VARINT_LEN;
    read::varint(input).ok_or_else(|| match too_long {
        true => Error::invalid_input("a varint is longer than ten bytes"),
        false => truncated("a varint"),
    })
}

pub(crate) fn value<'a>(input: &mut &'a [u8], wire_type: WireType) -> Result<RawValue<'a>> {
    Ok(match wire_type {
        WireType::Varint => RawValue::Varint(varint(input)?),
        WireType::Fixed64 => {
            RawValue::Fixed64(read::fixed64(input).ok_or_else(|| truncated("an 8-byte value"))?)
        }
        WireType::Fixed32 => {
            RawValue::Fixed32(read::fixed32(input).ok_or_else(|| truncated("a 4-byte value"))?)
        }
        WireType::LengthDelimited => RawValue::Delimited(delimited(input)?),
        WireType::StartGroup => RawValue::StartGroup,
        WireType::EndGroup => RawValue::EndGroup,
    })
}

pub(crate) fn delimited<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let mut rest = *input;
    let len = varint(&mut rest)?;
    let split = usize::try_from(len).ok().and_then(|len| rest.split_at_checked(len));
    let (body, rest) = split.ok_or_else(|| overlong(len, rest.len() as u64))?;
    *input = rest;
    Ok(body)
}

/// Reads the value after a tag, a whole group included, and hands each piece to `visit`.
///
/// At most `levels` groups may be open at once.
pub(crate) fn walk_field<'a>(
    input: &mut &'a [u8],
    (mut number, mut wire_type): (u32, WireType),
    levels: u32,
    mut visit: impl FnMut(u32, RawValue<'a>),
) -> Result<()> {
    let mut open = Vec::new();
    loop {
        match wire_type {
            WireType::StartGroup if open.len() >= levels as usize => return Err(too_deep()),
            WireType::StartGroup => open.push(number),
            WireType::EndGroup => check_group_end(open.pop(), Some(number))?,
            _ => {}
        }
        visit(number, value(input, wire_type)?);
        if open.is_empty() || input.is_empty() {
            return check_group_end(open.pop(), None);
        }
        (number, wire_type) = tag(input)?;
    }
}

/// Splits off the leading fields whose numbers are `wanted`, as far as [`RawValue::append`] would write
/// the same bytes for them. A group or a fault ends the run too.
#[inline]
pub(crate) fn verbatim_run(input: &[u8], wanted: impl Fn(u32) -> bool) -> (&[u8], &[u8]) {
    let skip_field = |mut rest| {
        let tag = u32::try_from(shortest_varint(&mut rest)?).ok()?;
        let number = get_tag_field_number(tag);
        (number != 0 && wanted(number)).then_some(())?;
        let len = match WireType::of_tag(tag)? {
            WireType::Varint => shortest_varint(&mut rest).map(|_| 0)?,
            WireType::Fixed32 => 4,
            WireType::Fixed64 => 8,
            WireType::LengthDelimited => usize::try_from(shortest_varint(&mut rest)?).ok()?,
            WireType::StartGroup | WireType::EndGroup => return None,
        };
        rest.get(len..)
    };
    let mut rest = input;
    while let [_, ..] = rest
        && let Some(later) = skip_field(rest)
    {
        rest = later;
    }
    input.split_at(input.len() - rest.len())
}

#[inline]
fn shortest_varint(input: &mut &[u8]) -> Option<u64> {
    let (bytes, value) = (*input, read::varint(input)?);
    let is_shortest = match bytes.len() - input.len() {
        1 => true,
        read::MAX_VARINT_LEN => bytes[read::MAX_VARINT_LEN - 1] == 1,
        len => bytes[len - 1] != 0,
    };
    is_shortest.then_some(value)
}

/// The pieces of bytes that were validated when they were stored.
pub(crate) fn pieces(mut valid: &[u8]) -> impl Iterator<Item = (u32, RawValue<'_>)> {
    std::iter::from_fn(move || {
        let (number, wire_type) = split_tag(read::tag(&mut valid)?).ok()?;
        Some((number, value(&mut valid, wire_type).ok()?))
    })
}

/// The pieces of validated bytes, each with whether it belongs to a group.
pub(crate) fn pieces_by_nesting(valid: &[u8]) -> impl Iterator<Item = (bool, u32, RawValue<'_>)> {
    let mut open = 0_usize;
    pieces(valid).map(move |(number, value)| {
        open += usize::from(matches!(value, RawValue::StartGroup));
        let in_group = open > 0;
        open -= usize::from(matches!(value, RawValue::EndGroup));
        (in_group, number, value)
    })
}

/// Checks that a run of fields ended as it should: with the end of group `open`, or with none.
pub(crate) fn check_group_end(open: Option<u32>, found: Option<u32>) -> Result<()> {
    let message = match (open, found) {
        _ if open == found => return Ok(()),
        (Some(open), Some(found)) => format!("group {open} is closed by the end tag of {found}"),
        (Some(open), None) => format!("the input ends inside group {open}"),
        (None, found) => format!("the end tag of group {} has no start", found.unwrap_or(0)),
    };
    Err(Error::invalid_input(message))
}

pub(crate) fn truncated(what: &str) -> Error {
    Error::invalid_input(format!("the input ends inside {what}"))
}

pub(crate) fn overlong(declared: u64, remaining: u64) -> Error {
    Error::invalid_input(format!(
        "a length of {declared} is declared, but {remaining} bytes remain"
    ))
}

pub(crate) fn too_deep() -> Error {
    Error::invalid_input("messages are nested deeper than the recursion limit")
        .with_refusal(crate::Refusal::RecursionLimit)
}

pub(crate) fn too_large(limit: usize) -> Error {
    Error::invalid_input(format!("the message is larger than the size limit of {limit} bytes"))
}
