//! UTF-8 checking, and Java's way of replacing what fails it.

#[cfg(not(feature = "simdutf8"))]
use std::str::from_utf8;

#[cfg(feature = "simdutf8")]
use simdutf8::basic::from_utf8;
use wide::u8x16;

use super::read::HIGH_BITS;

/// Whether `bytes` is UTF-8. Most strings are short and ASCII, which a few loads settle.
#[inline]
pub(crate) fn is_valid(bytes: &[u8]) -> bool {
    is_short_ascii(bytes) || is_any_valid(bytes)
}

/// Whether the first `len` bytes of `input` are UTF-8. Loading on past their end needs no branch on
/// the length, which the processor cannot predict.
#[inline]
pub(crate) fn starts_valid(input: &[u8], len: usize) -> bool {
    let Some(block) = input.first_chunk::<BLOCK>() else { return is_valid(&input[..len]) };
    let high_bits = |at: usize| u64::from(u8x16::from(block.as_chunks().0[at]).to_bitmask());
    let ascii_len = (high_bits(0) | high_bits(1) << 16 | 1 << 32).trailing_zeros();
    len <= ascii_len as usize
        || if len < BLOCK { is_valid_in(block, len) } else { is_any_valid(&input[..len]) }
}

/// `simdutf8` checks this many bytes at a time, and leaves fewer to a loop with a branch for each.
/// So a shorter string is padded with zeros, which also end any character that is cut short.
const BLOCK: usize = 64;

#[inline(never)]
fn is_valid_in(block: &[u8; BLOCK], len: usize) -> bool {
    static MASKS: [[u8; BLOCK]; 2] = [[0xff; BLOCK], [0; BLOCK]];
    let mask = &MASKS.as_flattened()[BLOCK - len..][..BLOCK];
    from_utf8(&std::array::from_fn::<_, BLOCK, _>(|at| block[at] & mask[at])).is_ok()
}

/// A few hundred bytes of ASCII are not worth the set-up of `simdutf8`.
fn is_any_valid(bytes: &[u8]) -> bool {
    if bytes.len() < BLOCK {
        let mut block = [0; BLOCK];
        block[..bytes.len()].copy_from_slice(bytes);
        return from_utf8(&block).is_ok();
    }
    let marks = |block: &[u8; 64]| {
        block.as_chunks().0.iter().fold(u8x16::ZERO, |all, &chunk| all | u8x16::from(chunk))
    };
    let is_ascii = |last| {
        let blocks = bytes.as_chunks().0.iter();
        blocks.fold(marks(last), |all, block| all | marks(block)).to_bitmask() == 0
    };
    bytes.len() <= 1024 && bytes.last_chunk().is_some_and(is_ascii) || from_utf8(bytes).is_ok()
}

#[inline]
pub(crate) fn to_str(bytes: &[u8]) -> Option<&str> {
    // SAFETY: `is_valid` has just checked the bytes. `str::from_utf8` would check them again, and
    // takes several times as long on a short string.
    is_valid(bytes).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

/// Overlapping loads from both ends cover every byte without a loop over the tail.
#[inline]
fn is_short_ascii(bytes: &[u8]) -> bool {
    let all = if let Some(last) = bytes.last_chunk() {
        if bytes.len() > 64 {
            return false;
        }
        let words = bytes.as_chunks().0.iter();
        words.fold(u64::from_le_bytes(*last), |all, word| all | u64::from_le_bytes(*word))
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*first) | u32::from_le_bytes(*last)).into()
    } else if let [first, .., last] | [first @ last] = *bytes {
        (first | last | bytes[bytes.len() / 2]).into()
    } else {
        0
    };
    all & HIGH_BITS == 0
}

/// Decodes as Java does. It differs from Rust in one thing: an encoded surrogate, whole or cut
/// short, becomes a single U+FFFD.
pub(crate) fn to_lossy(mut bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text.push_str(chunk.valid());
        bytes = &bytes[chunk.valid().len()..];
        let invalid = match bytes {
            [] => break,
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] => 3,
            [0xed, 0xa0..=0xbf, ..] => 2,
            _ => chunk.invalid().len(),
        };
        text.push(char::REPLACEMENT_CHARACTER);
        bytes = &bytes[invalid..];
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_length_and_place_agrees_with_the_standard_library() {
        let pieces: [&[u8]; 8] = [
            "é".as_bytes(),
            "東".as_bytes(),
            "😀".as_bytes(),
            b"\xc0\x80",
            b"\xed\xa0\x80",
            b"\xf4\x90\x80\x80",
            b"\x80",
            b"\xe6",
        ];
        for (piece, at) in pieces.iter().flat_map(|it| (0..70).map(move |at| (it, at))) {
            for spare in [0, 1, 64] {
                let input = [&b"a".repeat(at), *piece, &b"\xa9".repeat(spare)].concat();
                for len in 0..=input.len().min(at + 6) {
                    let expected = str::from_utf8(&input[..len]).is_ok();
                    assert_eq!(super::starts_valid(&input, len), expected, "{len} of {input:?}");
                    assert_eq!(super::is_valid(&input[..len]), expected, "{len} of {input:?}");
                }
            }
        }
    }

    #[test]
    fn a_bad_byte_is_found_at_any_place() {
        for len in (1..200).chain(1020..1030) {
            let mut bytes = vec![b'a'; len];
            assert!(super::is_valid(&bytes));
            for at in 0..len {
                bytes[at] = 0x80;
                assert!(!super::is_valid(&bytes), "{at} of {len}");
                bytes[at] = b'a';
            }
        }
    }
}
