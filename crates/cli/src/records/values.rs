//! Values as people type them, and the values that a path leads to.

use protomirror::descriptor::{Descriptor, FieldDescriptor, FieldType};
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, Value, ValueRef};
use protomirror::text::{self, SingularOverwritePolicy};
use protomirror::util::{FieldPath, Step};
use protomirror::well_known::durations;
use protomirror::{Result, json};

use crate::failure::{Failure, Outcome, refusal};
use crate::records::read::ReadArgs;
use crate::schema::Schema;

#[derive(Clone, Copy)]
pub struct ValueParser<'s> {
    text: text::Parser<'s>,
    json: json::Parser<'s>,
}

impl<'s> ValueParser<'s> {
    pub fn new(read: &ReadArgs, schema: &'s Schema) -> Self {
        let text = read.text_parser(schema).allow_unknown_fields(false);
        let text =
            text.singular_overwrite_policy(SingularOverwritePolicy::ForbidSingularOverwrites);
        Self { text, json: read.json_parser(schema) }
    }

    /// The values that `text` gives `field`, at the end of `path`.
    pub fn parse(
        self,
        path: &FieldPath,
        field: &FieldDescriptor,
        text: &str,
    ) -> Outcome<Vec<Value>> {
        let is_secret =
            path.steps().iter().any(|it| matches!(it, Step::Field(it) if it.is_sensitive()));
        self.parse_field(field, text).map_err(|failure| match is_secret {
            true => Failure::usage(format_args!(
                "the value [REDACTED] does not fit {}",
                field.get_name()
            )),
            false => failure,
        })
    }

    pub fn parse_field(self, field: &FieldDescriptor, text: &str) -> Outcome<Vec<Value>> {
        self.values(field, text).map_err(|error| {
            // A message may have secrets in it.
            let shown = if field.get_message_type().is_some() { "" } else { &format!(" {text:?}") };
            Failure::usage(format_args!(
                "in the value{shown} for {}: {}",
                field.get_name(),
                error.message()
            ))
        })
    }

    fn values(self, field: &FieldDescriptor, text: &str) -> Result<Vec<Value>> {
        let as_typed = |it| {
            self.well_known(it, text.trim())
                .map(|it| vec![ValueRef::Message(it.as_message_ref()).into()])
        };
        let is_list = field.is_repeated() && text.trim_start().starts_with('[');
        match field.get_message_type().filter(|it| has_own_spelling(it)) {
            Some(it) if is_list || is_text_format(it, text) => {
                self.in_text_format(field, text).or_else(|error| as_typed(it).or(Err(error)))
            }
            Some(it) => as_typed(it),
            None if self.json.reads_hex(field) && !is_list => {
                let bytes =
                    crate::io::Encoding::Hex.decode_line(text.as_bytes()).map_err(refusal)?;
                Ok(vec![ValueRef::Bytes(&bytes).into()])
            }
            None => self.in_text_format(field, text),
        }
    }

    /// As JSON has it, but with no need for quotes.
    fn well_known(self, message_type: &Descriptor, text: &str) -> Result<DynamicMessage> {
        let parse = |text: &str| self.json.parse_dynamic(message_type, text);
        let quoted = |text: &str| parse(&serde_json::Value::from(text).to_string());
        if let Some(inner) = wrapped_field(message_type) {
            let mut wrapper = DynamicBuilder::new(message_type);
            self.values(inner, text)?
                .iter()
                .try_for_each(|it| wrapper.set_field(inner, it).map(drop))?;
            return wrapper.into_message();
        }
        let with_units = || {
            DynamicMessage::from_message(
                message_type,
                durations::from_std(humantime::parse_duration(text).ok()?).ok()?,
            )
            .ok()
        };
        parse(text).or_else(|_| quoted(text)).or_else(|error| match message_type.get_name() {
            "Timestamp" => quoted(&format!("{text}T00:00:00Z")).or(Err(error)),
            "Duration" => with_units().ok_or(error),
            _ => Err(error),
        })
    }

    /// They are read as that field of a message of their own.
    fn in_text_format(self, field: &FieldDescriptor, text: &str) -> Result<Vec<Value>> {
        let mut holder = DynamicBuilder::new(field.get_containing_type());
        self.text.merge(format!("{}: {}", text_name(field), literal(field, text)), &mut holder)?;
        if holder.get_all_fields().any(|(other, _)| other != field) {
            return Err(refusal("expected nothing after the value"));
        }
        let values = match holder.get_field(field)? {
            ValueRef::List(list) => list.iter().map(Value::from).collect(),
            value => vec![value.into()],
        };
        // A proto2 string may be any bytes, but as a value it has only their lossy text.
        let is_lossy =
            |value: &Value| matches!(value, Value::String(it) if it.contains('\u{fffd}'));
        match values.iter().any(is_lossy) && !text.contains('\u{fffd}') {
            true => Err(refusal("expected valid UTF-8")),
            false => Ok(values),
        }
    }
}

