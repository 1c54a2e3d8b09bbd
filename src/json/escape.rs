//! The escapes of JSON strings.

use crate::Result;
use crate::descriptor::build::default_value::take_digits;
use crate::readable::{Cursor, Stops, only};

/// The bytes that cannot stand in a string as they are.
pub(super) const SPECIAL: Stops<3> = Stops([(0, 0x1f), only(b'"'), only(b'\\')]);

/// Java also escapes what is special in HTML, and U+2028 and U+2029, which start with `0xe2`.
const SPECIAL_IN_JAVA: Stops<6> =
    Stops([(0, 0x1f), only(b'"'), only(b'\\'), (b'&', b'\''), (b'<', b'>'), only(0xe2)]);

/// Writes a string value in quotes, as Java does.
#[inline]
pub(super) fn write_string(out: &mut Vec<u8>, text: &str) {
    write_quoted(out, text.as_bytes(), SPECIAL_IN_JAVA);
}

/// Writes text in quotes with no more escapes than JSON needs.
#[inline]
pub(super) fn write_plainly(out: &mut Vec<u8>, text: &str) {
    write_quoted(out, text.as_bytes(), SPECIAL);
}

#[inline(always)]
fn write_quoted<const N: usize>(out: &mut Vec<u8>, mut text: &[u8], stops: Stops<N>) {
    out.push(b'"');
    loop {
        let rest = stops.copy_run(text, out);
        if rest.is_empty() {
            return out.push(b'"');
        }
        text = write_escape(out, rest);
    }
}

/// Writes the start of `text`, and gives the rest.
#[inline(always)]
fn write_escape<'t>(out: &mut Vec<u8>, text: &'t [u8]) -> &'t [u8] {
    let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit & 15)];
    match *text {
        [b'\n', ..] => out.extend_from_slice(b"\\n"),
        [0xe2, 0x80, last @ (0xa8 | 0xa9), ref rest @ ..] => {
            out.extend_from_slice(&[b'\\', b'u', b'2', b'0', b'2', hex(last)]);
            return rest;
        }
        [0xe2, ..] => out.push(0xe2),
        [byte @ (b'"' | b'\\'), ..] => out.extend_from_slice(&[b'\\', byte]),
        [byte @ (0x08..=0x0a | 0x0c | 0x0d), ..] => {
            out.extend_from_slice(&[b'\\', b"btn_fr"[usize::from(byte - 8)]]);
        }
        _ => out.extend_from_slice(&[b'\\', b'u', b'0', b'0', hex(text[0] >> 4), hex(text[0])]),
    }
    &text[1..]
}

/// Reads the escape whose backslash is next, and appends what it stands for.
#[inline]
pub(super) fn read_escape(cursor: &mut Cursor<'_>, out: &mut Vec<u8>) -> Result<()> {
    out.push(match cursor.rest.get(1) {
        Some(&byte @ (b'"' | b'\\' | b'/')) => byte,
        Some(b'b') => 0x08,
        Some(b'f') => 0x0c,
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        _ => return read_code_point(cursor, out),
    });
    cursor.take(2);
    Ok(())
}

fn read_code_point(cursor: &mut Cursor<'_>, out: &mut Vec<u8>) -> Result<()> {
    let mut rest = cursor.rest;
    let mut units = std::iter::from_fn(|| {
        rest = rest.strip_prefix(b"\\u")?;
        take_digits(&mut rest, 16, 4, 4).map(|unit| unit as u16)
    });
    let problem = match char::decode_utf16(&mut units).next() {
        Some(Ok(character)) => {
            out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            cursor.rest = rest;
            return Ok(());
        }
        Some(Err(_)) => "expected a pair of surrogates, found one alone",
        None => "expected an escape such as \\n or \\u0041",
    };
    Err(cursor.fail(cursor.rest, problem))
}
