//! Writes messages and their values as JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::write_fast::{self, FieldWriter};
use super::write_layout::{LINE, Nesting};
use super::{Printer, clash, escape, hex};
use crate::descriptor::{EnumDescriptor, FieldDescriptor};
use crate::message::storage::SetField;
use crate::message::value::Numbers;
use crate::reflect::{ListRef, MapRef, MessageRef, ValueRef};
use crate::textual::numeral::{self, Numeral, Quotes};
use crate::textual::{AnyBytes, Depth, Output, QUOTED_LEN};
use crate::well_known::recognize::{WellKnown, is_null_value};
use crate::{Error, Result, stack};

pub(super) struct Writer<'a, 'w> {
    pub(super) options: &'a Printer<'a>,
    pub(super) out: &'a mut Output<'w>,
    pub(super) any_bytes: AnyBytes,
    pub(super) depth: Depth,
    pub(super) nesting: Nesting,
    /// Whether the bytes of the field at hand are spelled in hex.
    pub(super) is_hex: bool,
    has_fast_paths: bool,
}

impl<'a, 'w> Writer<'a, 'w> {
    #[inline]
    pub(super) fn new(options: &'a Printer<'a>, out: &'a mut Output<'w>) -> Self {
        // Some fast paths do not grow the buffer, so it must start with some capacity.
        out.appender(LINE);
        let depth = Depth::root(options.recursion_limit);
        let (any_bytes, nesting, is_hex) = Default::default();
        Self { options, out, any_bytes, depth, nesting, is_hex, has_fast_paths: options.is_plain() }
    }

    #[inline]
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.depth;
        self.depth = outer.deeper()?;
        stack::descend_at(outer.level, || write(self))?;
        self.depth.level = outer.level;
        Ok(())
    }

    pub(super) fn message(&mut self, message: &MessageRef<'_>) -> Result<()> {
        match WellKnown::of(message.descriptor) {
            Some(kind) => self.well_known(kind, message),
            None => self.object(self.options.compact, |writer| writer.members(message)),
        }
    }

    /// Writes the members of a message that has no special form.
    pub(super) fn members(&mut self, message: &MessageRef<'_>) -> Result<()> {
        let writers = FieldWriter::all_of(message.descriptor);
        match (self.has_fast_paths, self.options.compact) {
            (true, true) => write_fast::members::<true>(self, message, writers),
            (true, false) => write_fast::members::<false>(self, message, writers),
            _ => self.members_with_options(*message),
        }
    }

    #[inline(never)]
    fn members_with_options(&mut self, message: MessageRef<'_>) -> Result<()> {
        message.check_utf8()?;
        let unset = (message.descriptor.fields_by_rank().iter())
            .filter(|field| self.options.defaults.includes(field) && message.get(field).is_none())
            .map(|field| (field, message.read(field)));
        let mut fields: Vec<_> = message.get_all_fields().chain(unset).collect();
        fields.sort_by_key(|(field, _)| field.get_number());
        fields.iter().try_for_each(|set| self.member(set))
    }

    #[inline(never)]
    pub(super) fn member(&mut self, set: &SetField<'_>) -> Result<()> {
        if !self.options.proto_names
            && let Some(problem) = clash::problem(set.0)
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
        // Here alone Java compares strings by their bytes. Other keys stay as they are.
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

    /// Writes a list's element or a map's value. The type of a `Value` is looked up only once for all.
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
            ValueRef::Message(ref message) => self.nested(|writer| writer.message(message))?,
            ValueRef::List(ref list) => self.list(list)?,
            ValueRef::I64(_) | ValueRef::U64(_) if self.options.int64_as_numbers => {
                self.unquoted(value)
            }
            _ => numeral::append_number(self.out, value, Quotes::AsInJson),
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

    /// Not inlined, for the uses that are rare.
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
fn within_entry(error: Error, field: &FieldDescriptor, key: &ValueRef<'_>) -> Error {
    let spelled = key.to_unquoted_string();
    error.within_entry(field, spelled.as_bytes())
}
