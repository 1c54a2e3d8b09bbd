//! Finds and prints the values at one path.

use protomirror::descriptor::{FieldDescriptor, FieldType};
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::util::{FieldPath, Step};
use protomirror::well_known::WellKnown;
use protomirror::{Result, text};

use super::rows::{Cell, Column};
use crate::failure::{Failure, Outcome, refusal};
use crate::io::{Encoding, Format};
use crate::records::Encoder;
use crate::records::pipeline::Pieces;
use crate::schema::Subject;

/// One of `get`'s paths, parsed for a type, with the printers for its values.
pub struct Getter<'s> {
    pub path: FieldPath,
    /// The path's last field.
    field: FieldDescriptor,
    /// For a string field, the path of its message. Only that has the bytes of one that is not
    /// UTF-8.
    owner: Option<FieldPath>,
    has_wildcard: bool,
    pub is_hex: bool,
    /// Whether a value's JSON may be any string at all.
    is_free_text: bool,
    encoder: Encoder<'s>,
}

impl<'s> Getter<'s> {
    pub fn new(
        path: &str,
        Subject { schema, root }: &Subject,
        encoder: Encoder<'s>,
    ) -> Outcome<Self> {
        let path = schema.path(root, path)?;
        let field = path
            .field()
            .cloned()
            .ok_or_else(|| Failure::usage(format_args!("{path} names no field")))?;
        Ok(Self {
            owner: path.parent().filter(|_| field.get_type() == FieldType::String),
            has_wildcard: path.steps().contains(&Step::Each),
            is_hex: encoder.config.read.json_parser(schema).reads_hex(&field),
            is_free_text: is_free_text(field.get_map_value_field().unwrap_or(&field)),
            path,
            field,
            encoder,
        })
    }

    fn print_value(&self, value: ValueRef<'_>, pieces: &mut Pieces) -> Result<()> {
        match (self.encoder.layout.format, value) {
            (_, ValueRef::Message(message)) => {
                pieces.record(|out| self.encoder.encode(message, out))?
            }
            // JSON is YAML too.
            (Format::Json | Format::Yaml, _) => {
                pieces.record_of(self.encoder.json_of(&self.field, value)?)
            }
            (_, ValueRef::List(list)) => {
                list.iter().try_for_each(|it| self.print_value(it, pieces))?
            }
            (Format::Binpb, ValueRef::Bytes(bytes)) => pieces.record_of(bytes),
            (Format::Binpb, _) => pieces.record_of(value.to_unquoted_string()),
            (_, ValueRef::Bytes(bytes)) if self.owner.is_some() => pieces.line(bytes),
            (_, ValueRef::Bytes(bytes)) if self.is_hex => pieces.line(Encoding::Hex.encode(bytes)),
            (_, ValueRef::Bytes(bytes)) => pieces.line(text::escape_bytes(bytes)),
            _ => pieces.line(value.to_unquoted_string()),
        }
        Ok(())
    }

    /// Visits each value, and says whether it is set. A string that is not UTF-8 comes as its
    /// bytes.
    fn for_each(
        &self,
        message: MessageRef<'_>,
        visit: &mut dyn FnMut(ValueRef<'_>, bool) -> Result<()>,
    ) -> Result<()> {
        let (Some(owner), field) = (&self.owner, &self.field) else {
            return self.path.for_each_with_presence(message, visit);
        };
        let (last, is_json) = (self.path.steps().last(), self.encoder.layout.format.has_json());
        owner.for_each_with_presence(message, |owner, is_set| {
            let owner = owner.as_message().ok_or_else(|| refusal("expected a message"))?;
            let (whole, is_set) = (
                owner.get_field(field)?,
                is_set && (!field.has_presence() || owner.has_field(field)?),
            );
            let len = whole.as_list().map_or(1, |list| list.len());
            let is_whole = matches!(last, Some(Step::Field(_))) && (is_json || len == 0);
            let indexes = match last {
                Some(&Step::Index(index)) => index..len.min(index.saturating_add(1)),
                _ => 0..len,
            };
            for index in indexes {
                let bytes = owner.get_string_bytes(field, index)?;
                match str::from_utf8(bytes) {
                    Err(_) if is_json => {
                        return Err(refusal(format!(
                            "{} is not UTF-8, so JSON cannot hold it",
                            field.get_name()
                        )));
                    }
                    _ if is_whole => {}
                    text => visit(text.map_or(ValueRef::Bytes(bytes), ValueRef::String), is_set)?,
                }
            }
            if is_whole { visit(whole, is_set) } else { Ok(()) }
        })
    }
}

impl Column for Getter<'_> {
    /// An unset scalar gives its default, and an unset message nothing.
    fn print(&self, message: MessageRef<'_>, pieces: &mut Pieces) -> Result<()> {
        let mut is_found = self.has_wildcard;
        self.for_each(message, &mut |value, is_set| {
            is_found = true;
            match value {
                ValueRef::Message(_) if !is_set && self.encoder.layout.format.has_json() => {
                    pieces.record_of("null")
                }
                ValueRef::Message(_) if !is_set => {}
                _ => self.print_value(value, pieces)?,
            }
            Ok(())
        })?;
        if is_found { Ok(()) } else { Err(refusal(format!("there is no value at {}", self.path))) }
    }

    /// An array for a path with `[*]`, and `null` for what is unset or not
    /// there.
    fn cell(&self, message: MessageRef<'_>) -> Result<Cell> {
        let (mut values, shows_defaults) = (Vec::new(), self.encoder.config.write.defaults);
        self.for_each(message, &mut |value, is_set| {
            let is_shown = is_set || (shows_defaults && value.as_message().is_none());
            values.push(if is_shown {
                self.encoder.json_of(&self.field, value)?
            } else {
                "null".into()
            });
            Ok(())
        })?;
        let json = match self.has_wildcard {
            true => format!("[{}]", values.join(",")),
            false => values.pop().unwrap_or_else(|| "null".into()),
        };
        Ok(Cell { json, is_free_text: self.is_free_text })
    }
}

/// Whether `field` holds strings, or a well-known type whose JSON may be any string.
fn is_free_text(field: &FieldDescriptor) -> bool {
    match field.get_message_type() {
        Some(it) => {
            WellKnown::of(it).is_some()
                && it.get_fields().iter().any(|it| it.get_type() == FieldType::String)
        }
        None => field.get_type() == FieldType::String,
    }
}
