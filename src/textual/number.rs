//! Converts decimal text to the bits of integer and float fields.

use super::part;
use crate::descriptor::{FieldDescriptor, FieldType};
use crate::wire::read::HIGH_BITS;

/// The digit 0 in each byte of a word.
pub(super) const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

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

/// The powers of ten that fit in a `u64`.
pub(crate) const POWERS_OF_TEN: &[u64; 20] = &{
    let (mut powers, mut exponent) = ([1; 20], 1);
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// Appends up to 23 leading digits to `value`, modulo 2^64. Returns the result and the number of
/// digits.
///
/// The count comes from branches, which are predicted. Computing it would stall the next token.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn append_digits(mut value: u64, text: &[u8; 24]) -> (u64, usize) {
    let append = |value: u64, scale, digits| value.wrapping_mul(scale).wrapping_add(digits);
    let mut len = 0;
    if let Some(first) = eight_digits(text, 0) {
        (value, len) = (append(value, 100_000_000, first), 8);
        if let Some(second) = eight_digits(text, 8) {
            (value, len) = (append(value, 100_000_000, second), 16);
        }
    }
    if let Some(four) = four_digits(text, len) {
        (value, len) = (append(value, 10_000, four), len + 4);
    }
    for _ in 0..3 {
        let digit @ ..10 = u64::from(text[len]).wrapping_sub(b'0'.into()) else { break };
        (value, len) = (append(value, 10, digit), len + 1);
    }
    (value, len)
}

/// Parses the eight bytes at `start`, if all are digits. Each step combines neighbouring groups of
/// digits.
#[inline]
fn eight_digits(text: &[u8], start: usize) -> Option<u64> {
    let digits = u64::from_le_bytes(*part(text, start)) ^ ZEROS;
    // A byte above 9 gets its high bit.
    ((digits.wrapping_add(0x7676_7676_7676_7676) | digits) & HIGH_BITS == 0).then_some(())?;
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

#[inline]
fn four_digits(text: &[u8], start: usize) -> Option<u64> {
    let digits = u32::from_le_bytes(*part(text, start)) ^ ZEROS as u32;
    ((digits.wrapping_add(0x7676_7676) | digits) & HIGH_BITS as u32 == 0).then_some(())?;
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
    Some((twos.wrapping_mul(100 << 16 | 1) >> 16).into())
}

/// The description of an integer field's type, for the "expected ..." of an error.
#[cold]
pub(crate) fn integer_of(field: &FieldDescriptor) -> String {
    format!("an integer in the range of {}", field.get_type().keyword())
}
