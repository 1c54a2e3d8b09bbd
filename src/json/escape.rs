//! The escapes of JSON strings.

use std::num::NonZeroU8;

use crate::textual::{Appender, Buffer, Stops, only};
use crate::wire::rarely;

/// The bytes that JSON requires to be escaped in a string.
pub(super) const SPECIAL: Stops<3> = Stops([(0, 0x1f), only(b'"'), only(b'\\')]);

/// The bytes at which Java's printer may escape: JSON's own, those with a meaning in HTML, and
/// `0xe2`, which starts U+2028 and U+2029.
const SPECIAL_IN_JAVA: Stops<6> =
    Stops([(0, 0x1f), only(b'"'), only(b'\\'), (b'&', b'\''), (b'<', b'>'), only(0xe2)]);

/// Writes a string in quotes if it is short and needs no escapes. Otherwise it returns `false`.
#[inline]
pub(super) fn write_short_string(appender: &mut Appender<'_>, text: &str) -> bool {
    SPECIAL_IN_JAVA.try_quote(text.as_bytes(), appender)
}

/// Writes a string in quotes, with the escapes that Java writes.
#[inline(never)]
pub(super) fn write_for_html(out: &mut Buffer, text: &str) {
    write_quoted(out, text.as_bytes(), SPECIAL_IN_JAVA);
}

/// Writes a string in quotes, with only the escapes that JSON requires.
#[inline(never)]
pub(crate) fn write_plainly(out: &mut Buffer, text: &str) {
    write_quoted(out, text.as_bytes(), SPECIAL);
}

#[inline]
fn write_quoted<const N: usize>(out: &mut Buffer, text: &[u8], stops: Stops<N>) {
    out.push(b'"');
    stops.copy_with(text, out, |stop, appender| Some(write_escape(appender, stop)));
    out.push(b'"');
}

/// Writes the escape for the first character of `text`, and returns the text after it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn write_escape<'t>(appender: &mut Appender<'_>, text: &'t [u8]) -> &'t [u8] {
    let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit & 15)];
    if text[0] == b'\n' {
        appender.padded(b"\\n", 2);
        return &text[1..];
    }
    rarely();
    match *text {
        [0xe2, 0x80, last @ (0xa8 | 0xa9), ref rest @ ..] => {
            appender.padded(&[b'\\', b'u', b'2', b'0', b'2', hex(last)], 6);
            return rest;
        }
        [0xe2, ..] => appender.byte(0xe2),
        [byte @ (b'"' | b'\\'), ..] => appender.padded(&[b'\\', byte], 2),
        [byte @ (0x08 | 0x09 | 0x0c | 0x0d), ..] => {
            appender.padded(&[b'\\', b"bt__fr"[usize::from(byte - 8)]], 2);
        }
        _ => appender.padded(&[b'\\', b'u', b'0', b'0', hex(text[0] >> 4), hex(text[0])], 6),
    }
    &text[1..]
}

/// Unescapes a string's characters into `out`, up to its closing quote or a fault. Returns the
/// input from there on.
#[inline]
pub(super) fn read_characters<'t>(text: &'t [u8], out: &mut Buffer) -> &'t [u8] {
    SPECIAL.copy_with(text, out, |stop, appender| {
        let [b'\\', letter, rest @ ..] = stop else { return None };
        let Some(byte) = MEANINGS[usize::from(*letter)] else {
            let (character, rest) = code_point(stop)?;
            let mut bytes = [0; 4];
            let len = character.encode_utf8(&mut bytes).len();
            appender.padded(&bytes, len);
            return Some(rest);
        };
        appender.byte(byte.get());
        Some(rest)
    })
}

/// For each letter after a backslash, the byte that the escape stands for.
static MEANINGS: [Option<NonZeroU8>; 256] = {
    let (letters, bytes) = (b"\"\\/bfnrt", b"\"\\/\x08\x0c\n\r\t");
    let (mut meanings, mut index) = ([None; 256], 0);
    while index < letters.len() {
        meanings[letters[index] as usize] = NonZeroU8::new(bytes[index]);
        index += 1;
    }
    meanings
};

/// Decodes the `\u` escape or the surrogate pair that starts `text`, and returns the text after it
/// too.
#[inline]
fn code_point(text: &[u8]) -> Option<(char, &[u8])> {
    let (first, rest) = code_unit(text)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, rest));
    }
    let (second, rest) = code_unit(rest)?;
    Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
}

#[inline]
fn code_unit(text: &[u8]) -> Option<(u16, &[u8])> {
    let ([b'\\', b'u', digits @ ..], rest) = text.split_first_chunk::<6>()? else { return None };
    let unit = digits.iter().fold(0, |unit, &digit| unit << 4 | i32::from(HEX[usize::from(digit)]));
    Some((u16::try_from(unit).ok()?, rest))
}

/// The value of each byte as a hex digit, or -1. A table is used because a branch between digits
/// and letters is predicted badly.
static HEX: [i8; 256] = {
    let (mut values, mut byte) = ([-1; 256], 0);
    while byte < 128 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as i8;
        }
        byte += 1;
    }
    values
};

/// The error message for the bad escape at which [`read_characters`] has stopped.
#[cold]
pub(super) fn fault(text: &[u8]) -> &'static str {
    match code_unit(text) {
        Some(_) => "expected a pair of surrogates, found one alone",
        None => "expected an escape such as \\n or \\u0041",
    }
}
