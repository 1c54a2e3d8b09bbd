//! Shows a field's value, by its declared type if that is known and fits the wire.

use protomirror::descriptor::{FieldDescriptor, FieldType as Type, wire_type_of};
use protomirror::reflect::ValueRef;
use protomirror::text::escape_bytes;
use protomirror::wire::{CodedInputStream, WireType};

use super::scan::Raw;

/// The most bytes of a string, and the most elements of a packed list, that are shown.
const SHOWN_BYTES: usize = 64;
const SHOWN_ELEMENTS: usize = 16;

/// Whether a parser would read `raw` as `field`, rather than keep it as an unknown field.
pub fn fits(field: &FieldDescriptor, raw: Raw<'_>) -> bool {
    match raw {
        Raw::Delimited(..) => {
            matches!(field.get_type(), Type::String | Type::Bytes | Type::Message)
                || field.is_packable()
        }
        Raw::StartGroup => field.get_type() == Type::Group,
        _ => number(field, raw).is_some(),
    }
}

/// A value that is not a message, or why a parser would refuse it.
pub fn show(field: Option<&FieldDescriptor>, raw: Raw<'_>) -> Result<String, String> {
    match (field, raw) {
        (Some(field), Raw::Delimited(bytes, _)) if field.is_packable() => packed(field, bytes),
        (Some(field), Raw::Delimited(bytes, declared))
            if field.get_type() == Type::String
                && field.needs_utf8_check()
                && bytes.len() as u64 == declared
                && str::from_utf8(bytes).is_err() =>
        {
            Err(format!("{} is not UTF-8", quoted(bytes)))
        }
        _ => Ok(field
            .and_then(|field| number(field, raw))
            .map_or_else(|| guess(raw), |it| it.to_string())),
    }
}

/// Whether [`show`] would surely succeed, at a fraction of its cost.
pub fn is_sound(field: Option<&FieldDescriptor>, raw: Raw<'_>) -> bool {
    let (Some(field), Raw::Delimited(bytes, _)) = (field, raw) else { return true };
    match wire_type_of(field.get_type()) {
        WireType::Fixed32 => bytes.len() % 4 == 0,
        WireType::Fixed64 => bytes.len() % 8 == 0,
        WireType::Varint => bytes
            .split_inclusive(|&it| it < 0x80)
            .all(|it| it.len() <= 10 && it[it.len() - 1] < 0x80),
        _ => field.get_type() != Type::String || bytes.is_ascii() || str::from_utf8(bytes).is_ok(),
    }
}

pub fn guess(raw: Raw<'_>) -> String {
    match raw {
        Raw::Varint(word) if (word as i64) < 0 => format!("{word} (signed {})", word as i64),
        Raw::Varint(word) => word.to_string(),
        Raw::Fixed32(word) => {
            format!("{word:#010x} (float {})", ValueRef::F32(f32::from_bits(word)))
        }
        Raw::Fixed64(word) => {
            format!("{word:#018x} (double {})", ValueRef::F64(f64::from_bits(word)))
        }
        Raw::Delimited(bytes, _) => quoted(bytes),
        Raw::StartGroup | Raw::EndGroup => String::new(),
    }
}

fn quoted(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(SHOWN_BYTES)];
    let text = start.utf8_chunks().next().map(|chunk| chunk.valid());
    let shown = match text.filter(|_| super::scan::are_text(start, start.len() < bytes.len())) {
        Some(text) => format!("{text:?}"),
        None => format!("\"{}\"", escape_bytes(start)),
    };
    if start.len() < bytes.len() { format!("{shown}... ({} bytes)", bytes.len()) } else { shown }
}

fn number<'f>(field: &'f FieldDescriptor, raw: Raw<'_>) -> Option<ValueRef<'f>> {
    Some(match (field.get_type(), raw) {
        (Type::Bool, Raw::Varint(word)) => ValueRef::Bool(word != 0),
        (Type::Enum, Raw::Varint(word)) => ValueRef::Enum(field.get_enum_type()?, word as i32),
        (Type::Int32, Raw::Varint(word)) => ValueRef::I32(word as i32),
        (Type::Uint32, Raw::Varint(word)) => ValueRef::U32(word as u32),
        (Type::Sint32, Raw::Varint(word)) => {
            ValueRef::I32(CodedInputStream::decode_zig_zag32(word as u32))
        }
        (Type::Sint64, Raw::Varint(word)) => {
            ValueRef::I64(CodedInputStream::decode_zig_zag64(word))
        }
        (Type::Int64, Raw::Varint(word)) | (Type::Sfixed64, Raw::Fixed64(word)) => {
            ValueRef::I64(word as i64)
        }
        (Type::Uint64, Raw::Varint(word)) | (Type::Fixed64, Raw::Fixed64(word)) => {
            ValueRef::U64(word)
        }
        (Type::Double, Raw::Fixed64(word)) => ValueRef::F64(f64::from_bits(word)),
        (Type::Fixed32, Raw::Fixed32(word)) => ValueRef::U32(word),
        (Type::Sfixed32, Raw::Fixed32(word)) => ValueRef::I32(word as i32),
        (Type::Float, Raw::Fixed32(word)) => ValueRef::F32(f32::from_bits(word)),
        _ => return None,
    })
}

fn packed(field: &FieldDescriptor, bytes: &[u8]) -> Result<String, String> {
    let mut input = CodedInputStream::from_bytes(bytes);
    let (mut shown, mut count) = (Vec::new(), 0);
    while input.get_total_bytes_read() < bytes.len() as u64 {
        let raw = match field.get_type() {
            Type::Fixed32 | Type::Sfixed32 | Type::Float => input.read_fixed32().map(Raw::Fixed32),
            Type::Fixed64 | Type::Sfixed64 | Type::Double => input.read_fixed64().map(Raw::Fixed64),
            _ => input.read_raw_varint64().map(Raw::Varint),
        };
        let raw = raw.map_err(|error| format!("after {count} elements, {}", error.message()))?;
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
