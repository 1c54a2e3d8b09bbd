//! Translates numbers and bools in the spelling that both formats share, and that printers use.
//!
//! Any other spelling, and any fault, gives `None` and is left to the format's own reader.

use super::number::{POWERS_OF_TEN, float_bits, leading_digits};
use super::{Buffer, Pen};
use crate::descriptor::{FieldType, by_field_type};
use crate::wire::WireType;
use crate::wire::read::MAX_VARINT_LEN;
use crate::wire::scalar::{Encoding, wire_type_of};

/// How the values of one type are read and written.
#[derive(Clone, Copy)]
pub(crate) struct Plain {
    field_type: FieldType,
    pub(super) wire_type: WireType,
    /// For an integer, the greatest magnitude without a minus sign and with one.
    limits: Option<[u64; 2]>,
    is_zigzag: bool,
}

impl Plain {
    /// `None` for a type that is not a number or `bool`.
    #[inline(always)]
    pub(crate) fn of(field_type: FieldType) -> Option<&'static Self> {
        static BY_TYPE: [Option<Plain>; FieldType::COUNT] = by_field_type!(Plain::new);
        BY_TYPE[field_type.index()].as_ref()
    }

    const fn new(field_type: FieldType) -> Option<Self> {
        use FieldType as T;
        let limits = match field_type {
            T::Int32 | T::Sint32 | T::Sfixed32 => Some([i32::MAX as u64, 1 << 31]),
            T::Int64 | T::Sint64 | T::Sfixed64 => Some([i64::MAX as u64, 1 << 63]),
            T::Uint32 | T::Fixed32 => Some([u32::MAX as u64, 0]),
            T::Uint64 | T::Fixed64 => Some([u64::MAX, 0]),
            T::Float | T::Double | T::Bool => None,
            T::String | T::Bytes | T::Enum | T::Message | T::Group => return None,
        };
        let is_zigzag = matches!(field_type, T::Sint32 | T::Sint64);
        Some(Self { field_type, wire_type: wire_type_of(field_type), limits, is_zigzag })
    }

    /// The word that stands on the wire for the value that starts `text`, and the text after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read<'t>(&self, text: &'t [u8], may_quote: bool) -> Option<(u64, &'t [u8])> {
        let (word, rest) = self.read_start(text, may_quote)?;
        matches!(rest, [] | [b',' | b']' | b'}' | ..=b' ', ..]).then_some((word, rest))
    }

    /// What follows the value is the caller's to check.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_start<'t>(&self, text: &'t [u8], may_quote: bool) -> Option<(u64, &'t [u8])> {
        match (&self.limits, text) {
            (Some(limits), [b'"', inside @ ..]) if may_quote => {
                let (word, rest) = self.integer(limits, inside)?;
                Some((word, rest.strip_prefix(b"\"")?))
            }
            (Some(limits), _) => self.integer(limits, text),
            _ if self.field_type != FieldType::Bool => float(self.field_type, text),
            (_, [b't', b'r', b'u', b'e', rest @ ..]) => Some((1, rest)),
            _ => Some((0, text.strip_prefix(b"false")?)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn integer<'t>(&self, limits: &[u64; 2], text: &'t [u8]) -> Option<(u64, &'t [u8])> {
        let (signed, rest) = match text {
            [b'-', digits @ ..] => whole(digits)
                .filter(|it| it.0 <= limits[1])
                .map(|it| (it.0.wrapping_neg(), it.1))?,
            _ => whole(text).filter(|it| it.0 <= limits[0])?,
        };
        // A 32-bit number that is extended by its sign has the same zigzag form.
        Some((if self.is_zigzag { Encoding::Sint64.encode(signed) } else { signed }, rest))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write(&self, pen: &mut Pen<'_>, word: u64) {
        match self.wire_type {
            WireType::Varint => pen.varint(word),
            fixed => {
                pen.padded(&word.to_le_bytes(), if fixed == WireType::Fixed32 { 4 } else { 8 })
            }
        }
    }

    /// Appends as a packed run the elements that start `text`, and gives the text after the `]`.
    #[inline(never)]
    pub(super) fn list<'t>(
        &self,
        text: &'t [u8],
        may_quote: bool,
        out: &mut Buffer,
    ) -> Option<&'t [u8]> {
        // The commonest types get a loop that knows its type.
        const INT32: Plain = Plain::new(FieldType::Int32).unwrap();
        const INT64: Plain = Plain::new(FieldType::Int64).unwrap();
        const FLOAT: Plain = Plain::new(FieldType::Float).unwrap();
        match self.field_type {
            FieldType::Int32 => INT32.elements(text, may_quote, out),
            FieldType::Int64 => INT64.elements(text, may_quote, out),
            FieldType::Float => FLOAT.elements(text, may_quote, out),
            _ => self.elements(text, may_quote, out),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements<'t>(
        &self,
        mut text: &'t [u8],
        may_quote: bool,
        out: &mut Buffer,
    ) -> Option<&'t [u8]> {
        const AT_A_TIME: usize = 64;
        loop {
            let mut pen = out.pen(AT_A_TIME * MAX_VARINT_LEN);
            for _ in 0..AT_A_TIME {
                let (word, rest) = self.read_start(skip_blanks(text), may_quote)?;
                self.write(&mut pen, word);
                text = match rest {
                    [b',', rest @ ..] => rest,
                    _ => match skip_blanks(rest) {
                        [b',', rest @ ..] => rest,
                        end => return end.strip_prefix(b"]"),
                    },
                };
            }
        }
    }
}

