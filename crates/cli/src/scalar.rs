//! One scalar as text.

use protomirror::reflect::ValueRef;
use protomirror::text;

/// As the text format has it. A list has no such form, and gives nothing.
pub fn literal(value: ValueRef<'_>) -> String {
    let mut printed = Vec::new();
    let _ = text::printer().escaping_non_ascii(false).print_field_value(value, &mut printed);
    String::from_utf8_lossy(&printed).into()
}

/// Like [`literal`], but without quotes, and a string without escapes.
pub fn plain(value: ValueRef<'_>) -> String {
    match value {
        ValueRef::String(string) => string.to_owned(),
        ValueRef::Bytes(bytes) => text::escape_bytes(bytes),
        _ => literal(value),
    }
}
