//! A field's value in the form that the columns take.

use protomirror::wire::slice::{self, RawValue};
use protomirror::wire::{WireType, get_tag_field_number};

/// A field's value: its bits if it is a number, and otherwise its bytes.
///
/// The plan already says which it is, so unlike a [`RawValue`] it has no variant to test.
#[derive(Clone, Copy, Default)]
pub(super) struct Value<'a> {
    pub(super) bits: u64,
    pub(super) bytes: &'a [u8],
}

impl Value<'_> {
    #[inline]
    pub(super) fn number(bits: u64) -> Self {
        Self { bits, bytes: &[] }
    }
}

/// Reads the next field's tag and value. A group's value is its fields, and groups may nest `levels`
/// deep. `None` is malformed input, which the runtime's parser then explains.
///
/// A call would keep `input` in memory, which costs a tenth of a conversion.
#[inline(always)]
pub(super) fn read_field<'a>(input: &mut &'a [u8], levels: u32) -> Option<(u32, Value<'a>)> {
    let tag = slice::tag(input)?;
    let value = match WireType::of_tag(tag)? {
        WireType::StartGroup => {
            // Lending `input` itself would keep it in memory too.
            let mut rest = *input;
            let bytes = slice::group(&mut rest, get_tag_field_number(tag), levels)?;
            *input = rest;
            Value { bits: 0, bytes }
        }
        wire_type => read(input, wire_type)?,
    };
    Some((tag, value))
}

/// Reads a value of any wire type but a group's.
#[inline(always)]
pub(super) fn read<'a>(input: &mut &'a [u8], wire_type: WireType) -> Option<Value<'a>> {
    match slice::value(input, wire_type)? {
        RawValue::Varint(bits) | RawValue::Fixed64(bits) => Some(Value::number(bits)),
        RawValue::Fixed32(bits) => Some(Value::number(bits.into())),
        RawValue::Delimited(bytes) => Some(Value { bits: 0, bytes }),
        RawValue::StartGroup | RawValue::EndGroup => None,
    }
}

#[inline]
pub(super) fn is_utf8(bytes: &[u8]) -> bool {
    bytes.is_ascii() || str::from_utf8(bytes).is_ok()
}
