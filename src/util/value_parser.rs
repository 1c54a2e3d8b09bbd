//! Parses a field's value as people type it on a command line or into a search box.

use super::path::{FieldPath, Step, value_field};
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::dynamic::{DynamicBuilder, DynamicMessage};
use crate::error::REDACTED;
use crate::reflect::{BuilderExt, MessageOrBuilder, Value, ValueRef};
use crate::text::{self, SingularOverwritePolicy};
use crate::well_known::{WellKnown, durations, timestamps};
use crate::{Error, ErrorKind, Result, json};

/// Parses a field's value in the text format, without the punctuation that is a nuisance to type.
///
/// | Field | Also takes |
/// |---|---|
/// | `string`, `bytes` | the text itself, with no quotes and no escapes |
/// | `bytes` that the JSON parser [reads in hex](json::Parser::reads_hex) | hex, and nothing else |
/// | a message | its fields with no braces: `sku: "tea"` |
/// | a well-known type | its JSON, with no quotes: `3`, `1.5s`, `2024-05-01T12:00:00Z` |
/// | `Timestamp` | a date, or a time as SQL prints it: `2024-05-01 12:00:00+02`. With no offset it is UTC. |
/// | `Duration` | other units: `200ms`, `1h 30m` |
///
/// ```
/// use protomirror::prelude::*;
/// use protomirror::reflect::Value;
/// use protomirror::util::{FieldPath, ValueParser};
/// use protomirror::well_known::Api;
///
/// let path = FieldPath::parse(Api::get_descriptor(), "methods[0].name")?;
/// let values = ValueParser::default().parse_at(&path, "Get order")?;
/// assert_eq!(values, [Value::String("Get order".into())]);
/// # Ok::<(), protomirror::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ValueParser<'r> {
    pub(super) text: text::Parser<'r>,
    pub(super) json: json::Parser<'r>,
}

impl Default for ValueParser<'_> {
    fn default() -> Self {
        Self::new(text::parser(), json::parser())
    }
}

impl<'r> ValueParser<'r> {
    /// A parser with the registries and limits of these two. Whatever `text` allows, a misspelt or
    /// repeated field is an error.
    pub fn new(text: text::Parser<'r>, json: json::Parser<'r>) -> Self {
        let policy = SingularOverwritePolicy::ForbidSingularOverwrites;
        Self { text: text.allow_unknown_fields(false).singular_overwrite_policy(policy), json }
    }

    /// The values that `text` gives `field`: exactly one, or for a repeated field those of a
    /// `[list]`.
    ///
    /// The error quotes the text only if the field is a scalar and is not sensitive.
    pub fn parse(&self, field: &FieldDescriptor, text: &str) -> Result<Vec<Value>> {
        self.parse_or_explain(field, text, field.is_sensitive())
    }

    /// [`parse`](Self::parse) for the field at the end of `path`, or after a subscript for one of
    /// its values. The error quotes nothing if any field on the path is sensitive.
    pub fn parse_at(&self, path: &FieldPath, text: &str) -> Result<Vec<Value>> {
        match path.steps() {
            [.., Step::Field(field)] => self.parse_or_explain(field, text, is_secret(path)),
            [.., Step::Field(_), Step::Index(_) | Step::Key(_) | Step::Each] => {
                self.parse_one(path, text).map(|value| vec![value])
            }
            _ => Err(invalid("expected a path that ends at a field")),
        }
    }

    /// One value of the last field of `path`: all of it, an element, or a map's value.
    pub(super) fn parse_one(&self, path: &FieldPath, text: &str) -> Result<Value> {
        let field = path.field().ok_or_else(|| invalid("expected a path that ends at a field"))?;
        let values = self.parse_or_explain(value_field(field), text, is_secret(path))?;
        let only = <[Value; 1]>::try_from(values).map(|[only]| only);
        only.map_err(|_| {
            invalid(format!("expected one value for {}, not a list", field.get_name()))
        })
    }

    fn parse_or_explain(
        &self,
        field: &FieldDescriptor,
        text: &str,
        is_secret: bool,
    ) -> Result<Vec<Value>> {
        let name = field.get_name();
        self.values(field, text).map_err(|error| {
            invalid(match field.get_message_type() {
                _ if is_secret => format!("the value {REDACTED} does not fit {name}"),
                // A message may have sensitive fields of its own.
                Some(_) => format!("in the value for {name}: {}", error.message()),
                None => format!("in the value {text:?} for {name}: {}", error.message()),
            })
        })
    }

    fn values(&self, field: &FieldDescriptor, text: &str) -> Result<Vec<Value>> {
        let well_known = |message_type| {
            let message = self.well_known(message_type, text)?;
            Ok(vec![ValueRef::Message(message.as_message_ref()).into()])
        };
        let is_list = field.is_repeated() && text.trim_start().starts_with('[');
        match field.get_message_type().filter(|it| WellKnown::of(it).is_some()) {
            Some(it) if is_list || starts_as_text_format(it, text) => {
                self.in_text_format(field, text).or_else(|error| well_known(it).or(Err(error)))
            }
            Some(it) => well_known(it),
            None if self.json.reads_hex(field) && !is_list => {
                Ok(vec![ValueRef::Bytes(&decode_hex(text)?).into()])
            }
            None => self.in_text_format(field, text),
        }
    }

