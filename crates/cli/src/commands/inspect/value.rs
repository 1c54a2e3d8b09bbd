//! Shows a field's value, by its declared type if that is known and fits the wire.

use protomirror::descriptor::{FieldDescriptor, FieldType as Type, wire_type_of};
use protomirror::reflect::ValueRef;
use protomirror::text::escape_bytes;
use protomirror::wire::slice::{self, RawValue};
use protomirror::wire::{CodedInputStream, WireType};

/// The most bytes of a string, and the most elements of a packed list, that are shown.
const SHOWN_BYTES: usize = 64;
const SHOWN_ELEMENTS: usize = 16;

/// Whether a parser would read `raw` as `field`, rather than keep it as an unknown field.
pub fn fits(field: &FieldDescriptor, raw: RawValue<'_>) -> bool {
    match raw {
        RawValue::Delimited(_) => {
            matches!(field.get_type(), Type::String | Type::Bytes | Type::Message)
                || field.is_packable()
        }
        RawValue::StartGroup => field.get_type() == Type::Group,
        _ => number(field, raw).is_some(),
    }
}

/// The text for a value that is not a message. The error says why a parser would refuse the value.
pub fn show(
    field: Option<&FieldDescriptor>,
    raw: RawValue<'_>,
    is_cut_off: bool,
) -> Result<String, String> {
    match (field, raw) {
        (Some(field), RawValue::Delimited(bytes)) if field.is_packable() => packed(field, bytes),
        (Some(field), RawValue::Delimited(bytes))
            if field.get_type() == Type::String
                && field.needs_utf8_check()
                && !is_cut_off
                && str::from_utf8(bytes).is_err() =>
        {
            // The error goes to logs, and the string may be a secret.
            Err("the string is not UTF-8".to_owned())
        }
        _ => Ok(field
            .and_then(|field| number(field, raw))
            .map_or_else(|| guess(raw), |it| it.to_string())),
    }
}

/// Whether [`show`] would surely succeed, at a fraction of its cost.
pub fn is_sound(field: Option<&FieldDescriptor>, raw: RawValue<'_>) -> bool {
    let (Some(field), RawValue::Delimited(bytes)) = (field, raw) else { return true };
    match wire_type_of(field.get_type()) {
        WireType::Fixed32 => bytes.len() % 4 == 0,
        WireType::Fixed64 => bytes.len() % 8 == 0,
        WireType::Varint => bytes
            .split_inclusive(|&it| it < 0x80)
            .all(|it| it.len() <= 10 && it[it.len() - 1] < 0x80),
        _ => field.get_type() != Type::String || bytes.is_ascii() || str::from_utf8(bytes).is_ok(),
    }
}

/// The text for a value of unknown type, with its likely readings.
pub fn guess(raw: RawValue<'_>) -> String {
    match raw {
        RawValue::Varint(word) if (word as i64) < 0 => format!("{word} (signed {})", word as i64),
        RawValue::Varint(word) => word.to_string(),
        RawValue::Fixed32(word) => {
            format!("{word:#010x} (float {})", ValueRef::F32(f32::from_bits(word)))
        }
        RawValue::Fixed64(word) => {
            format!("{word:#018x} (double {})", ValueRef::F64(f64::from_bits(word)))
        }
        RawValue::Delimited(bytes) => quoted(bytes),
        RawValue::StartGroup | RawValue::EndGroup => String::new(),
    }
}

/// The start of `bytes` in quotes: as text if they are that, and else with C's escapes.
fn quoted(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(SHOWN_BYTES)];
    let text = start.utf8_chunks().next().map(|chunk| chunk.valid());
    let shown = match text.filter(|_| super::scan::are_text(start, start.len() < bytes.len())) {
        Some(text) => format!("{text:?}"),
        None => format!("\"{}\"", escape_bytes(start)),
    };
    if start.len() < bytes.len() { format!("{shown}... ({} bytes)", bytes.len()) } else { shown }
}

/// `raw` as a value of `field`, if that is a number, bool or enum of this wire type.
fn number<'f>(field: &'f FieldDescriptor, raw: RawValue<'_>) -> Option<ValueRef<'f>> {
    Some(match (field.get_type(), raw) {
        (Type::Bool, RawValue::Varint(word)) => ValueRef::Bool(word != 0),
        (Type::Enum, RawValue::Varint(word)) => ValueRef::Enum(field.get_enum_type()?, word as i32),
        (Type::Int32, RawValue::Varint(word)) => ValueRef::I32(word as i32),
        (Type::Uint32, RawValue::Varint(word)) => ValueRef::U32(word as u32),
        (Type::Sint32, RawValue::Varint(word)) => {
            ValueRef::I32(CodedInputStream::decode_zig_zag32(word as u32))
        }
        (Type::Sint64, RawValue::Varint(word)) => {
            ValueRef::I64(CodedInputStream::decode_zig_zag64(word))
        }
        (Type::Int64, RawValue::Varint(word)) | (Type::Sfixed64, RawValue::Fixed64(word)) => {
            ValueRef::I64(word as i64)
        }
        (Type::Uint64, RawValue::Varint(word)) | (Type::Fixed64, RawValue::Fixed64(word)) => {
            ValueRef::U64(word)
        }
        (Type::Double, RawValue::Fixed64(word)) => ValueRef::F64(f64::from_bits(word)),
        (Type::Fixed32, RawValue::Fixed32(word)) => ValueRef::U32(word),
        (Type::Sfixed32, RawValue::Fixed32(word)) => ValueRef::I32(word as i32),
        (Type::Float, RawValue::Fixed32(word)) => ValueRef::F32(f32::from_bits(word)),
        _ => return None,
    })
}

/// The first elements of a packed list. The error says where the list is cut or malformed.
fn packed(field: &FieldDescriptor, mut bytes: &[u8]) -> Result<String, String> {
    let (mut shown, mut count) = (Vec::new(), 0);
    while !bytes.is_empty() {
        let raw = slice::value(&mut bytes, wire_type_of(field.get_type()));
        let raw =
            raw.ok_or_else(|| format!("after {count} elements, one is cut short or too long"))?;
        count += 1;
        if count <= SHOWN_ELEMENTS {
            shown.extend(number(field, raw).map(|it| it.to_string()));
        }
    }
    Ok(match count > SHOWN_ELEMENTS {
        true => format!("[{}, ...] ({count} elements)", shown.join(", ")),
        false => format!("[{}]", shown.join(", ")),
    })
}
