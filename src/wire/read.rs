//! Reads one primitive from the front of a slice.
//!
//! These are the hot paths, so a fault is a bare `None`; [`super::raw`] says what was wrong.

pub(crate) const MAX_VARINT_LEN: usize = 10;
const MAX_TAG_LEN: usize = 5;

/// The top bit of each byte in a word.
pub(crate) const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

/// Reads a varint. Bits past the 64th are dropped, as in Java.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn varint(input: &mut &[u8]) -> Option<u64> {
    match **input {
        [low, ref rest @ ..] if low < 0x80 => {
            *input = rest;
            Some(low.into())
        }
        [low, high, ref rest @ ..] if high < 0x80 => {
            *input = rest;
            Some(u64::from(low & 0x7f) | u64::from(high) << 7)
        }
        _ => {
            let (value, len) = long_varint(input);
            *input = input.get(len..)?;
            Some(value)
        }
    }
}

/// The value and its length, or a length past any input's end. A plain pair stays in registers.
#[inline]
fn long_varint(input: &[u8]) -> (u64, usize) {
    if let Some(word) = input.first_chunk() {
        let word = u64::from_le_bytes(*word);
        let ends = !word & HIGH_BITS;
        if ends != 0 {
            return (squeeze(word & (ends ^ (ends - 1))), ends.trailing_zeros() as usize / 8 + 1);
        }
        return match input[8..] {
            [ninth, ..] if ninth < 0x80 => (squeeze(word) | u64::from(ninth) << 56, 9),
            [ninth, tenth, ..] if tenth < 0x80 => {
                (squeeze(word) | u64::from(ninth & 0x7f) << 56 | u64::from(tenth) << 63, 10)
            }
            _ => (0, usize::MAX),
        };
    }
    let mut value = 0;
    for (index, &byte) in input.iter().enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return (value, index + 1);
        }
    }
    (0, usize::MAX)
}

/// Packs the low seven bits of each byte together.
#[inline]
pub(crate) fn squeeze(word: u64) -> u64 {
    let word = (word & 0x007f_007f_007f_007f) | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    let word = (word & 0x0000_3fff_0000_3fff) | (word & 0x3fff_0000_3fff_0000) >> 2;
    (word & 0x0000_0000_0fff_ffff) | (word & 0x0fff_ffff_0000_0000) >> 4
}

/// Reads a tag, which must fit in five bytes and 32 bits.
#[inline]
pub(crate) fn tag(input: &mut &[u8]) -> Option<u32> {
    if let [low, ref rest @ ..] = **input
        && low < 0x80
    {
        *input = rest;
        return Some(low.into());
    }
    let before = input.len();
    let tag = varint(input)?;
    u32::try_from(tag).ok().filter(|_| before - input.len() <= MAX_TAG_LEN)
}

/// Reads four bytes, lowest first.
#[inline]
pub fn fixed32(input: &mut &[u8]) -> Option<u32> {
    let (bytes, rest) = input.split_first_chunk()?;
    *input = rest;
    Some(u32::from_le_bytes(*bytes))
}

/// Reads eight bytes, lowest first.
#[inline]
pub fn fixed64(input: &mut &[u8]) -> Option<u64> {
    let (bytes, rest) = input.split_first_chunk()?;
    *input = rest;
    Some(u64::from_le_bytes(*bytes))
}

/// Reads a length and that many bytes.
#[inline]
pub fn delimited<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = usize::try_from(varint(input)?).ok()?;
    let (body, rest) = input.split_at_checked(len)?;
    *input = rest;
    Some(body)
}
