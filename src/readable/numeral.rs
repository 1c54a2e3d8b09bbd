//! Writes numbers.

use std::fmt::LowerExp;

use super::put_padded;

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

/// Writes any integer of up to 64 bits. `itoa` would copy by a call, which takes as long again.
#[inline(always)]
pub(crate) fn write_integer(out: &mut Vec<u8>, value: impl Into<i128>) {
    let value: i128 = value.into();
    if value < 0 {
        out.push(b'-');
    }
    let magnitude = value.unsigned_abs() as u64;
    match usize::try_from(magnitude).ok().and_then(|small| SMALL.get(small)) {
        Some(digits) => put_padded(out, digits, digits[3].into()),
        None => write_large(out, magnitude),
    }
}

fn write_large(out: &mut Vec<u8>, value: u64) {
    const GROUP: u64 = 100_000_000;
    const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
    let (lead, groups) = match value {
        ..GROUP => (value, 0),
        _ if value < GROUP * GROUP => (value / GROUP, 1),
        _ => (value / GROUP / GROUP, 2),
    };
    let digits = eight_digits(lead);
    let zeros = digits.trailing_zeros() / 8;
    put_padded(out, &((digits | ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize);
    if groups == 2 {
        out.extend_from_slice(&(eight_digits(value / GROUP % GROUP) | ZEROS).to_le_bytes());
    }
    if groups > 0 {
        out.extend_from_slice(&(eight_digits(value % GROUP) | ZEROS).to_le_bytes());
    }
}

/// One decimal digit a byte, the first lowest. Each step divides all lanes by one multiplication.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8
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
