//! Writes integers, floats and bools as decimal text.

mod float;

use super::number::ZEROS;
use super::{Appender, Buffer};
use crate::reflect::ValueRef;

/// The most bytes that a number takes, with its quotes and the punctuation around it.
pub(crate) const MAX_LEN: usize = 32;

/// The number of elements that a long list is written in at a time, so that the buffer stays small.
pub(crate) const AT_A_TIME: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quotes {
    Never,
    AsInJson,
}

/// A type of number that the text format and JSON print as Java does.
pub(crate) trait Numeral: Copy {
    fn write(self, appender: &mut Appender<'_>);

    /// Whether ProtoJSON writes this number as a quoted string: a 64-bit integer, which a JSON
    /// reader may round, or NaN or an infinity, which JSON has no number for.
    fn needs_quotes(self) -> bool;

    /// The number as an index into `SMALL`, the table of digits for 0 to 999. A negative integer or
    /// a float gives an index past the end, so one bounds check rules out all but small integers.
    #[inline]
    fn as_index(self) -> usize {
        usize::MAX
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_with(self, appender: &mut Appender<'_>, quotes: Quotes) {
        let is_quoted = quotes == Quotes::AsInJson && self.needs_quotes();
        if is_quoted {
            appender.byte(b'"');
        }
        self.write(appender);
        if is_quoted {
            appender.byte(b'"');
        }
    }

    fn append_to(self, out: &mut Buffer) {
        self.write(&mut out.appender(MAX_LEN));
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Numeral for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write(self, appender: &mut Appender<'_>) {
                match u64::try_from(self) {
                    Ok(magnitude) => write_whole(appender, magnitude),
                    Err(_) => {
                        appender.byte(b'-');
                        write_whole(appender, self.abs_diff(0).into());
                    }
                }
            }

            #[inline]
            fn needs_quotes(self) -> bool {
                Self::BITS == 64
            }

            #[inline]
            fn as_index(self) -> usize {
                usize::try_from(self as u64).unwrap_or(usize::MAX)
            }
        }
    )*};
}

integers!(i32, u32, i64, u64);

/// Writes a number or a bool. For any other value it returns `false`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn write_if_number(
    appender: &mut Appender<'_>,
    value: &ValueRef<'_>,
    quotes: Quotes,
) -> bool {
    match *value {
        ValueRef::Bool(true) => appender.padded(b"true", 4),
        ValueRef::Bool(false) => appender.padded(b"false", 5),
        ValueRef::I32(number) => number.write_with(appender, quotes),
        ValueRef::U32(number) => number.write_with(appender, quotes),
        ValueRef::I64(number) => number.write_with(appender, quotes),
        ValueRef::U64(number) => number.write_with(appender, quotes),
        ValueRef::F32(number) => number.write_with(appender, quotes),
        ValueRef::F64(number) => number.write_with(appender, quotes),
        _ => return false,
    }
    true
}

/// Like [`write_if_number`], but not inlined, for rare uses.
#[inline(never)]
pub(crate) fn append_number(out: &mut Buffer, value: &ValueRef<'_>, quotes: Quotes) {
    write_if_number(&mut out.appender(MAX_LEN), value, quotes);
}

/// The digits of each number below 1,000, and in the last byte their count.
static SMALL: [[u8; 4]; 1000] = {
    let mut table = [[0; 4]; 1000];
    let mut value = 0;
    while value < 1000 {
        let [a, b, c] = [(value / 100) as u8, (value / 10 % 10) as u8, (value % 10) as u8];
        table[value] = match value {
            ..10 => [b'0' + c, 0, 0, 1],
            10..100 => [b'0' + b, b'0' + c, 0, 2],
            _ => [b'0' + a, b'0' + b, b'0' + c, 3],
        };
        value += 1;
    }
    table
};

/// Writes a run of leading integers below 1,000, each followed by `comma`, and returns the
/// remaining numbers. It writes up to 264 bytes. Its position is a `u8`, so indexing needs no
/// bounds checks.
#[inline]
pub(crate) fn write_small_run<'n, T: Numeral>(
    appender: &mut Appender<'_>,
    numbers: &'n [T],
    comma: &[u8],
    quotes: Quotes,
) -> &'n [T] {
    let (free, mut len, mut rest) = (appender.spare_capacity(256 + 8), 0_u8, numbers);
    while let [number, others @ ..] = rest
        && let Some(digits) = SMALL.get(number.as_index())
        && len < 240
    {
        let quote: &[u8] =
            if quotes == Quotes::AsInJson && number.needs_quotes() { b"\"" } else { b"" };
        for (bytes, count) in [
            (quote, quote.len() as u8),
            (digits, digits[3]),
            (quote, quote.len() as u8),
            (comma, comma.len() as u8),
        ] {
            free[usize::from(len)..][..bytes.len()].copy_from_slice(bytes);
            len = len.wrapping_add(count);
        }
        rest = others;
    }
    appender.advance(len.into());
    rest
}

/// Writes an unsigned integer. `itoa` takes twice as long, because it copies by a call.
#[cfg_attr(not(debug_assertions), inline(always))]
fn write_whole(appender: &mut Appender<'_>, value: u64) {
    match usize::try_from(value).ok().and_then(|small| SMALL.get(small)) {
        Some(digits) => appender.padded(digits, usize::from(digits[3] & 3)),
        None => {
            let len =
                spell_large(appender.spare_capacity(24).try_into().expect("24 were taken"), value);
            appender.advance(len);
        }
    }
}

/// Writes the decimal digits of `value`, which is at least 1,000, to `free` and returns their
/// count.
#[inline(never)]
fn spell_large(free: &mut [u8; 24], value: u64) -> usize {
    let Some(thousands) = SMALL.get((value / 1000).as_index()) else {
        return spell_huge(free, value);
    };
    let (len, units) = (usize::from(thousands[3] & 3), SMALL[(value % 1000) as usize]);
    let padded = u32::from_le_bytes(units) << (8 * (3 - units[3])) | ZEROS as u32;
    free[..4].copy_from_slice(thousands);
    free[len..len + 4].copy_from_slice(&padded.to_le_bytes());
    len + 3
}

#[inline(never)]
fn spell_huge(free: &mut [u8; 24], value: u64) -> usize {
    const GROUP: u64 = 100_000_000;
    let mut put =
        |at: usize, digits: u64| free[at..at + 8].copy_from_slice(&(digits | ZEROS).to_le_bytes());
    let (lead, groups) = match value {
        ..GROUP => (value, 0),
        _ if value < GROUP * GROUP => (value / GROUP, 1),
        _ => (value / GROUP / GROUP, 2),
    };
    let digits = eight_digits(lead);
    let lead_len = 8 - digits.trailing_zeros() as usize / 8;
    put(0, digits >> (64 - 8 * lead_len));
    if groups == 2 {
        put(lead_len, eight_digits(value / GROUP % GROUP));
    }
    if groups > 0 {
        put(lead_len + 8 * (groups - 1), eight_digits(value % GROUP));
    }
    lead_len + 8 * groups
}

/// Splits a number into decimal digits, one in each byte, with the first digit lowest. Each step
/// divides all lanes with one multiplication.
#[inline]
fn eight_digits(value: u64) -> u64 {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8
}
