//! Writes a field's name and its values, under any of the printer's options.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::writer::Writer;
use crate::descriptor::{EnumDescriptor, FieldDescriptor};
use crate::json::{escape, hex, names};
use crate::message::storage::SetField;
use crate::message::value::Numbers;
use crate::reflect::{ListRef, MapRef, MessageRef, ValueRef};
use crate::textual::numeral::{self, Numeral, Quotes};
use crate::textual::{Output, QUOTED_LEN};
use crate::well_known::recognize::{WellKnown, is_null_value};
use crate::{Error, Result};

impl Writer<'_, '_> {
    /// Writes one field as a member of the innermost object. This is the general form of the fast
    /// paths.
    #[inline(never)]
    pub(super) fn member(&mut self, set: &SetField<'_>) -> Result<()> {
        if !self.options.proto_names
            && let Some(problem) = names::clash(set.0)
        {
            return Err(Error::illegal_argument(problem).within_field(set.0, None));
        }
        self.key(|writer| writer.field_name(set.0))?;
        self.is_hex = hex::is_hex(set.0, self.options.hex_fields);
        let written = self.field_value(set);
        self.is_hex = false;
        written
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn field_value(&mut self, (field, value): &SetField<'_>) -> Result<()> {
        match value {
            ValueRef::List(list) => self.list(list),
            _ => self.value(value).map_err(|error| error.within_value(field, None)),
        }
    }

    #[inline(never)]
    fn field_name(&mut self, field: &FieldDescriptor) {
        if field.is_extension() {
            ["\"[", field.printed_name(), "]\""].into_iter().for_each(|part| self.out.put(part));
        } else if self.options.proto_names {
            self.string(field.get_name());
        } else {
            escape::write_plainly(self.out, field.get_json_name());
        }
    }

    #[inline(never)]
    pub(super) fn list(&mut self, list: &ListRef<'_>) -> Result<()> {
        if let Some(map) = list.as_map() {
            return self.map(list.field, map);
        }
        self.out.push(b'[');
        let is_compact = self.options.compact;
        match list.as_numbers() {
            Some(Numbers::I32(numbers)) => self.last_numbers(is_compact, numbers),
            Some(Numbers::U32(numbers)) => self.last_numbers(is_compact, numbers),
            Some(Numbers::F32(numbers)) => self.last_numbers(is_compact, numbers),
            Some(Numbers::I64(_) | Numbers::U64(_)) if self.options.int64_as_numbers => {
                self.elements(list)
            }
            Some(Numbers::I64(numbers)) => self.last_numbers(is_compact, numbers),
            Some(Numbers::U64(numbers)) => self.last_numbers(is_compact, numbers),
            Some(Numbers::F64(numbers)) => self.last_numbers(is_compact, numbers),
            None => self.elements(list),
        }
    }

    fn elements(&mut self, list: &ListRef<'_>) -> Result<()> {
        let holds_values = holds_values(list.field);
        list.try_each(|index, element| {
            self.start_element(self.options.compact, index)?;
            self.element(element, holds_values)
                .map_err(|it| it.within_value(list.field, Some(index)))
        })?;
        self.out.push(b']');
        Ok(())
    }

    #[inline(never)]
    fn map(&mut self, field: &FieldDescriptor, map: MapRef<'_>) -> Result<()> {
        let holds_values = holds_values(field.entry_fields().1);
        self.object(self.options.compact, |writer| {
            if writer.options.sort_maps {
                return writer.sorted_entries(field, map);
            }
            map.iter().try_each(|key, value| writer.entry(field, (key, value), holds_values))
        })
    }

    #[inline(never)]
    fn sorted_entries(&mut self, field: &FieldDescriptor, map: MapRef<'_>) -> Result<()> {
        let mut entries = map.sorted();
        // Only here does Java compare strings by their UTF-8 bytes. Other keys are in order
        // already.
        entries.sort_by_key(|(key, _)| key.as_str());
        entries.iter().try_for_each(|(key, value)| self.entry(field, (key, value), false))
    }

    #[inline(never)]
    fn entry(
        &mut self,
        field: &FieldDescriptor,
        (key, value): (&ValueRef<'_>, &ValueRef<'_>),
        holds_values: bool,
    ) -> Result<()> {
        let is_written = self.short_key(|appender| {
            match *key {
                ValueRef::String(text) => return escape::write_short_string(appender, text),
                ValueRef::I32(number) => i64::from(number).write_with(appender, Quotes::AsInJson),
                ValueRef::U32(number) => u64::from(number).write_with(appender, Quotes::AsInJson),
                ValueRef::I64(number) => number.write_with(appender, Quotes::AsInJson),
                ValueRef::U64(number) => number.write_with(appender, Quotes::AsInJson),
                _ => return false,
            }
            true
        })?;
        if !is_written {
            match key.as_str() {
                Some(text) => self.string(text),
                None => self.string(&key.to_string()),
            }
            self.end_key();
        }
        self.element(value, holds_values).map_err(|error| within_entry(error, field, key))
    }

    /// Writes a list's element or a map's value. `holds_values` says that its type is `Value`,
    /// which the caller has looked up once for all of them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element(&mut self, value: &ValueRef<'_>, holds_values: bool) -> Result<()> {
        match *value {
            ValueRef::Message(ref message) if holds_values => {
                self.nested(|it| it.any_value(message))
            }
            ValueRef::I32(number) => {
                self.number(number);
                Ok(())
            }
            _ => self.value(value),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn value(&mut self, value: &ValueRef<'_>) -> Result<()> {
        match *value {
            ValueRef::String(text) => self.string_value(text),
            ValueRef::Bytes(bytes) => self.bytes(bytes)?,
            ValueRef::Enum(enum_type, number) => self.enum_value(enum_type, number),
            ValueRef::Message(ref message) => self.nested(|writer| writer.child(message))?,
            ValueRef::List(ref list) => self.list(list)?,
            ValueRef::I64(_) | ValueRef::U64(_) if self.options.int64_as_numbers => {
                self.unquoted(value)
            }
            _ => numeral::append_number(self.out, value, Quotes::AsInJson),
        }
        Ok(())
    }

    /// Writes a `Value` of any storage.
    #[inline(never)]
    pub(super) fn value_by_descriptor(&mut self, value: &MessageRef<'_>) -> Result<()> {
        match value.get_all_fields().next().map(|(_, kind)| kind) {
            Some(ValueRef::F64(number))
                if self.options.whole_values
                    && number.abs() < 1e15
                    && (number as i64 as f64).to_bits() == number.to_bits() =>
            {
                self.unquoted(&ValueRef::I64(number as i64))
            }
            Some(ValueRef::F64(number)) if number.is_finite() => self.number(number),
            Some(ValueRef::F64(number)) => return Err(not_finite(number)),
            Some(ValueRef::String(text)) => {
                value.check_utf8()?;
                self.string_value(text);
            }
            Some(ValueRef::Bool(true)) => self.out.put("true"),
            Some(ValueRef::Bool(false)) => self.out.put("false"),
            Some(ValueRef::Message(inner)) => {
                let is_plain = WellKnown::of(inner.descriptor).is_some();
                return match inner.get_all_fields().next() {
                    Some((_, ValueRef::List(list))) if is_plain => self.list(&list),
                    _ => self.child(&inner),
                };
            }
            _ => self.out.put("null"),
        }
        Ok(())
    }

    #[cold]
    fn unquoted(&mut self, number: &ValueRef<'_>) {
        numeral::append_number(self.out, number, Quotes::Never);
    }

    #[inline]
    pub(super) fn number(&mut self, number: impl Numeral) {
        number.write_with(&mut self.out.appender(numeral::MAX_LEN), Quotes::AsInJson);
    }

    /// Writes a string. Rare uses call this, so that the code of
    /// [`string_value`](Self::string_value) is not repeated in each.
    fn string(&mut self, text: &str) {
        self.string_value(text);
    }

    #[inline]
    pub(super) fn string_value(&mut self, text: &str) {
        if !escape::write_short_string(&mut self.out.appender(QUOTED_LEN), text) {
            self.any_string(text);
        }
    }

    /// Writes a string of any length, with the escapes that it needs.
    #[inline]
    pub(super) fn any_string(&mut self, text: &str) {
        match self.options.escapes_html {
            true => escape::write_for_html(self.out, text),
            false => escape::write_plainly(self.out, text),
        }
    }

    #[inline(never)]
    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.out.push(b'"');
        for piece in bytes.chunks(Output::PIECE) {
            let len = if self.is_hex { 2 * piece.len() } else { 4 * piece.len().div_ceil(3) };
            let mut appender = self.out.appender(len);
            let text = appender.spare_capacity(len);
            if self.is_hex {
                let pairs = text.as_chunks_mut().0.iter_mut();
                pairs.zip(piece).for_each(|(pair, &byte)| *pair = hex::encode(byte));
            } else {
                STANDARD.encode_slice(piece, text).expect("that much was reserved");
            }
            appender.advance(len);
            drop(appender);
            self.out.spill_if_full()?;
        }
        self.out.push(b'"');
        Ok(())
    }

    #[inline(never)]
    pub(super) fn enum_value(&mut self, enum_type: &EnumDescriptor, number: i32) {
        match enum_type.find_value_by_number(number) {
            _ if is_null_value(enum_type) => self.out.put("null"),
            Some(named) if !self.options.enums_as_ints => self.string(named.get_json_name()),
            _ => self.number(number),
        }
    }
}

#[inline]
fn holds_values(field: &FieldDescriptor) -> bool {
    field.get_message_type().and_then(WellKnown::of) == Some(WellKnown::Value)
}

#[cold]
pub(super) fn within_entry(error: Error, field: &FieldDescriptor, key: &ValueRef<'_>) -> Error {
    let spelled = key.to_unquoted_string();
    error.within_entry(field, spelled.as_bytes())
}

#[cold]
fn not_finite(number: f64) -> Error {
    let expected = "expected a finite number in a Value, since another comes back as a string";
    Error::illegal_argument(format!("{expected}, found {number}"))
}
