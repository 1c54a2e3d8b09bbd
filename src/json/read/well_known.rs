//! Reads a message of any type, and translates the special forms of the well-known types.

use std::borrow::Cow;

use super::reader::Reader;
use crate::Result;
use crate::descriptor::Descriptor;
use crate::json::lexer::Dialect;
use crate::json::{RAW_VALUE, field_mask};
use crate::textual::{Seen, TypeRegistry, quote};
use crate::well_known::recognize::WellKnown;
use crate::well_known::time_text;

impl<'a> Reader<'a, '_> {
    /// Reads a message in the JSON form of its type.
    pub(super) fn message(&mut self, message_type: &Descriptor) -> Result<()> {
        match WellKnown::of(message_type) {
            Some(kind) => self.well_known(kind, message_type),
            None => self.ordinary(message_type, Seen::default()),
        }
    }

    /// Reads a message that has no special form, and so is an object of its fields.
    pub(super) fn ordinary(&mut self, message_type: &Descriptor, seen: Seen) -> Result<()> {
        self.object(message_type, seen, self.lexer.rest).map(|rest| self.lexer.resume(rest))
    }

    pub(super) fn well_known(&mut self, kind: WellKnown, message_type: &Descriptor) -> Result<()> {
        let fields = message_type.fields_by_rank();
        match kind {
            WellKnown::Any => self.any(message_type),
            WellKnown::Timestamp => self.time(message_type, time_text::parse_timestamp),
            WellKnown::Duration => self.time(message_type, time_text::parse_duration),
            WellKnown::FieldMask => self.field_mask(),
            WellKnown::Value => self.any_value(message_type),
            WellKnown::Struct | WellKnown::ListValue => self.repeated(&fields[0]),
            WellKnown::Wrapper => self.scalar(&fields[0]).map(drop),
        }
    }

    fn time(
        &mut self,
        message_type: &Descriptor,
        parse: fn(&str) -> Result<(i64, i32)>,
    ) -> Result<()> {
        let (place, text) = (self.lexer.rest, self.lexer.string("a time in a string")?);
        let (seconds, nanos) =
            parse(&text).map_err(|error| self.lexer.fail(place, error.message()))?;
        for (field, value) in message_type.fields_by_rank().iter().zip([seconds, nanos.into()]) {
            self.out.varint(field.get_number(), value as u64);
        }
        Ok(())
    }

    fn field_mask(&mut self) -> Result<()> {
        const PATHS: &str = "field paths in lower camel case";
        let (place, text) = (self.lexer.rest, self.lexer.string(PATHS)?);
        for path in text.split(',').filter(|path| !path.is_empty()) {
            let path = field_mask::to_snake_case(path)
                .ok_or_else(|| self.lexer.expected_at(place, PATHS))?;
            self.out.delimited(1, path.as_bytes());
        }
        Ok(())
    }

    /// Reads a `Value`. As in Java, its `Struct` or `ListValue` is not another level.
    fn any_value(&mut self, value_type: &Descriptor) -> Result<()> {
        let number = match self.lexer.peek() {
            Some(b'n') => 1,
            Some(b'-' | b'0'..=b'9') => 2,
            Some(b'"') => 3,
            Some(b'b') if self.options.dialect == Dialect::Captured => 3,
            Some(b't' | b'f') => 4,
            Some(b'{') => 5,
            Some(b'[') => 6,
            _ => return Err(self.lexer.expected("a value")),
        };
        let field = &value_type.fields_by_rank()[number - 1];
        let Some(message_type) = field.get_message_type() else {
            return self.scalar(field).map(drop);
        };
        let open = self.out.open(field);
        self.message(message_type)?;
        self.out.close(field, open);
        Ok(())
    }

    fn any(&mut self, any_type: &Descriptor) -> Result<()> {
        let (place, start) = (self.lexer.rest, self.out.bytes.len());
        if self.options.raw_any && self.is_raw_any() {
            return self.raw_any(any_type);
        }
        // Until the type is known, any member may be sensitive.
        let found = self.find_type_url().map_err(|error| error.without_stray_input())?;
        let Some((type_member, type_url)) = found else { return Ok(()) };
        let content_type = (self.options.types)
            .and_then(|types| types.get_descriptor_for_type_url(&type_url))
            .ok_or_else(|| TypeRegistry::lacks(&type_url, |it| self.lexer.fail(type_member, it)))?;
        self.lexer.rest = place;
        let outer = self.type_member.replace(type_member.len());
        let read = self.nested(place, |reader| match WellKnown::of(content_type) {
            Some(_) => reader.value_member(content_type, type_member),
            None => reader.ordinary(content_type, Seen::default()),
        });
        read.map_err(|error| error.within_type(content_type))?;
        self.type_member = outer;
        let wrapped = self.out.wrap_in_any(start, &type_url, content_type);
        wrapped.map_err(|error| self.lexer.locate(place, error))
    }

    /// Whether the next object is an `Any` in raw form: its first member other than `"@type"` is
    /// `"@value"`.
    fn is_raw_any(&mut self) -> bool {
        let place = self.lexer.rest;
        let mut look = || {
            let mut members = self.lexer.object()?;
            while self.lexer.has_next(&mut members)? {
                match &*self.lexer.key()? {
                    "@type" => _ = self.lexer.string("a type URL")?,
                    other => return Ok(other == RAW_VALUE),
                }
            }
            Result::<_>::Ok(false)
        };
        let is_raw = look().unwrap_or(false);
        self.lexer.rest = place;
        is_raw
    }

    fn raw_any(&mut self, any_type: &Descriptor) -> Result<()> {
        const EXPECTED: &str = "expected one \"@type\" and one \"@value\"";
        let (start, mut members, mut seen) = (self.lexer.rest, self.lexer.object()?, [false; 2]);
        while self.lexer.has_next(&mut members)? {
            let (place, name) = (self.lexer.rest, self.lexer.key()?);
            let rank = ["@type", RAW_VALUE].iter().position(|it| *it == name);
            let rank = rank.filter(|&it| !std::mem::replace(&mut seen[it], true));
            self.scalar(
                &any_type.fields_by_rank()[rank.ok_or_else(|| self.lexer.fail(place, EXPECTED))?],
            )?;
        }
        if seen == [true; 2] { Ok(()) } else { Err(self.lexer.fail(start, EXPECTED)) }
    }

    /// Finds the `"@type"` member, which may come anywhere, and returns its position and its URL.
    /// Returns `None` for an empty object, which needs none.
    fn find_type_url(&mut self) -> Result<Option<(&'a [u8], Cow<'a, str>)>> {
        let (start, mut members) = (self.lexer.rest, self.lexer.object()?);
        while self.lexer.has_next(&mut members)? {
            let place = self.lexer.rest;
            if self.lexer.key()? == "@type" {
                return Ok(Some((place, self.lexer.string("a type URL")?)));
            }
            self.skip_value()?;
        }
        match members.count {
            0 => Ok(None),
            _ => Err(self.lexer.fail(start, "expected a member \"@type\" in an Any")),
        }
    }

    /// Reads an `Any` whose payload has a special form, which is the value of its member `"value"`.
    fn value_member(&mut self, content_type: &Descriptor, type_member: &[u8]) -> Result<()> {
        let (mut members, mut has_value) = (self.lexer.object()?, false);
        while self.lexer.has_next(&mut members)? {
            let (place, name) = (self.lexer.rest, self.lexer.key()?);
            if name == "value" && !std::mem::replace(&mut has_value, true) {
                self.message(content_type).map_err(|error| error.within("value"))?;
            } else if place.len() == type_member.len()
                || self.options.ignore_unknown && name != "value"
            {
                self.skip_value()?;
            } else {
                let problem =
                    format!("expected one \"@type\" and one \"value\", found {}", quote(&*name));
                return Err(self.lexer.fail(place, problem));
            }
        }
        Ok(())
    }
}
