//! Writes a message of any type, and the special forms of the well-known types.

use super::writer::Writer;
use crate::json::{RAW_VALUE, binary_levels, escape, field_mask};
use crate::reflect::{MessageOrBuilder, MessageRef, ValueRef};
use crate::textual::{Buffer, TypeRegistry, quote};
use crate::well_known::recognize::{WellKnown, any_parts, part};
use crate::well_known::time_text;
use crate::{Error, ErrorKind, Result};

impl Writer<'_, '_> {
    /// Writes a message in the JSON form of its type.
    pub(super) fn message(&mut self, message: &MessageRef<'_>) -> Result<()> {
        match WellKnown::of(message.descriptor) {
            Some(kind) => self.well_known(kind, message),
            None => self.object(self.options.compact, |writer| writer.members(message)),
        }
    }

    fn well_known(&mut self, kind: WellKnown, message: &MessageRef<'_>) -> Result<()> {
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

    fn any(&mut self, any: MessageRef<'_>) -> Result<()> {
        let (type_url, value) = any_parts(any);
        if type_url.is_empty() && value.is_empty() {
            self.out.put("{}");
            return Ok(());
        }
        let content_type =
            self.options.types.and_then(|it| it.get_descriptor_for_type_url(type_url));
        let Some(content_type) = content_type else { return self.raw_any(type_url, value) };
        let limit = binary_levels(self.options.recursion_limit);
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
            writer.key(|writer| escape::write_plainly(writer.out, RAW_VALUE))?;
            writer.bytes(value)
        })
    }
}