    fn well_known(&self, message_type: &Descriptor, text: &str) -> Result<DynamicMessage> {
        let text = text.trim();
        if let Some(inner) = wrapped_field(message_type) {
            let mut wrapper = DynamicBuilder::new(message_type);
            for value in self.values(inner, text)? {
                wrapper.set_field(inner, &value)?;
            }
            return wrapper.into_message();
        }
        let bare = unquoted(text);
        let quoted = || json::printer().print_value(None, ValueRef::String(bare));
        let as_json = (self.json.parse_dynamic(message_type, text))
            .or_else(|_| self.json.parse_dynamic(message_type, quoted()?));
        as_json.or_else(|error| {
            let message = match WellKnown::of(message_type) {
                Some(WellKnown::Timestamp) => (timestamps::parse(&to_rfc3339(bare)).ok())
                    .map(|it| DynamicMessage::from_message(message_type, it)),
                Some(WellKnown::Duration) => (humantime::parse_duration(bare).ok())
                    .map(|it| DynamicMessage::from_message(message_type, durations::from_std(it)?)),
                _ => None,
            };
            message.unwrap_or(Err(error))
        })
    }

    /// Reads `text` as the value of `field` in a message that has nothing else.
    fn in_text_format(&self, field: &FieldDescriptor, text: &str) -> Result<Vec<Value>> {
        let mut holder = DynamicBuilder::new(field.get_containing_type());
        let line = format!("{}: {}", text::field_name(field), punctuated(field, text));
        self.text.merge(line, &mut holder)?;
        let holder = holder.as_message_ref();
        if holder.get_all_fields().any(|(other, _)| other != field) {
            return Err(invalid("expected nothing after the value"));
        }
        let values = match holder.get_field(field)? {
            ValueRef::List(list) => list.iter().map(Value::from).collect(),
            value => vec![value.into()],
        };
        // A proto2 string may be any bytes, but a `Value` would have only their lossy text.
        let is_lossy = |it: &Value| matches!(it, Value::String(it) if it.contains('\u{fffd}'));
        match values.iter().any(is_lossy) && !text.contains('\u{fffd}') {
            true => Err(invalid("expected valid UTF-8")),
            false => Ok(values),
        }
    }
}

pub(super) fn invalid(problem: impl Into<String>) -> Error {
    Error::new(ErrorKind::Parse, problem)
}

/// Whether any field on `path` is sensitive.
pub(super) fn is_secret(path: &FieldPath) -> bool {
    path.steps().iter().any(|step| matches!(step, Step::Field(it) if it.is_sensitive()))
}

/// The one field of a wrapper such as `Int32Value`.
pub(super) fn wrapped_field(message_type: &Descriptor) -> Option<&FieldDescriptor> {
    message_type
        .get_fields()
        .first()
        .filter(|_| WellKnown::of(message_type) == Some(WellKnown::Wrapper))
}

/// `text` without the pair of quotes around it, if it has one. Escapes stay as they are.
pub(super) fn unquoted(text: &str) -> &str {
    ['"', '\''].iter().find_map(|&it| text.strip_prefix(it)?.strip_suffix(it)).unwrap_or(text)
}

/// Whether `text` starts as the fields of a `message_type` would in the text format.
fn starts_as_text_format(message_type: &Descriptor, text: &str) -> bool {
    let name = text.find([':', '{', '<']).map(|at| text[..at].trim());
    text.trim().is_empty()
        || name.is_some_and(|it| {
            it.is_empty() || it.starts_with('[') || message_type.find_field_by_name(it).is_some()
        })
}

/// `text` with the quotes or braces that the text format needs around a value of `field`.
fn punctuated(field: &FieldDescriptor, text: &str) -> String {
    let start = text.trim_start();
    match field.get_type() {
        _ if field.is_repeated() && start.starts_with('[') => text.to_owned(),
        FieldType::String | FieldType::Bytes if !start.starts_with(['"', '\'']) => {
            format!("\"{}\"", text::escape_bytes(text))
        }
        FieldType::Message | FieldType::Group if !start.starts_with(['{', '<']) => {
            format!("{{ {text}\n}}")
        }
        _ => text.to_owned(),
    }
}

/// Decodes `0a01`, `0A 01`, `0a:01`, `0x0a, 0x01` or `\x0a01`, with or without quotes.
fn decode_hex(text: &str) -> Result<Vec<u8>> {
    let words = unquoted(text.trim()).split([' ', ':', ',', '-', '\\']);
    let digits = words
        .map(|it| ["0x", "0X", "x"].iter().find_map(|mark| it.strip_prefix(mark)).unwrap_or(it));
    let bytes: Option<Vec<_>> = digits.map(json::decode_hex).collect();
    Ok(bytes.ok_or_else(|| invalid("expected pairs of hex digits"))?.concat())
}

/// Rewrites a date, or a time as SQL prints it, in RFC 3339. Other text gives text that is not.
fn to_rfc3339(text: &str) -> String {
    let (date, rest) = text.split_once([' ', 'T']).unwrap_or((text, "00:00"));
    let (time, zone) = rest.split_at(rest.find(['+', '-', ' ', 'Z']).unwrap_or(rest.len()));
    let seconds = if time.len() == "hh:mm".len() { ":00" } else { "" };
    let zone = match zone.trim_start() {
        "" | "UTC" => "Z".to_owned(),
        hours if hours.len() == "+hh".len() => format!("{hours}:00"),
        both if both.len() == "+hhmm".len() && both.is_ascii() => {
            format!("{}:{}", &both[..3], &both[3..])
        }
        other => other.to_owned(),
    };
    format!("{date}T{time}{seconds}{zone}")
}
