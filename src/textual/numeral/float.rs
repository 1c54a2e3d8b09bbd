//! Writes floats with the shortest digits that read back, in the layout of Java's `toString`.

use std::fmt::LowerExp;
use std::io::Write;

use super::{MAX_LEN, Numeral, eight_digits, write_whole};
use crate::textual::Appender;
use crate::textual::number::POWERS_OF_TEN;
use crate::wire::writer::copy;

impl Numeral for f32 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(self, appender: &mut Appender<'_>) {
        match (1e-3..1e7).contains(&self.abs()) {
            true => write_plain_f32(appender, self),
            false => write_any_float(appender, self),
        }
    }

    #[inline]
    fn needs_quotes(self) -> bool {
        !self.is_finite()
    }
}

impl Numeral for f64 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(self, appender: &mut Appender<'_>) {
        // Many doubles were typed as decimals. If one of up to 15 digits reads back as this number,
        // no other does, so it is the shortest.
        const SCALE: u64 = 100_000_000;
        let scaled = (self.abs() * SCALE as f64 + 0.5) as i64;
        if !(1e-3..1e7).contains(&self.abs()) || scaled as f64 / SCALE as f64 != self.abs() {
            return write_any_float(appender, self);
        }
        let (whole, fraction) = (scaled as u64 / SCALE, scaled as u64 % SCALE);
        write_decimal(appender, self.is_sign_negative(), whole, eight_digits(fraction).into());
    }

    #[inline]
    fn needs_quotes(self) -> bool {
        !self.is_finite()
    }
}

/// Writes the shortest digits that read back as a `value` from 0.001 to ten million. In that range
/// every step is exact in 64 bits, and printing lists takes a fifth fewer instructions than by `zmij`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn write_plain_f32(appender: &mut Appender<'_>, value: f32) {
    let bits = value.to_bits();
    // The value is `mantissa / 2^shift`, and its neighbours are `1 / 2^shift` away.
    let (mantissa, shift) = (u64::from(bits & 0x7f_ffff | 0x80_0000), 150 - (bits >> 23 & 0xff));
    let (whole, fraction) = (mantissa >> shift, mantissa & ((1 << shift) - 1));
    // With this many places, they are from one to ten steps of the last place away.
    let places = ((shift * 1233).div_ceil(4096)) as usize;
    let scale = POWERS_OF_TEN[places];
    // In halves of the distance to a neighbour, all within `scale` of this reads back as the value.
    let exact = 2 * fraction * scale;
    let shorter = ((exact + scale) >> (shift + 1)) / 10 * 10;
    let nearest = (exact + (1 << shift) - 1 + (exact >> (shift + 1) & 1)) >> (shift + 1);
    let fits = (shorter << (shift + 1)) + scale >= exact;
    let ten_places =
        std::hint::select_unpredictable(fits, shorter, nearest) * POWERS_OF_TEN[10 - places];

    let last = ten_places % 100;
    let digits = u128::from(eight_digits(ten_places / 100))
        | u128::from((last / 10) | (last % 10) << 8) << 64;
    write_decimal(appender, value.is_sign_negative(), whole, digits);
}

/// Writes a number with a fraction. `digits` are those after the point, one in each byte; trailing
/// zeros are left out.
#[cfg_attr(not(debug_assertions), inline(always))]
fn write_decimal(appender: &mut Appender<'_>, is_negative: bool, whole: u64, digits: u128) {
    appender.byte_if(b'-', is_negative);
    write_whole(appender, whole);
    appender.byte(b'.');
    let text = digits | u128::from_le_bytes([b'0'; 16]);
    appender.padded(&text.to_le_bytes(), 16 - (digits | 1).leading_zeros() as usize / 8);
}

#[inline]
fn write_any_float(appender: &mut Appender<'_>, value: impl zmij::Float + Into<f64> + LowerExp) {
    let len = spell_float(appender.spare_capacity(MAX_LEN), value);
    appender.advance(len);
}

#[inline(never)]
fn spell_float<F: zmij::Float + Into<f64> + LowerExp>(free: &mut [u8], value: F) -> usize {
    let (wide, mut buffer): (f64, _) = (value.into(), zmij::Buffer::new());
    let text = match wide {
        _ if wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) => buffer.format_finite(value),
        _ if wide.is_nan() => "NaN",
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => return spell_scientific(free, value, buffer.format_finite(value)),
    };
    copy(&mut free[..text.len()], text.as_bytes());
    text.len()
}

/// Writes `value` in scientific notation, from `shortest`, which has its digits.
fn spell_scientific(free: &mut [u8], value: impl LowerExp, shortest: &str) -> usize {
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let is_significant = |digit| matches!(digit, '1'..='9');
    let first = mantissa.find(is_significant).unwrap_or(0);
    let last = mantissa.rfind(is_significant).unwrap_or(0);
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    let exponent = exponent.parse().unwrap_or(0) + point as i32 - first as i32;
    let exponent = exponent - i32::from(first < point);
    let (len, mut rest) = (free.len(), free);
    // Java always shows two digits. Only where precision runs out is the second not 0: 4.9E-324.
    let written = if first == last && exponent < -37 {
        rest.write_all(format!("{value:.1e}").to_uppercase().as_bytes())
    } else {
        let sign = if mantissa.starts_with('-') { "-" } else { "" };
        let others = if first == last { "0" } else { &mantissa[first + 1..=last] };
        let (before, after) = others.split_once('.').unwrap_or((others, ""));
        write!(rest, "{sign}{}.{before}{after}E{exponent}", &mantissa[first..=first])
    };
    written.expect("any number fits");
    len - rest.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::textual::Buffer;

    fn assert_spelled_as_by_zmij(all_bits: impl Iterator<Item = u32>) {
        let mut out = Buffer::new();
        for value in all_bits.map(f32::from_bits) {
            out.truncate(0);
            value.append_to(&mut out);
            assert_eq!(&*out, zmij::Buffer::new().format(value).as_bytes(), "{value}");
        }
    }

    const PLAIN: std::ops::Range<u32> = 1e-3_f32.to_bits()..1e7_f32.to_bits();

    #[test]
    fn plain_floats_have_the_shortest_digits() {
        assert_spelled_as_by_zmij(PLAIN.step_by(4099).flat_map(|bits| [bits, bits | 1 << 31]));
        let round = PLAIN.step_by(1 << 14).skip(1).map(|bits| bits >> 14 << 14);
        assert_spelled_as_by_zmij(round.flat_map(|bits| [bits - 1, bits, bits + 1]));
    }

    #[test]
    fn doubles_near_short_decimals_have_the_shortest_digits() {
        let mut out = Buffer::new();
        for digits in
            (1..2000_u64).map(|seed| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (seed % 64))
        {
            let decimals = (0..22).map(|places| digits as f64 / 10_f64.powi(places));
            let near = decimals.flat_map(|it| [it, -it, it.next_up(), it.next_down()]);
            for value in near.filter(|it| (1e-3..1e7).contains(&it.abs())) {
                out.truncate(0);
                value.append_to(&mut out);
                assert_eq!(&*out, zmij::Buffer::new().format(value).as_bytes(), "{value}");
            }
        }
    }

    #[test]
    #[ignore = "280 million values: run it with --release after a change"]
    fn every_plain_float_has_the_shortest_digits() {
        assert_spelled_as_by_zmij(PLAIN);
    }
}
