//! Evaluates and prints one `--expr`.

use protomirror::Result;
use protomirror::prelude::*;
use protomirror::reflect::MessageRef;
use protomirror::text;
use protomirror::well_known::{BytesValue, DoubleValue};
use protomirror_cel::{Expression, Value};

use super::rows::{Cell, Column};
use crate::failure::refusal;
use crate::io::Format;
use crate::records::Encoder;
use crate::records::pipeline::Pieces;

/// The largest integer that every reader of JSON holds exactly. CEL prints a larger one as a string.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// An expression, with the printers for its values.
pub struct Computed<'s> {
    pub expression: Expression,
    pub encoder: Encoder<'s>,
}

impl Column for Computed<'_> {
    fn print(&self, message: MessageRef<'_>, pieces: &mut Pieces) -> Result<()> {
        let layout = self.encoder.layout;
        match self.evaluate(message)? {
            Value::List(list) if !layout.format.has_json() => {
                if layout.format == Format::Binpb && !layout.is_stream() {
                    return Err(refusal("the expression gives a list; give --out-framing"));
                }
                list.iter().try_for_each(|it| self.print_value(it, pieces))
            }
            value => self.print_value(&value, pieces),
        }
    }

    fn cell(&self, message: MessageRef<'_>) -> Result<Cell> {
        let value = self.evaluate(message)?;
        let is_free_text = matches!(value, Value::String(_) | Value::Message(_));
        Ok(Cell { json: self.json_of(&value)?, is_free_text })
    }
}

impl Computed<'_> {
    fn evaluate(&self, message: MessageRef<'_>) -> Result<Value> {
        self.expression.evaluate(message).map_err(|it| refusal(format_args!("in --expr: {it}")))
    }

    fn print_value(&self, value: &Value, pieces: &mut Pieces) -> Result<()> {
        match (self.encoder.layout.format, value) {
            (_, Value::Message(it)) => {
                pieces.record(|out| self.encoder.encode(it.as_message_ref(), out))?
            }
            (Format::Json | Format::Yaml, _) => pieces.record_of(self.json_of(value)?),
            (Format::Binpb, Value::Bytes(bytes)) => pieces.record_of(bytes),
            (Format::Binpb, _) => pieces.record_of(self.text_of(value)?),
            (_, Value::Bytes(bytes)) => pieces.line(text::escape_bytes(bytes)),
            _ => pieces.line(self.text_of(value)?),
        }
        Ok(())
    }

    /// The JSON of `value`, without the quotes and escapes of a string.
    fn text_of(&self, value: &Value) -> Result<String> {
        let json = self.json_of(value)?;
        Ok(serde_json::from_str(&json).unwrap_or(json))
    }

    fn json_of(&self, value: &Value) -> Result<String> {
        let (encoder, format) = (&self.encoder, self.encoder.layout.format);
        let integer = |digits: String, size: u64| {
            let quotes = matches!(format, Format::Json | Format::Yaml)
                && !encoder.config.write.int64_as_numbers;
            if quotes && size > MAX_SAFE_INTEGER { format!("\"{digits}\"") } else { digits }
        };
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        Ok(match value {
            Value::Bool(it) => it.to_string(),
            Value::Int(it) => integer(it.to_string(), it.unsigned_abs()),
            Value::Uint(it) => integer(it.to_string(), *it),
            Value::String(it) | Value::Type(it) => quoted(it),
            Value::Double(it) => encoder.json_of_message(DoubleValue::of(*it).as_message_ref())?,
            Value::Bytes(it) => {
                encoder.json_of_message(BytesValue::of(it.clone()).as_message_ref())?
            }
            Value::Timestamp(it) => encoder.json_of_message(it.as_message_ref())?,
            Value::Duration(it) => encoder.json_of_message(it.as_message_ref())?,
            Value::Message(it) => encoder.json_of_message(it.as_message_ref())?,
            Value::List(list) => {
                let elements = list.iter().map(|it| self.json_of(it));
                format!("[{}]", elements.collect::<Result<Vec<_>>>()?.join(","))
            }
            Value::Map(entries) => {
                let members = entries.iter().map(|(key, value)| {
                    Ok(format!("{}:{}", quoted(&self.text_of(key)?), self.json_of(value)?))
                });
                format!("{{{}}}", members.collect::<Result<Vec<_>>>()?.join(","))
            }
            _ => "null".to_owned(),
        })
    }
}