#[inline(always)]
fn skip_blanks(mut text: &[u8]) -> &[u8] {
    while let [..=b' ', rest @ ..] = text
        && matches!(text[0], b' ' | b'\n' | b'\r' | b'\t')
    {
        text = rest;
    }
    text
}

/// Reads up to 19 digits that have no needless zero before them.
#[cfg_attr(not(debug_assertions), inline(always))]
fn whole(text: &[u8]) -> Option<(u64, &[u8])> {
    if let [digit @ b'0'..=b'9', ref rest @ ..] = *text
        && !rest.first().is_some_and(u8::is_ascii_digit)
    {
        return Some(((digit - b'0').into(), rest));
    }
    let (value, len) = leading_digits(text);
    (len > 0 && text[0] != b'0').then(|| (value, &text[len..]))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn float(field_type: FieldType, text: &[u8]) -> Option<(u64, &[u8])> {
    let unsigned = text.strip_prefix(b"-");
    let (whole, mut rest) = match unsigned {
        Some(digits) => whole(digits)?,
        None => whole(text)?,
    };
    let (mut fraction, mut places) = (0, 0);
    if let [b'.', digits @ ..] = rest {
        (fraction, places) = Some(leading_digits(digits)).filter(|(_, len)| *len > 0)?;
        rest = &digits[places..];
    }
    let is_short = !matches!(rest, [b'0'..=b'9' | b'e' | b'E', ..]);
    match quotient(field_type, whole, fraction, places, unsigned.is_some()) {
        Some(bits) if is_short => Some((bits, rest)),
        _ => {
            let (bits, len) = long_float(field_type, text, text.len() - rest.len())?;
            Some((bits, &text[len..]))
        }
    }
}

/// The bits of a decimal fraction, if one division gives them exactly.
#[cfg_attr(not(debug_assertions), inline(always))]
fn quotient(
    field_type: FieldType,
    whole: u64,
    fraction: u64,
    places: usize,
    is_negative: bool,
) -> Option<u64> {
    let scale = POWERS_OF_TEN[places];
    let digits = whole.checked_mul(scale)?.checked_add(fraction)?;
    if (digits | scale) >> f64::MANTISSA_DIGITS != 0 {
        return None;
    }
    // Both operands are exact, so the quotient is correctly rounded.
    let bits =
        (digits as i64 as f64 / scale as i64 as f64).to_bits() | u64::from(is_negative) << 63;
    if field_type == FieldType::Double {
        return Some(bits);
    }
    // Rounding again is right unless the first rounding landed halfway between two floats.
    const HALFWAY: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - 1;
    (bits.trailing_zeros() != HALFWAY).then(|| (f64::from_bits(bits) as f32).to_bits().into())
}

/// The bits and the length of a finite number whose first `checked` bytes are well-formed.
#[inline(never)]
fn long_float(field_type: FieldType, text: &[u8], checked: usize) -> Option<(u64, usize)> {
    let goes_on = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'e' | b'E' | b'+' | b'-');
    let len = checked + text[checked..].iter().take_while(goes_on).count();
    let (bits, is_finite) = float_bits(field_type, str::from_utf8(&text[..len]).ok()?)?;
    is_finite.then_some((bits, len))
}
