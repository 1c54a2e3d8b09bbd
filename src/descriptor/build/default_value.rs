//! Reads the text of `FieldDescriptorProto.default_value`.

use crate::descriptor::FieldType;
use crate::descriptor::field::DefaultValue;

/// The default of a field of any type but an enum.
pub(super) fn parse(field_type: FieldType, text: &str) -> Result<DefaultValue, String> {
    use FieldType::*;
    let bits = |bits: u64| DefaultValue { bits, ..DefaultValue::default() };
    let value = match field_type {
        Int32 | Sint32 | Sfixed32 => integer(text).map(|it: i32| bits(u64::from(it as u32))),
        Int64 | Sint64 | Sfixed64 => integer(text).map(|it: i64| bits(it as u64)),
        Uint32 | Fixed32 => integer(text).map(|it: u32| bits(it.into())),
        Uint64 | Fixed64 => integer(text).map(bits),
        Float => text.parse().ok().map(|it: f64| bits((it as f32).to_bits().into())),
        Double => text.parse().ok().map(|it: f64| bits(it.to_bits())),
        Bool => text.parse().ok().map(|it: bool| bits(it.into())),
        String => Some(DefaultValue { bits: 0, text: text.into(), bytes: text.as_bytes().into() }),
        Bytes => unescape(text).map(|it| DefaultValue { bytes: it.into(), ..bits(0) }),
        Enum | Group | Message => return Err("A message field cannot have a default.".into()),
    };
    value.ok_or_else(|| format!("{text:?} is not a valid {} default.", field_type.keyword()))
}

/// An integer as C writes it: decimal, octal or hexadecimal.
fn integer<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    T::try_from(sign * i128::from(magnitude)).ok()
}

/// The bytes that `text` spells with C's escapes.
pub(crate) fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'\\' {
            bytes.push(byte);
        } else if matches!(rest.first()?, b'0'..=b'7') {
            bytes.push(take_digits(&mut rest, 8, 1, 3)?.try_into().ok()?);
        } else {
            match *rest.split_off_first()? {
                b'x' | b'X' => bytes.push(take_digits(&mut rest, 16, 1, 8)?.try_into().ok()?),
                letter @ (b'u' | b'U') => {
                    let len = if letter == b'u' { 4 } else { 8 };
                    let character = char::from_u32(take_digits(&mut rest, 16, len, len)?)?;
                    bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
                }
                letter => bytes.push(simple_escape(letter)?),
            }
        }
    }
    Some(bytes)
}

/// The byte that a backslash and `letter` stand for.
pub(crate) fn simple_escape(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        b'\\' | b'?' | b'\'' | b'"' => letter,
        _ => return None,
    })
}

/// Takes a number of `min` to `max` digits off the front of `rest`.
pub(crate) fn take_digits(rest: &mut &[u8], radix: u32, min: usize, max: usize) -> Option<u32> {
    let digits = rest.iter().take(max).map_while(|&byte| char::from(byte).to_digit(radix));
    let (len, value) = digits.fold((0, 0), |(len, value), digit| (len + 1, value * radix + digit));
    (len >= min).then(|| {
        *rest = &rest[len..];
        value
    })
}
