//! Writes a deserializer's data as JSON, for the parser to read.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_core::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::json::lexer::{BINARY, Dialect};
use crate::json::{Parser, escape};
use crate::stack;
use crate::textual::numeral::Numeral;
use crate::textual::{Buffer, Depth};

/// With its `arbitrary_precision` feature, serde_json hands over a number as a map from this key to
/// the digits.
const NUMBER_KEY: &str = "$serde_json::private::Number";

/// How a deserializer handed over a value.
///
/// For a number, serde_json lends [`NUMBER_KEY`] and gives away the digits. For a real map with that
/// key, a deserializer lends both strings or neither, which tells the two apart.
pub(super) enum Given {
    NumberKey,
    OwnedString(String),
    Other,
}

/// A visitor that appends one value to the JSON.
pub(super) struct Capture<'a> {
    out: &'a mut Buffer,
    depth: Depth,
    /// Whether the value is a map's key. Other formats allow a number or a bool there, which JSON
    /// must quote.
    is_key: bool,
}

impl<'a> Capture<'a> {
    pub(super) fn new(out: &'a mut Buffer, depth: Depth) -> Self {
        Self { out, depth, is_key: false }
    }

    fn bare<E>(self, needs_quotes: bool, write: impl FnOnce(&mut Buffer)) -> Result<Given, E> {
        let quote = if needs_quotes || self.is_key { "\"" } else { "" };
        self.out.put(quote);
        write(self.out);
        self.out.put(quote);
        Ok(Given::Other)
    }

    fn float<E>(self, number: impl Numeral) -> Result<Given, E> {
        self.bare(number.needs_quotes(), |out| number.append_to(out))
    }

    fn digits<E: Error>(self, number: &str) -> Result<Given, E> {
        match number.parse::<f64>() {
            Ok(_) => self.bare(false, |out| out.put(number)),
            Err(error) => Err(E::custom(error)),
        }
    }

    /// Writes an object or an array. `member` writes the next member, or returns `false` at the
    /// end.
    fn container<E: Error>(
        self,
        [opener, closer]: [u8; 2],
        mut member: impl FnMut(&mut Buffer, Depth) -> Result<bool, E>,
    ) -> Result<Given, E> {
        let depth = self.depth.deeper().map_err(E::custom)?;
        self.out.push(opener);
        while stack::descend(|| member(self.out, depth))? {
            self.out.push(b',');
        }
        self.out.truncate(self.out.len() - usize::from(self.out.ends_with(b",")));
        self.out.push(closer);
        Ok(Given::Other)
    }
}

impl<'de> DeserializeSeed<'de> for Capture<'_> {
    type Value = Given;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Given, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Capture<'_> {
    type Value = Given;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can express")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Given, E> {
        self.bare(false, |out| out.put(if flag { "true" } else { "false" }))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Given, E> {
        self.bare(false, |out| number.append_to(out))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Given, E> {
        self.bare(false, |out| number.append_to(out))
    }

    fn visit_i128<E: Error>(self, number: i128) -> Result<Given, E> {
        self.digits(&number.to_string())
    }

    fn visit_u128<E: Error>(self, number: u128) -> Result<Given, E> {
        self.digits(&number.to_string())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Given, E> {
        self.float(number)
    }

    fn visit_str<E>(self, text: &str) -> Result<Given, E> {
        escape::write_plainly(self.out, text);
        Ok(Given::Other)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Given, E> {
        let given = if text == NUMBER_KEY { Given::NumberKey } else { Given::Other };
        self.visit_str(text).map(|_| given)
    }

    fn visit_string<E: Error>(self, text: String) -> Result<Given, E> {
        self.visit_str(&text).map(|_| Given::OwnedString(text))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Given, E> {
        self.out.put(BINARY);
        self.visit_str(&STANDARD.encode(bytes))
    }

    fn visit_unit<E>(self) -> Result<Given, E> {
        self.bare(false, |out| out.put(b"null"))
    }

    fn visit_none<E: Error>(self) -> Result<Given, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Given, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Given, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Given, A::Error> {
        self.container(*b"[]", |out, depth| {
            Ok(list.next_element_seed(Capture::new(out, depth))?.is_some())
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Given, A::Error> {
        let (start, mut count, mut digits) = (self.out.len(), 0, None);
        Capture::new(self.out, self.depth).container(*b"{}", |out, depth| {
            let Some(key) = map.next_key_seed(Capture { out, depth, is_key: true })? else {
                return Ok(false);
            };
            out.push(b':');
            count += 1;
            digits = match (key, map.next_value_seed(Capture::new(out, depth))?) {
                (Given::NumberKey, Given::OwnedString(text)) if count == 1 => Some(text),
                _ => None,
            };
            Ok(true)
        })?;
        let Some(digits) = digits else { return Ok(Given::Other) };
        self.out.truncate(start);
        self.digits(&digits)
    }
}

impl<'r> Parser<'r> {
    /// This parser, for the JSON that a [`Capture`] wrote.
    pub(super) fn for_captured(&self) -> Parser<'r> {
        Parser { dialect: Dialect::Captured, ..*self }
    }
}
