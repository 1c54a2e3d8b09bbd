//! Decodes string literals, and spells default values as a descriptor holds them.

use std::fmt::{LowerExp, Write};
use std::str::FromStr;

use crate::literal::{self, Escape, take_digits};

pub(super) use crate::literal::unsigned as integer;

/// Takes what follows a backslash off the front of `rest`. As in protoc, two escapes may spell a
/// surrogate pair, and a code point may have 21 bits.
pub(super) fn take_escape(rest: &mut &[u8]) -> Option<Escape> {
    let escape = literal::take_escape(rest).ok()?;
    if let Escape::CodePoint(high @ 0xd800..0xdc00) = escape
        && let Some(mut after) = rest.strip_prefix(b"\\u")
        && let Some(low @ 0xdc00..0xe000) = take_digits(&mut after, 16, 4, 4)
    {
        *rest = after;
        return Some(Escape::CodePoint(0x1_0000 + ((high & 0x3ff) << 10 | low & 0x3ff)));
    }
    Some(escape).filter(|it| !matches!(it, Escape::CodePoint(0x20_0000..)))
}

/// Appends the value of a string token to `value`.
pub(super) fn append_string(token: &[u8], value: &mut Vec<u8>) {
    let mut rest = token.get(1..token.len() - 1).unwrap_or_default();
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        value.extend(&rest[..backslash]);
        rest = &rest[backslash + 1..];
        match take_escape(&mut rest) {
            Some(Escape::Byte(byte)) => value.push(byte),
            Some(Escape::CodePoint(code)) => match char::from_u32(code) {
                Some(character) => value.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                // As in protoc, a lone surrogate is encoded, and a code past Unicode stays an escape.
                None if code <= 0xffff => {
                    value.extend([0xed, 0x80 | (code >> 6) as u8 & 0x3f, 0x80 | code as u8 & 0x3f]);
                }
                None => value.extend(format!("\\U{code:08x}").bytes()),
            },
            None => {}
        }
    }
    value.extend(rest);
}

/// `bytes` with C's escapes for all but printable ASCII.
pub(super) fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b'\n' | b'\r' | b'\t' | b' '..=b'~' => text.extend(byte.escape_ascii().map(char::from)),
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text
}

pub(super) fn double_text(value: f64) -> String {
    round_trip_text(value, 15, 17)
}

pub(super) fn float_text(value: f32) -> String {
    // protoc gives a subnormal nine digits, because C reports underflow when it reads six back.
    round_trip_text(value, if value.is_subnormal() { 9 } else { 6 }, 9)
}

/// Formats `value` with `few` significant digits if that parses back to it, and otherwise with
/// `many`.
fn round_trip_text<F>(value: F, few: usize, many: usize) -> String
where
    F: LowerExp + FromStr + PartialEq + Copy,
{
    let short = general_format(value, few);
    if short.parse().is_ok_and(|read: F| read == value) {
        short
    } else {
        general_format(value, many)
    }
}

/// Formats `value` as C's `%.*g` does.
fn general_format(value: impl LowerExp, precision: usize) -> String {
    let scientific = format!("{value:.*e}", precision - 1);
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return scientific.to_ascii_lowercase();
    };
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let (sign, mantissa) = mantissa.split_at(usize::from(mantissa.starts_with('-')));
    let digits = mantissa.replace('.', "");
    let decimal = |whole: &str, fraction: &str| match fraction.trim_end_matches('0') {
        "" => format!("{sign}{whole}"),
        fraction => format!("{sign}{whole}.{fraction}"),
    };
    match usize::try_from(exponent) {
        Ok(last) if last < precision => decimal(&digits[..=last], &digits[last + 1..]),
        Err(_) if exponent >= -4 => decimal("0", &("0".repeat((-1 - exponent) as usize) + &digits)),
        _ => format!("{}e{exponent:+03}", decimal(&digits[..1], &digits[1..])),
    }
}
