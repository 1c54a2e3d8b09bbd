//! Reads fields that have no descriptor: those that are skipped, and those given by number.

use super::read::Reader;
use crate::Result;
use crate::descriptor::Descriptor;
use crate::textual::Buffer;
use crate::wire::raw::RawValue;
use crate::wire::{MAX_FIELD_NUMBER, WireType};

impl Reader<'_, '_> {
    /// Skips the colon and the value or list of an unknown field.
    pub(super) fn skip_values(&mut self) -> Result<()> {
        let after_colon = self.lexer.eat(b':');
        match self.lexer.eat(b'[') {
            true => self.list(|reader| reader.skip_value(after_colon)),
            false => self.skip_value(after_colon),
        }
    }

    fn skip_value(&mut self, after_colon: bool) -> Result<()> {
        let place = self.lexer.rest;
        if !after_colon || matches!(self.lexer.peek(), Some(b'{' | b'<')) {
            self.block(Self::skip_field)
        } else if self.lexer.is_at_string() {
            self.lexer.string(&mut Buffer::new())
        } else if self.lexer.signed_word().1.is_empty() {
            Err(self.lexer.expected_at(place, "a value"))
        } else {
            Ok(())
        }
    }

    fn skip_field(&mut self) -> Result<()> {
        if self.lexer.peek() == Some(b'[') {
            self.lexer.bracketed_name()?;
        } else {
            self.lexer.name();
        }
        self.skip_values()
    }

    /// Reads a field of `owner` that is given by number. If the schema has that number, the value
    /// must suit the field.
    pub(super) fn numbered_field_of(
        &mut self,
        owner: &Descriptor,
        name: &str,
        place: &[u8],
    ) -> Result<()> {
        let start = self.out.bytes.len();
        self.numbered_field(name, place)?;
        let is_in_schema =
            |number| owner.find_field_by_number(number).is_some() || owner.is_extendable();
        if name.parse().is_ok_and(is_in_schema) {
            self.out.check(start, owner).map_err(|error| self.lexer.locate(place, error))?;
        }
        Ok(())
    }

    /// Reads the value of the field whose number is spelled `name`. The value's spelling decides
    /// its wire type.
    fn numbered_field(&mut self, name: &str, place: &[u8]) -> Result<()> {
        let Ok(number @ 1..=MAX_FIELD_NUMBER) = name.parse() else {
            return Err(self.lexer.expected_at(place, "a field number"));
        };
        self.numbered_value(number).map_err(|error| error.within(name))
    }

    fn numbered_value(&mut self, number: u32) -> Result<()> {
        if !self.lexer.eat(b':') {
            self.out.tag(number, WireType::StartGroup);
            self.numbered_block()?;
            self.out.tag(number, WireType::EndGroup);
        } else if matches!(self.lexer.peek(), Some(b'{' | b'<' | b'"' | b'\'')) {
            let open = self.out.open_delimited(number);
            match self.lexer.is_at_string() {
                true => self.lexer.string(&mut self.out.bytes)?,
                false => self.numbered_block()?,
            }
            self.out.close_delimited(open);
        } else {
            let value = self.raw_number()?;
            self.out.raw(number, value);
        }
        Ok(())
    }

    fn numbered_block(&mut self) -> Result<()> {
        self.block(|reader| {
            let (place, name) = (reader.lexer.rest, reader.lexer.name());
            reader.numbered_field(name, place)
        })
    }

    fn raw_number(&mut self) -> Result<RawValue<'static>> {
        let place = self.lexer.rest;
        let hex_digits = (place.strip_prefix(b"0x"))
            .map(|digits| digits.iter().take_while(|digit| digit.is_ascii_hexdigit()).count());
        match (self.lexer.any_integer(), hex_digits) {
            (Some(value), Some(8)) => Ok(RawValue::Fixed32(value as u32)),
            (Some(value), Some(16)) => Ok(RawValue::Fixed64(value as u64)),
            (Some(value), _) if value >= i64::MIN.into() => Ok(RawValue::Varint(value as u64)),
            _ => Err(self.lexer.expected_at(place, "an integer, a string or \"{\"")),
        }
    }
}
