//! The special forms of the well-known types.

use super::write::Writer;
use super::{TypeRegistry, escape, field_mask};
use crate::reflect::{MessageOrBuilder, MessageRef, ValueRef};
use crate::textual::{Buffer, quote};
use crate::well_known::recognize::{WellKnown, any_parts, part};
use crate::well_known::time_text;
use crate::{Error, ErrorKind, Result};

impl Writer<'_, '_> {
    pub(super) fn well_known(&mut self, kind: WellKnown, message: &MessageRef<'_>) -> Result<()> {
        message.check_utf8()?;
        match kind {
            WellKnown::Any => self.any(*message),
            WellKnown::Timestamp => self.time(message, time_text::write_timestamp),
            WellKnown::Duration => self.time(message, time_text::write_duration),
            WellKnown::FieldMask => self.field_mask(*message),
            WellKnown::Value => self.any_value(message),
            WellKnown::Struct | WellKnown::ListValue | WellKnown::Wrapper => {
                self.value(&part(*message, 1))
            }
        }
    }

    fn time(
        &mut self,
        message: &MessageRef<'_>,
        write: fn(&mut Buffer, i64, i32) -> Result<()>,
    ) -> Result<()> {
        let (seconds, nanos) = (part(*message, 1).as_i64(), part(*message, 2).as_i32());
        self.out.push(b'"');
        write(self.out, seconds.unwrap_or_default(), nanos.unwrap_or_default())?;
        self.out.push(b'"');
        Ok(())
    }

    fn field_mask(&mut self, mask: MessageRef<'_>) -> Result<()> {
        let paths = part(mask, 1).as_list().into_iter().flatten().filter_map(ValueRef::as_str);
        let paths = paths.filter(|path| !path.is_empty()).map(|path| {
            field_mask::to_camel_case(path).ok_or_else(|| {
                let path = quote(path);
                Error::illegal_argument(format!(
                    "the path {path} would not come back from camel case"
                ))
            })
        });
        escape::write_plainly(self.out, &paths.collect::<Result<Vec<_>>>()?.join(","));
        Ok(())
    }

    /// Writes a `Value`. Its `Struct` or `ListValue` is not another level, just as in parsing.
    #[inline(never)]
    pub(super) fn any_value(&mut self, value: &MessageRef<'_>) -> Result<()> {
        match value.get_all_fields().next().map(|(_, kind)| kind) {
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
                    _ => self.message(&inner),
                };
            }
            _ => self.out.put("null"),
        }
        Ok(())
    }

    fn any(&mut self, any: MessageRef<'_>) -> Result<()> {
        let (type_url, value) = any_parts(any);
        if type_url.is_empty() && value.is_empty() {
            self.out.put("{}");
            return Ok(());
        }
        let content_type =
            self.options.types.and_then(|it| it.get_descriptor_for_type_url(type_url));
        let Some(content_type) = content_type else { return self.raw_any(type_url, value) };
        let limit = super::binary_levels(self.options.recursion_limit);
        let content = self.any_bytes.open(content_type, value, self.options.extensions, limit)?;
        let content = content.as_message_ref();
        content
            .check_initialized()
            .map_err(|error| error.with_kind(ErrorKind::InvalidProtocolBuffer))?;
        self.object(self.options.compact, |writer| {
            writer.key(|writer| writer.out.put("\"@type\""))?;
            writer.string_value(type_url);
            writer.nested(|writer| {
                let Some(kind) = WellKnown::of(content_type) else {
                    return writer.members(&content);
                };
                writer.key(|writer| writer.out.put("\"value\""))?;
                writer.well_known(kind, &content).map_err(|error| error.within("value"))
            })
        })
    }

    fn raw_any(&mut self, type_url: &str, value: &[u8]) -> Result<()> {
        if !self.options.raw_any {
            return Err(TypeRegistry::lacks(type_url, Error::invalid_input));
        }
        self.object(self.options.compact, |writer| {
            writer.key(|writer| writer.out.put("\"@type\""))?;
            writer.string_value(type_url);
            writer.key(|writer| escape::write_plainly(writer.out, super::RAW_VALUE))?;
            writer.bytes(value)
        })
    }
}

#[cold]
fn not_finite(number: f64) -> Error {
    let expected = "expected a finite number in a Value, since another comes back as a string";
    Error::illegal_argument(format!("{expected}, found {number}"))
}