fn has_own_spelling(message_type: &Descriptor) -> bool {
    let names = ["Any", "Duration", "FieldMask", "ListValue", "Struct", "Timestamp", "Value"];
    wrapped_field(message_type).is_some()
        || message_type
            .get_full_name()
            .strip_prefix("google.protobuf.")
            .is_some_and(|it| names.contains(&it))
}

fn wrapped_field(message_type: &Descriptor) -> Option<&FieldDescriptor> {
    message_type
        .get_fields()
        .first()
        .filter(|_| message_type.get_file().get_name() == "google/protobuf/wrappers.proto")
}

/// Whether `text` starts as the fields of this type would.
fn is_text_format(message_type: &Descriptor, text: &str) -> bool {
    let name = text.find([':', '{', '<']).map(|at| text[..at].trim());
    text.trim().is_empty()
        || name.is_some_and(|it| {
            it.is_empty() || it.starts_with('[') || message_type.find_field_by_name(it).is_some()
        })
}

fn text_name(field: &FieldDescriptor) -> String {
    let group = field.get_message_type().filter(|_| field.get_type() == FieldType::Group);
    match group.map(Descriptor::get_name) {
        _ if field.is_extension() => format!("[{}]", field.get_full_name()),
        Some(type_name) if type_name.to_lowercase() == field.get_name() => type_name.to_owned(),
        _ => field.get_name().to_owned(),
    }
}

/// `text` with the quotes or braces that are a nuisance to type in a shell.
fn literal(field: &FieldDescriptor, text: &str) -> String {
    let start = text.trim_start();
    let is_list = field.is_repeated() && start.starts_with('[');
    match field.get_type() {
        FieldType::String | FieldType::Bytes if !is_list && !start.starts_with(['"', '\'']) => {
            format!("\"{}\"", text::escape_bytes(text))
        }
        FieldType::Message | FieldType::Group if !is_list && !start.starts_with(['{', '<']) => {
            format!("{{ {text}\n}}")
        }
        _ => text.to_owned(),
    }
}

/// A wrapper's value, or else the value itself.
pub fn unwrapped(value: ValueRef<'_>) -> ValueRef<'_> {
    let inner = value
        .as_message()
        .and_then(|it| it.get_field(wrapped_field(it.get_descriptor_for_type())?).ok());
    inner.unwrap_or(value)
}

pub fn ends_at_list(path: &FieldPath) -> bool {
    matches!(path.steps().last(), Some(Step::Field(it)) if it.is_repeated())
}

/// Shows `visit` each value at `path`, and of a list or a map each of its values. An unset message has
/// none. An unset scalar has its default, unless `only_set`.
pub fn for_each_present(
    path: &FieldPath,
    message: MessageRef<'_>,
    only_set: bool,
    mut visit: impl FnMut(ValueRef<'_>) -> Result<()>,
) -> Result<()> {
    let mut each = |value: ValueRef<'_>| match value.as_list() {
        Some(list) => match list.as_map() {
            Some(map) => map.iter().try_for_each(|(_, value)| visit(value)),
            None => list.iter().try_for_each(&mut visit),
        },
        None => visit(value),
    };
    let needs_presence =
        |it: &FieldDescriptor| !it.is_repeated() && (only_set || it.get_message_type().is_some());
    match path.steps().last() {
        Some(Step::Field(field)) if needs_presence(field) => {
            let parent = path.parent().ok_or_else(|| refusal("the path has no field"))?;
            parent.for_each(message, |owner| match owner.as_message() {
                Some(owner) if owner.has_field(field)? => each(owner.get_field(field)?),
                _ => Ok(()),
            })
        }
        _ => path.for_each(message, each),
    }
}

/// The characters of `text` that are in no brackets and no quotes of a path, with their offsets.
pub fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    text.char_indices().filter(move |&(_, letter)| {
        match (quote, letter) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = Some(open).filter(|&it| it != letter),
            (None, '"' | '\'') if depth > 0 => quote = Some(letter),
            (None, '[' | '(') => depth += 1,
            (None, ']' | ')') => depth -= 1,
            _ => return depth == 0,
        }
        false
    })
}
