//! Translates JSON's strings, numbers and literals to the binary format, in any spelling.

use std::borrow::Cow;

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::reader::Reader;
use crate::Result;
use crate::descriptor::{EnumDescriptor, FieldDescriptor, FieldType};
use crate::json::decimal::Decimal;
use crate::json::hex;
use crate::textual::{number, unknown_name};
use crate::well_known::recognize::is_null_value;

const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
    .with_decode_padding_mode(DecodePaddingMode::Indifferent)
    .with_decode_allow_trailing_bits(true);
static ALPHABETS: [GeneralPurpose; 2] =
    [GeneralPurpose::new(&STANDARD, LENIENT), GeneralPurpose::new(&URL_SAFE, LENIENT)];

/// The bytes that `text` spells in either alphabet of base64, with or without padding.
#[cfg(feature = "query")]
pub(crate) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    // Spare bits that are not zero would make several words match the same bytes.
    let is_exact = |it: &GeneralPurpose, bytes: &Vec<u8>| {
        it.encode(bytes).trim_end_matches('=') == text.trim_end_matches('=')
    };
    ALPHABETS.iter().find_map(|it| it.decode(text).ok().filter(|bytes| is_exact(it, bytes)))
}

impl<'a> Reader<'a, '_> {
    /// Reads a value of a scalar field. Returns `false` if it is an unknown enum value, which is
    /// ignored.
    pub(super) fn scalar(&mut self, field: &FieldDescriptor) -> Result<bool> {
        if let Some(len) = self.out.fast_number(field, self.tail.window(self.lexer.rest), true) {
            self.lexer.advance(len);
        } else if field.get_type() == FieldType::String
            && let Some(text) = self.lexer.plain_string()
        {
            self.out.delimited(field.get_number(), text);
        } else {
            return self.any_scalar(field);
        }
        Ok(true)
    }

    fn any_scalar(&mut self, field: &FieldDescriptor) -> Result<bool> {
        match field.get_type() {
            FieldType::String => {
                let open = self.out.open_delimited(field.get_number());
                self.lexer.append_string("a string", &mut self.out.bytes)?;
                self.out.close_delimited(open);
            }
            FieldType::Bytes => self.bytes(field)?,
            _ => match self.number(field)? {
                Some(bits) => self.out.number(field, bits),
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    fn bytes(&mut self, field: &FieldDescriptor) -> Result<()> {
        const BASE64: &str = "bytes in base64";
        if let Some(bytes) = self.lexer.binary() {
            self.out.delimited(field.get_number(), &bytes);
            return Ok(());
        }
        let (place, text) = (self.lexer.rest, self.lexer.string(BASE64)?);
        if hex::is_hex(field, self.options.hex_fields) {
            match hex::decode(&text) {
                Some(bytes) => {
                    self.out.delimited(field.get_number(), &bytes);
                    return Ok(());
                }
                // A printer that does not know OTLP writes base64. Its padding tells it from hex.
                None if hex::is_otlp_id(field) && text.ends_with('=') => {}
                None => return Err(self.lexer.expected_at(place, "bytes in hex")),
            }
        }
        let open = self.out.open_delimited(field.get_number());
        let most = base64::decoded_len_estimate(text.len());
        let mut appender = self.out.bytes.appender(most);
        let len = ALPHABETS
            .iter()
            .find_map(|it| it.decode_slice(&*text, appender.spare_capacity(most)).ok());
        appender.advance(len.ok_or_else(|| self.lexer.expected_at(place, BASE64))?);
        drop(appender);
        self.out.close_delimited(open);
        Ok(())
    }

    /// Reads a number, a bool or an enum value. Returns its bits, or `None` if it is ignored.
    fn number(&mut self, field: &FieldDescriptor) -> Result<Option<u64>> {
        match field.get_type() {
            FieldType::Float | FieldType::Double => self.float(field.get_type()).map(Some),
            FieldType::Bool if self.lexer.eat(b"true") => Ok(Some(1)),
            FieldType::Bool if self.lexer.eat(b"false") => Ok(Some(0)),
            FieldType::Bool => Err(self.lexer.expected("true or false")),
            _ => match field.get_enum_type() {
                Some(enum_type) => self.enum_value(field, enum_type),
                None => self.integer(field).map(Some),
            },
        }
    }

    /// Takes the text of a number, with or without quotes. Returns `None` if neither a number nor a
    /// string is next.
    fn number_text(&mut self) -> Result<Option<Cow<'a, str>>> {
        match self.lexer.peek() {
            Some(b'"') => self.lexer.string("a string").map(Some),
            _ => Ok(self.lexer.number().map(Cow::Borrowed)),
        }
    }

    fn integer(&mut self, field: &FieldDescriptor) -> Result<u64> {
        let place = self.lexer.rest;
        let bits = self.number_text()?.and_then(|text| integer_bits(field, &text));
        bits.ok_or_else(|| self.lexer.expected_at(place, number::integer_of(field)))
    }

    fn float(&mut self, field_type: FieldType) -> Result<u64> {
        let place = self.lexer.rest;
        let bits = self.number_text()?.and_then(|text| {
            let (bits, is_finite) = number::float_bits(field_type, &text)?;
            (is_finite || matches!(&*text, "NaN" | "Infinity" | "-Infinity")).then_some(bits)
        });
        let keyword = field_type.keyword();
        bits.ok_or_else(|| {
            self.lexer.expected_at(place, format!("a number in the range of {keyword}"))
        })
    }

    fn enum_value(
        &mut self,
        field: &FieldDescriptor,
        enum_type: &EnumDescriptor,
    ) -> Result<Option<u64>> {
        let (place, owner) = (self.lexer.rest, enum_type.get_full_name());
        let Some(text) = self.number_text()? else {
            return match is_null_value(enum_type) && self.lexer.eat(b"null") {
                true => Ok(Some(0)),
                false => Err(self.lexer.expected(format!("a value of {owner}"))),
            };
        };
        let custom =
            || enum_type.find_value_by_json_name(&text).filter(|_| place.starts_with(b"\""));
        let bits = match enum_type.find_value_by_name(&text).or_else(custom) {
            Some(value) => Some(u64::from(value.get_number() as u32)),
            None => integer_bits(field, &text).filter(|&bits| field.holds_enum_number(bits as i32)),
        };
        if bits.is_some() || self.options.ignore_unknown {
            Ok(bits)
        } else if place.starts_with(b"\"") {
            let names = enum_type.get_values().iter().map(|value| value.get_json_name());
            Err(self.lexer.fail(place, unknown_name(owner, "value", text.as_bytes(), names)))
        } else {
            Err(self.lexer.expected_at(place, format!("a value of {owner}")))
        }
    }

    /// Writes the key of a map's entry, which JSON always gives as a string.
    pub(super) fn map_key(
        &mut self,
        field: &FieldDescriptor,
        key: &str,
        place: &[u8],
    ) -> Result<()> {
        let bits = match (field.get_type(), key) {
            (FieldType::String, _) => {
                self.out.delimited(field.get_number(), key.as_bytes());
                return Ok(());
            }
            (FieldType::Bool, "true") => 1,
            (FieldType::Bool, "false") => 0,
            (FieldType::Bool, _) => return Err(self.lexer.expected_at(place, "true or false")),
            _ => integer_bits(field, key)
                .ok_or_else(|| self.lexer.expected_at(place, number::integer_of(field)))?,
        };
        self.out.number(field, bits);
        Ok(())
    }
}

fn integer_bits(field: &FieldDescriptor, text: &str) -> Option<u64> {
    number::integer_bits(field.get_type(), Decimal::parse(text.as_bytes())?.to_integer()?)
}
