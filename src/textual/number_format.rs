//! The fast path for numbers and bools in the usual spelling, which both formats share and printers
//! write.
//!
//! For any other spelling, and for any fault, a function returns `None` and leaves the value to the
//! format's own reader.

use super::number::{POWERS_OF_TEN, append_digits, float_bits};
use super::window::part;
use super::{Appender, Buffer, Tail, Window, skip_blanks};
use crate::descriptor::field_type::wire_type_of;
use crate::descriptor::{FieldType, by_field_type};
use crate::wire::WireType;
use crate::wire::read::MAX_VARINT_LEN;
use crate::wire::scalar::Encoding;

/// The rules for parsing and encoding the values of one numeric or `bool` type.
#[derive(Clone, Copy)]
pub(crate) struct NumberFormat {
    kind: Kind,
    pub(super) wire_type: WireType,
    /// For an integer, the greatest magnitude without a minus sign and with one.
    limits: [u64; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Varint,
    ZigZag,
    Fixed32,
    Fixed64,
    Float,
    Double,
    Bool,
}

impl NumberFormat {
    /// The format of a field type, or `None` if it is not a number or `bool`.
    #[inline]
    pub(crate) fn of(field_type: FieldType) -> Option<&'static Self> {
        static BY_TYPE: [Option<NumberFormat>; FieldType::COUNT] =
            by_field_type!(NumberFormat::new);
        BY_TYPE[field_type.index()].as_ref()
    }

    pub(crate) const fn new(field_type: FieldType) -> Option<Self> {
        use FieldType as T;
        let kind = match field_type {
            T::Int32 | T::Int64 | T::Uint32 | T::Uint64 => Kind::Varint,
            T::Sint32 | T::Sint64 => Kind::ZigZag,
            T::Fixed32 | T::Sfixed32 => Kind::Fixed32,
            T::Fixed64 | T::Sfixed64 => Kind::Fixed64,
            T::Float => Kind::Float,
            T::Double => Kind::Double,
            T::Bool => Kind::Bool,
            T::String | T::Bytes | T::Enum | T::Message | T::Group => return None,
        };
        let limits = match field_type {
            T::Int32 | T::Sint32 | T::Sfixed32 => [i32::MAX as u64, 1 << 31],
            T::Int64 | T::Sint64 | T::Sfixed64 => [i64::MAX as u64, 1 << 63],
            T::Uint32 | T::Fixed32 => [u32::MAX as u64, 0],
            _ => [u64::MAX, 0],
        };
        Some(Self { kind, wire_type: wire_type_of(field_type), limits })
    }

    /// Parses the value that starts `text`. Returns it as a word to [`write`](Self::write), with
    /// its length in the text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read(&self, text: &Window, may_quote: bool) -> Option<(u64, usize)> {
        let (word, len) = self.read_start(text, may_quote)?;
        (text[len] == b',' || matches!(text[len], b']' | b'}' | ..=b' ')).then_some((word, len))
    }

    /// Like [`read`](Self::read), for an integer that is a map's key in JSON.
    #[inline]
    pub(crate) fn read_key(&self, text: &Window) -> Option<(u64, usize)> {
        (text[0] == b'"' && self.kind != Kind::Bool).then(|| integer(self.limits, text, true))?
    }

    /// Like [`read`](Self::read), but the caller must check that the token ends after the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_start(&self, text: &Window, may_quote: bool) -> Option<(u64, usize)> {
        match (self.kind, text) {
            (Kind::Bool, [b't', b'r', b'u', b'e', ..]) => Some((1, 4)),
            (Kind::Bool, _) => text.starts_with(b"false").then_some((0, 5)),
            (Kind::Float | Kind::Double, _) => float(self.kind, text),
            _ => integer(self.limits, text, may_quote),
        }
    }

    /// Like [`read_start`](Self::read_start), for an element of a list, where most 32-bit integers
    /// are small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_element(&self, text: &Window, may_quote: bool) -> Option<(u64, usize)> {
        if self.limits[0] > u32::MAX.into() {
            return self.read_start(text, may_quote);
        }
        match small(part(text, 0)) {
            None => large_integer(self.limits[0], self.limits[1], text, may_quote),
            small => small,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn write(&self, appender: &mut Appender<'_>, word: u64) {
        match self.kind {
            Kind::Varint | Kind::Bool => appender.loose_varint(word),
            // A 32-bit number that is extended by its sign has the same zigzag form.
            Kind::ZigZag => appender.loose_varint(Encoding::Sint64.encode(word)),
            Kind::Fixed32 | Kind::Float => appender.padded(&word.to_le_bytes(), 4),
            Kind::Fixed64 | Kind::Double => appender.padded(&word.to_le_bytes(), 8),
        }
    }

    /// Encodes the list elements that start `rest` as a packed run, and returns the text after the
    /// `]`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn list<'t>(
        &self,
        tail: &Tail,
        mut rest: &'t [u8],
        may_quote: bool,
        out: &mut Buffer,
    ) -> Option<&'t [u8]> {
        loop {
            let mut appender = out.appender(64 * MAX_VARINT_LEN);
            while appender.has_capacity(MAX_VARINT_LEN) {
                let text = tail.window(rest);
                if text[0] <= b' ' {
                    rest = match text[0] {
                        b' ' if text[1] != b' ' => &rest[1..],
                        _ => Some(skip_blanks(rest)).filter(|next| next.len() < rest.len())?,
                    };
                    continue;
                }
                let (word, len) = self.read_element(text, may_quote)?;
                self.write(&mut appender, word);
                rest = match text[len] {
                    b',' => &rest[len + 1..],
                    b']' => return Some(&rest[len + 1..]),
                    _ => match skip_blanks(&rest[len..]) {
                        [b',', rest @ ..] => rest,
                        end => return end.strip_prefix(b"]"),
                    },
                };
            }
        }
    }
}

