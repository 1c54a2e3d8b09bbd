//! Numbers as both formats spell them.

use std::fmt::LowerExp;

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

/// The value of up to 19 leading decimal digits, which cannot overflow, and their count.
#[inline(always)]
pub(crate) fn leading_digits(text: &[u8]) -> (u64, usize) {
    let (mut value, mut len) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(len).filter(|_| len < 19) {
        value = 10 * value + u64::from(digit - b'0');
        len += 1;
    }
    (value, len)
}

/// What an error says is expected for a field of an integer type.
#[cold]
pub(crate) fn integer_of(field: &FieldDescriptor) -> String {
    format!("an integer in the range of {}", field.get_type().keyword())
}

#[inline(always)]
pub(crate) fn write_integer(out: &mut Vec<u8>, value: impl itoa::Integer + TryInto<u8>) {
    match value.try_into() {
        Ok(small @ 0..10) => out.push(b'0' + small),
        Ok(small @ 10..100) => out.extend_from_slice(&[b'0' + small / 10, b'0' + small % 10]),
        _ => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

/// An `f32` or `f64`.
pub(crate) trait Float: zmij::Float + Into<f64> + LowerExp {}
impl Float for f32 {}
impl Float for f64 {}

/// Writes the shortest digits that read back as `value`, in the layout of Java's `toString`.
#[inline]
pub(crate) fn write_float(out: &mut Vec<u8>, value: impl Float) {
    let wide: f64 = value.into();
    if wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) {
        out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes());
    } else if wide.is_nan() {
        out.extend_from_slice(b"NaN");
    } else if wide.is_infinite() {
        out.extend_from_slice(if wide < 0.0 { b"-Infinity" } else { b"Infinity" });
    } else {
        write_scientific(out, value);
    }
}

fn write_scientific(out: &mut Vec<u8>, value: impl Float) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(value);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let is_significant = |digit| matches!(digit, '1'..='9');
    let first = mantissa.find(is_significant).unwrap_or(0);
    let last = mantissa.rfind(is_significant).unwrap_or(0);
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    let exponent = exponent.parse().unwrap_or(0) + point as i32 - first as i32;
    let exponent = exponent - i32::from(first < point);
    // Java always shows two digits. Only where precision runs out is the second not 0: 4.9E-324.
    if first == last && exponent < -37 {
        return out.extend_from_slice(format!("{value:.1e}").to_uppercase().as_bytes());
    }
    let mantissa = mantissa.as_bytes();
    out.extend(mantissa.first().filter(|&&sign| sign == b'-'));
    out.extend_from_slice(&[mantissa[first], b'.']);
    out.extend(mantissa[first + 1..=last].iter().filter(|&&digit| digit != b'.'));
    out.extend((first == last).then_some(b'0'));
    out.push(b'E');
    write_integer(out, exponent);
}
