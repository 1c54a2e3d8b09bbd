//! The fast path for a generated `Value`, which is read by its Rust types and not by descriptor.

use super::values::within_entry;
use super::writer::Writer;
use crate::Result;
use crate::json::escape;
use crate::reflect::{MessageOrBuilder, MessageRef, ValueRef};
use crate::well_known::value::Kind;
use crate::well_known::{ListValue, Struct, Value};

impl Writer<'_, '_> {
    /// Writes a `Value`. Its `Struct` or `ListValue` is not another level, just as in parsing.
    pub(super) fn any_value(&mut self, value: &MessageRef<'_>) -> Result<()> {
        match value.downcast_ref() {
            Some(generated) if !self.options.sort_maps && !self.options.whole_values => {
                self.generated_value(generated)
            }
            _ => self.value_by_descriptor(value),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn generated_value(&mut self, value: &Value) -> Result<()> {
        match &value.kind {
            Some(Kind::NumberValue(number)) if number.is_finite() => self.number(*number),
            Some(Kind::StringValue(text)) => self.string_value(text),
            Some(Kind::BoolValue(true)) => self.out.put("true"),
            Some(Kind::BoolValue(false)) => self.out.put("false"),
            Some(Kind::StructValue(members)) => return self.generated_struct(members),
            Some(Kind::ListValue(list)) => return self.generated_list(list),
            _ => return self.value_by_descriptor(&value.as_message_ref()),
        }
        Ok(())
    }

    fn generated_struct(&mut self, Struct { fields, .. }: &Struct) -> Result<()> {
        self.object(self.options.compact, |writer| {
            for (key, value) in fields {
                if !writer.short_key(|appender| escape::write_short_string(appender, key))? {
                    writer.any_string(key);
                    writer.end_key();
                }
                writer.nested(|it| it.generated_value(value)).map_err(|error| {
                    within_entry(
                        error,
                        &Struct::get_descriptor().get_fields()[0],
                        &ValueRef::String(key),
                    )
                })?;
            }
            Ok(())
        })
    }

    fn generated_list(&mut self, ListValue { values, .. }: &ListValue) -> Result<()> {
        self.out.push(b'[');
        for (index, value) in values.iter().enumerate() {
            self.start_element(self.options.compact, index)?;
            self.nested(|it| it.generated_value(value)).map_err(|error| {
                error.within_value(&ListValue::get_descriptor().get_fields()[0], Some(index))
            })?;
        }
        self.out.push(b']');
        Ok(())
    }
}
