//! Reads numbers.

use crate::descriptor::{FieldDescriptor, FieldType};

/// The bits of `value` as a field of an integer or enum type, if it is in that type's range.
#[inline(always)]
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

/// The bits and the length of a `float` or `double` in its usual spelling, such as `-12.5`, if one
/// division gives it exactly. What follows it is the caller's to check.
#[inline(always)]
pub(crate) fn plain_float(field_type: FieldType, text: &[u8]) -> Option<(u64, usize)> {
    let sign_len = usize::from(*text.first()? == b'-');
    let (mut digits, whole_len) = plain_digits(&text[sign_len..])?;
    let (mut len, mut scale) = (sign_len + whole_len, 1);
    if let [b'.', fraction @ ..] = &text[len..] {
        let (fraction, fraction_len @ 1..) = leading_digits(fraction) else { return None };
        scale = POWERS_OF_TEN[fraction_len];
        digits = digits.checked_mul(scale)?.checked_add(fraction)?;
        len += 1 + fraction_len;
    }
    if digits >> f64::MANTISSA_DIGITS != 0 {
        return None;
    }
    // Both operands are exact, so the quotient is correctly rounded.
    let bits = (digits as i64 as f64 / scale as f64).to_bits() | (sign_len as u64) << 63;
    if field_type == FieldType::Double {
        return Some((bits, len));
    }
    // Rounding again is right unless the first rounding landed halfway between two floats.
    const HALFWAY: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - 1;
    (bits.trailing_zeros() != HALFWAY)
        .then(|| ((f64::from_bits(bits) as f32).to_bits().into(), len))
}

/// Like [`leading_digits`], for a whole number that has digits and no needless zero before them.
#[inline(always)]
pub(crate) fn plain_digits(text: &[u8]) -> Option<(u64, usize)> {
    let (value, len) = leading_digits(text);
    (len == 1 || len > 1 && text[0] != b'0').then_some((value, len))
}

/// No 19 digits overflow a `u64`.
const MAX_DIGITS: usize = 19;

static POWERS_OF_TEN: [u64; MAX_DIGITS + 1] = {
    let mut powers = [1; MAX_DIGITS + 1];
    let mut exponent = 1;
    while exponent <= MAX_DIGITS {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// The value of up to 19 leading decimal digits, and their count.
#[inline(always)]
pub(crate) fn leading_digits(text: &[u8]) -> (u64, usize) {
    let (mut value, mut len) = (0, 0);
    while let Some(word) = text[len..].first_chunk().filter(|_| len + 8 <= MAX_DIGITS) {
        let digits = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b'0'; 8]);
        // A byte above 9 gets its high bit. A carry can only spoil the bytes after it.
        let others = (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080;
        let count = others.trailing_zeros() as usize / 8;
        let aligned = digits.checked_shl(64 - 8 * count as u32).unwrap_or(0);
        value = value * POWERS_OF_TEN[count] + eight_digit_value(aligned);
        len += count;
        if count < 8 {
            return (value, len);
        }
    }
    while let Some(digit @ b'0'..=b'9') = text.get(len).filter(|_| len < MAX_DIGITS) {
        value = 10 * value + u64::from(digit - b'0');
        len += 1;
    }
    (value, len)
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
