//! Reads numbers.

use crate::descriptor::{FieldDescriptor, FieldType};

/// The bits of `value` as a field of an integer or enum type, if it is in that type's range.
pub(crate) fn integer_bits(field_type: FieldType, value: i128) -> Option<u64> {
    use FieldType as T;
    match field_type {
        T::Uint32 | T::Fixed32 => u32::try_from(value).ok().map(u64::from),
        T::Uint64 | T::Fixed64 => u64::try_from(value).ok(),
        T::Int64 | T::Sint64 | T::Sfixed64 => i64::try_from(value).ok().map(|value| value as u64),
        _ => i32::try_from(value).ok().map(|value| u64::from(value as u32)),
    }
}

/// The bits of the `float` or `double` nearest to `text`, and whether that is finite.
#[inline]
pub(crate) fn float_bits(field_type: FieldType, text: &str) -> Option<(u64, bool)> {
    match field_type {
        FieldType::Float => text.parse().ok().map(|it: f32| (it.to_bits().into(), it.is_finite())),
        _ => text.parse().ok().map(|it: f64| (it.to_bits(), it.is_finite())),
    }
}

/// No 19 digits overflow a `u64`.
const MAX_DIGITS: usize = 19;

pub(super) static POWERS_OF_TEN: [u64; MAX_DIGITS + 1] = {
    let mut powers = [1; MAX_DIGITS + 1];
    let mut exponent = 1;
    while exponent <= MAX_DIGITS {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// The value of up to 19 leading decimal digits, and their count.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn leading_digits(text: &[u8]) -> (u64, usize) {
    let Some(window) = text.first_chunk::<16>() else { return more_digits(text, 0, 0) };
    let words = window.as_chunks().0;
    let (high, high_len) = digits_in(words[0]);
    if high_len < 8 {
        return (high, high_len);
    }
    let (low, low_len) = digits_in(words[1]);
    let value = high * POWERS_OF_TEN[low_len] + low;
    if low_len < 8 { (value, 8 + low_len) } else { more_digits(text, value, 16) }
}

/// Goes on from the `value` of the first `len` digits.
#[inline]
fn more_digits(text: &[u8], mut value: u64, mut len: usize) -> (u64, usize) {
    while let Some(digit @ b'0'..=b'9') = text.get(len).filter(|_| len < MAX_DIGITS) {
        value = 10 * value + u64::from(digit - b'0');
        len += 1;
    }
    (value, len)
}

/// The value and the count of a word's leading digits.
#[inline(always)]
fn digits_in(word: [u8; 8]) -> (u64, usize) {
    let digits = u64::from_le_bytes(word) ^ u64::from_le_bytes([b'0'; 8]);
    // A byte above 9 gets its high bit. A carry can only spoil the bytes after it.
    let others = (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080;
    let count = others.trailing_zeros() / 8;
    (eight_digit_value(digits.unbounded_shl(64 - 8 * count)), count as usize)
}

/// The number with one decimal digit in each byte, the first lowest. Each step joins neighbours.
#[inline(always)]
fn eight_digit_value(digits: u64) -> u64 {
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// What an error says is expected for a field of an integer type.
#[cold]
pub(crate) fn integer_of(field: &FieldDescriptor) -> String {
    format!("an integer in the range of {}", field.get_type().keyword())
}
