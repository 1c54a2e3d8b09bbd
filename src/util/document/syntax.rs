//! The differences between the text format and JSON that an edit must know: the names of fields,
//! and the spelling of values.

use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::dynamic::{DynamicBuilder, DynamicMessage};
use crate::reflect::ValueRef;
use crate::textual::Name;
use crate::util::any::Registries;
use crate::{Result, json, text};

/// The largest integer that every reader of JSON keeps exactly without quotes.
const EXACT_IN_JSON: u64 = 1 << 53;

/// The syntax of the text that is patched, with its parser.
#[derive(Clone, Copy, Debug)]
pub(super) enum Syntax<'r> {
    Text(text::Parser<'r>),
    Json {
        parser: json::Parser<'r>,
        /// Whether the JSON is the translation of YAML, in which people write integers without quotes.
        is_for_yaml: bool,
    },
}

impl<'r> Syntax<'r> {
    pub(super) fn is_json(&self) -> bool {
        matches!(self, Self::Json { .. })
    }

    pub(super) fn reads_raw_any(&self) -> bool {
        matches!(self, Self::Json { parser, .. } if parser.raw_any)
    }

    /// Whether the parser passes over this value of a singular field: JSON's null, or a name or a
    /// number that its enum lacks.
    pub(super) fn skips(&self, field: &FieldDescriptor, value: &[u8]) -> bool {
        let Self::Json { parser, .. } = self else { return false };
        value == b"null" || parser.skips_enum_value(field, value)
    }

    pub(super) fn registries(&self) -> Registries<'r> {
        match self {
            Self::Text(it) => Registries { types: it.types, extensions: it.extensions },
            Self::Json { parser: it, .. } => {
                Registries { types: it.types, extensions: it.extensions }
            }
        }
    }

    /// Parses text, without checking its required fields.
    pub(super) fn parse(&self, message_type: &Descriptor, text: &[u8]) -> Result<DynamicMessage> {
        let mut builder = DynamicBuilder::new(message_type);
        match self {
            Self::Text(parser) => parser.merge(text, &mut builder)?,
            Self::Json { parser, .. } => parser.merge(text, &mut builder)?,
        }
        Ok(builder.into_partial_message())
    }

    pub(super) fn look_up(&self, owner: &Descriptor, name: &[u8]) -> Name {
        match self {
            Self::Text(parser) => parser.look_up(owner, name),
            Self::Json { parser, .. } => parser.look_up(owner, name),
        }
    }

    /// The name of a field as this syntax spells it. JSON has the JSON name unless `as_in_schema`.
    pub(super) fn name(&self, field: &FieldDescriptor, as_in_schema: bool) -> Result<Vec<u8>> {
        let name = match self {
            _ if field.is_extension() => &format!("[{}]", field.printed_name()),
            Self::Text(_) => text::name_of(field),
            Self::Json { .. } if as_in_schema => field.get_name(),
            Self::Json { .. } => field.get_json_name(),
        };
        if self.is_json() {
            self.print(None, ValueRef::String(name), false)
        } else {
            Ok(name.into())
        }
    }

    /// Prints a value on one line, with only the escapes that it needs. A message has its braces.
    pub(super) fn print(
        &self,
        field: Option<&FieldDescriptor>,
        value: ValueRef<'_>,
        has_proto_names: bool,
    ) -> Result<Vec<u8>> {
        match self {
            Self::Text(parser) => {
                let mut printed = Vec::new();
                parser.printer().print_field_value(value, &mut printed)?;
                let printed = escape_controls(&String::from_utf8_lossy(&printed));
                Ok(if value.as_message().is_some() { format!("{{{printed}}}") } else { printed }
                    .into())
            }
            Self::Json { parser, is_for_yaml } => {
                let printer = parser.printer(has_proto_names);
                let printer =
                    if *is_for_yaml { printer.printing_int64_as_numbers() } else { printer };
                Ok(printer.print_value(field, value)?.into())
            }
        }
    }

    /// Adapts the `printed` form of `value` to the `old` text that it replaces: the same kind of
    /// quotes or none, and a number for an enum that had one.
    pub(super) fn respell(&self, printed: Vec<u8>, value: ValueRef<'_>, old: &[u8]) -> Vec<u8> {
        let is_number = |text: &[u8]| matches!(text, [b'-' | b'0'..=b'9', ..]);
        match (value, old, &printed[..]) {
            (ValueRef::Enum(_, number), ..) if is_number(old) => number.to_string().into(),
            (ValueRef::I64(it), ..) if is_number(old) && it.unsigned_abs() <= EXACT_IN_JSON => {
                it.to_string().into()
            }
            (ValueRef::U64(it), ..) if is_number(old) && it <= EXACT_IN_JSON => {
                it.to_string().into()
            }
            (
                ValueRef::I32(_) | ValueRef::U32(_) | ValueRef::I64(_) | ValueRef::U64(_),
                [b'"', ..],
                new,
            ) if is_number(new) => [b"\"", &printed[..], b"\""].concat(),
            (_, [b'\'', ..], [b'"', inside @ .., b'"']) if !inside.contains(&b'\'') => {
                [b"'", inside, b"'"].concat()
            }
            _ => printed,
        }
    }
}

/// Escapes control characters. The text printer leaves all but newlines as they are, when it is
/// told to keep characters outside ASCII.
fn escape_controls(printed: &str) -> String {
    let mut escaped = String::with_capacity(printed.len());
    for letter in printed.chars() {
        match letter.is_control() {
            true => escaped.push_str(&text::escape_bytes(letter.encode_utf8(&mut [0; 4]))),
            false => escaped.push(letter),
        }
    }
    escaped
}
