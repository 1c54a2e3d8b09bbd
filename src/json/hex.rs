//! The `bytes` fields that are spelled in hex, not in base64.

use crate::descriptor::{FieldDescriptor, FieldType};

/// Whether a `bytes` field is spelled in hex: it is one of the `chosen` fields, or an id of OTLP.
pub(super) fn is_hex(field: &FieldDescriptor, chosen: &[FieldDescriptor]) -> bool {
    let field = field.get_map_value_field().unwrap_or(field);
    let is_chosen = |it: &FieldDescriptor| it.get_map_value_field().unwrap_or(it) == field;
    field.get_type() == FieldType::Bytes && (is_otlp_id(field) || chosen.iter().any(is_chosen))
}

/// Whether a field is one of OTLP's trace and span ids. Its specification has them in hex, which
/// would also parse as base64, but to other bytes.
pub(super) fn is_otlp_id(field: &FieldDescriptor) -> bool {
    matches!(field.get_name(), "trace_id" | "span_id" | "parent_span_id")
        && field.get_full_name().starts_with("opentelemetry.proto.")
}

pub(super) fn encode(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
}

pub(crate) fn decode(text: &str) -> Option<Vec<u8>> {
    let (pairs, []) = text.as_bytes().as_chunks() else { return None };
    let digit = |digit: u8| char::from(digit).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}
