//! The escapes of JSON strings.

use crate::Result;
use crate::descriptor::build::default_value::take_digits;
use crate::readable::{Buffer, Cursor, Stops, only};

/// The bytes that cannot stand in a string as they are.
pub(super) const SPECIAL: Stops<3> = Stops([(0, 0x1f), only(b'"'), only(b'\\')]);

/// Java also escapes what is special in HTML, and U+2028 and U+2029, which start with `0xe2`.
const SPECIAL_IN_JAVA: Stops<6> =
    Stops([(0, 0x1f), only(b'"'), only(b'\\'), (b'&', b'\''), (b'<', b'>'), only(0xe2)]);

/// Writes a string value in quotes, as Java does.
pub(super) fn write_string(out: &mut Buffer, text: &str) {
    write_quoted(out, text.as_bytes(), SPECIAL_IN_JAVA);
}

/// Writes text in quotes with no more escapes than JSON needs.
pub(super) fn write_plainly(out: &mut Buffer, text: &str) {
    write_quoted(out, text.as_bytes(), SPECIAL);
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_quoted<const N: usize>(out: &mut Buffer, text: &[u8], stops: Stops<N>) {
    let start = &text[..text.len().min(Stops::<N>::PIECE)];
    let mut pen = out.pen(start.len() + 2);
    pen.byte(b'"');
    let mut rest = &text[stops.write_run(start, &mut pen)..];
    if rest.is_empty() {
        return pen.byte(b'"');
    }
    drop(pen);
    while !rest.is_empty() {
        rest = stops.copy_run(write_first(out, rest, stops), out);
    }
    out.push(b'"');
}

/// Writes the start of `text`, escaped if it must be, and gives the rest.
#[inline(always)]
fn write_first<'t, const N: usize>(out: &mut Buffer, text: &'t [u8], stops: Stops<N>) -> &'t [u8] {
    let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit & 15)];
    match *text {
        [b'\n', ..] => out.put(b"\\n"),
        [0xe2, 0x80, last @ (0xa8 | 0xa9), ref rest @ ..] if stops.has(0xe2) => {
            out.put([b'\\', b'u', b'2', b'0', b'2', hex(last)]);
            return rest;
        }
        [byte @ (b'"' | b'\\'), ..] => out.put([b'\\', byte]),
        [byte @ (0x08..=0x0a | 0x0c | 0x0d), ..] => {
            out.put([b'\\', b"btn_fr"[usize::from(byte - 8)]]);
        }
        [byte, ..] if stops.has(byte) && byte != 0xe2 => {
            out.put([b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte)])
        }
        _ => out.push(text[0]),
    }
    &text[1..]
}

/// Reads the escape whose backslash is next, and appends what it stands for.
#[inline]
pub(super) fn read_escape(cursor: &mut Cursor<'_>, out: &mut Buffer) -> Result<()> {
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

fn read_code_point(cursor: &mut Cursor<'_>, out: &mut Buffer) -> Result<()> {
    let mut rest = cursor.rest;
    let mut units = std::iter::from_fn(|| {
        rest = rest.strip_prefix(b"\\u")?;
        take_digits(&mut rest, 16, 4, 4).map(|unit| unit as u16)
    });
    let problem = match char::decode_utf16(&mut units).next() {
        Some(Ok(character)) => {
            out.put(character.encode_utf8(&mut [0; 4]).as_bytes());
            cursor.rest = rest;
            return Ok(());
        }
        Some(Err(_)) => "expected a pair of surrogates, found one alone",
        None => "expected an escape such as \\n or \\u0041",
    };
    Err(cursor.fail(cursor.rest, problem))
}