/// Parses a list element that is not a small integer. It is not inlined, so that the loop over
/// small ones keeps its registers.
#[inline(never)]
fn large_integer(above: u64, below: u64, text: &Window, may_quote: bool) -> Option<(u64, usize)> {
    integer([above, below], text, may_quote)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn integer(limits: [u64; 2], text: &Window, may_quote: bool) -> Option<(u64, usize)> {
    match text {
        [b'"', ..] if may_quote => {
            let (word, end) = signed(limits, text, 1)?;
            (text[end] == b'"').then_some((word, end + 1))
        }
        _ => signed(limits, text, 0),
    }
}

/// Parses the integer at `start`, and returns its word and its end.
#[cfg_attr(not(debug_assertions), inline(always))]
fn signed(limits: [u64; 2], text: &Window, start: usize) -> Option<(u64, usize)> {
    if text[start] != b'-' {
        return whole(text, start).filter(|it| it.0 <= limits[0]);
    }
    let (magnitude, end) = whole(text, start + 1).filter(|it| it.0 <= limits[1])?;
    Some((magnitude.wrapping_neg(), end))
}

/// Parses a number below 1,000 that has no leading zero, and returns its value and its length.
#[inline]
fn small(text: &[u8; 4]) -> Option<(u64, usize)> {
    let digit = |index: usize| Some(u64::from(text[index]).wrapping_sub(48)).filter(|&it| it < 10);
    let first = digit(0)?;
    let Some(second) = digit(1) else { return Some((first, 1)) };
    (first != 0).then_some(())?;
    let Some(third) = digit(2) else { return Some((10 * first + second, 2)) };
    digit(3).is_none().then_some((100 * first + 10 * second + third, 3))
}

/// Parses the digits at `start`, and returns their value and their end. A leading zero is declined.
#[cfg_attr(not(debug_assertions), inline(always))]
fn whole(text: &Window, start: usize) -> Option<(u64, usize)> {
    match text[start..] {
        [digit @ b'0'..=b'9', 0..b'0' | b':'..=0xff, ..] => {
            Some(((digit - b'0').into(), start + 1))
        }
        [first @ b'1'..=b'9', ..] => {
            let (value, len) = append_digits(0, part(text, start));
            // Twenty digits that start with 1 and overflow come out smaller than any that do not.
            let fits = len < 20 || len == 20 && first == b'1' && value >= POWERS_OF_TEN[19];
            fits.then_some((value, start + len))
        }
        _ => None,
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn float(kind: Kind, text: &Window) -> Option<(u64, usize)> {
    if text[0] != b'-' {
        return magnitude(kind, text, 0);
    }
    let sign = if kind == Kind::Float { 1 << 31 } else { 1 << 63 };
    magnitude(kind, text, 1).map(|(bits, end)| (bits | sign, end))
}

/// Parses the unsigned float at `start`, and returns its bits and its end.
#[cfg_attr(not(debug_assertions), inline(always))]
fn magnitude(kind: Kind, text: &Window, start: usize) -> Option<(u64, usize)> {
    let (mut digits, mut end) = whole(text, start)?;
    let mut places = 0;
    if text[end] == b'.' {
        (digits, places) =
            Some(append_digits(digits, part(text, end + 1))).filter(|it| it.1 > 0)?;
        end += 1 + places;
    }
    // Up to 19 digits cannot have overflowed.
    if end < 20
        && !matches!(text[end], b'e' | b'E')
        && let Some(bits) = quotient(kind, digits, POWERS_OF_TEN[places])
    {
        return Some((bits, end));
    }
    let (bits, len) = long_float(kind, &text[start..], end - start)?;
    (start + len < text.len()).then_some((bits, start + len))
}

/// Converts a decimal fraction to a float's bits, if a single division rounds it correctly.
#[inline]
fn quotient(kind: Kind, digits: u64, scale: u64) -> Option<u64> {
    if (digits | scale) >> f64::MANTISSA_DIGITS != 0 {
        return None;
    }
    // Both operands are exact, so the quotient is correctly rounded.
    let bits = (digits as i64 as f64 / scale as i64 as f64).to_bits();
    if kind == Kind::Double {
        return Some(bits);
    }
    // Rounding again is right unless the first rounding landed halfway between two floats.
    const HALFWAY: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - 1;
    (bits.trailing_zeros() != HALFWAY).then(|| (f64::from_bits(bits) as f32).to_bits().into())
}

/// Parses a finite float of any form, whose first `checked` bytes are well-formed. Returns its bits
/// and its length.
#[inline(never)]
fn long_float(kind: Kind, text: &[u8], checked: usize) -> Option<(u64, usize)> {
    let goes_on = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'e' | b'E' | b'+' | b'-');
    let len = checked + text[checked..].iter().take_while(goes_on).count();
    let field_type = if kind == Kind::Float { FieldType::Float } else { FieldType::Double };
    let (bits, is_finite) = float_bits(field_type, str::from_utf8(&text[..len]).ok()?)?;
    is_finite.then_some((bits, len))
}
