//! Prints the values at one path.

use protomirror::Result;
use protomirror::descriptor::FieldType;
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::util::{FieldPath, Step};

use crate::failure::refusal;
use crate::io::{Encoding, Format};
use crate::records::pipeline::Pieces;
use crate::records::values::ends_at_list;
use crate::records::write::Encoder;

pub struct Getter {
    pub path: FieldPath,
    pub has_wildcard: bool,
    /// The path to the message that holds the last field, if that is needed.
    owner: Option<FieldPath>,
    encoder: Encoder<'static>,
    is_hex: bool,
}

impl Getter {
    pub fn new(path: FieldPath, encoder: Encoder<'static>, is_hex: bool) -> Self {
        let owner = path.parent().filter(|_| needs_owner(path.steps()));
        Self { has_wildcard: path.steps().contains(&Step::Each), owner, path, encoder, is_hex }
    }

    pub fn is_plural(&self) -> bool {
        self.has_wildcard || ends_at_list(&self.path)
    }

    /// Says whether the path leads to anything.
    pub fn print(&self, message: MessageRef<'_>, pieces: &mut Pieces) -> Result<bool> {
        let mut is_found = false;
        match &self.owner {
            Some(path) => path.for_each(message, |owner| {
                let owner = owner.as_message().ok_or_else(|| refusal("expected a message"))?;
                is_found |= self.field(owner, &self.path.steps()[path.steps().len()..], pieces)?;
                Ok(())
            })?,
            None => self.path.for_each(message, |value| {
                is_found = true;
                self.value(value, pieces)
            })?,
        }
        Ok(is_found)
    }

    /// Prints what the last `steps` of a path lead to from `owner`, and gives whether it is there.
    fn field(&self, owner: MessageRef<'_>, steps: &[Step], pieces: &mut Pieces) -> Result<bool> {
        let [Step::Field(field), subscript @ ..] = steps else { return Ok(false) };
        let (whole, format) = (owner.get_field(field)?, self.encoder.format);
        let is_json = matches!(format, Format::Json | Format::Yaml);
        if field.get_type() != FieldType::String {
            match owner.has_field(field)? {
                true => self.value(whole, pieces)?,
                false if is_json => pieces.record_of("null"),
                false => {}
            }
            return Ok(true);
        }
        let len = whole.as_list().map_or(1, |list| list.len());
        let indexes = match *subscript {
            [Step::Index(index)] if index >= len => return Ok(false),
            [Step::Index(index)] => index..index + 1,
            _ => 0..len,
        };
        for index in indexes {
            let bytes = owner.get_string_bytes(field, index)?;
            match (format, str::from_utf8(bytes)) {
                (Format::Binpb, _) => pieces.record_of(bytes),
                (Format::Txtpb, _) => pieces.line(bytes),
                (_, Ok(_)) if subscript.is_empty() => {}
                (_, Ok(text)) => self.value(ValueRef::String(text), pieces)?,
                (_, Err(_)) => {
                    return Err(refusal(format!(
                        "{} is not UTF-8, so JSON cannot hold it",
                        field.get_name()
                    )));
                }
            }
        }
        if is_json && subscript.is_empty() {
            self.value(whole, pieces)?;
        }
        Ok(true)
    }

    fn value(&self, value: ValueRef<'_>, pieces: &mut Pieces) -> Result<()> {
        match (self.encoder.format, value) {
            (_, ValueRef::Message(message)) => {
                pieces.record(|out| self.encoder.encode(message, out))?
            }
            // JSON is YAML too.
            (Format::Json | Format::Yaml, _) => {
                pieces.record_of(self.encoder.json_of(self.path.field(), value)?)
            }
            (_, ValueRef::List(list)) => list.iter().try_for_each(|it| self.value(it, pieces))?,
            (Format::Binpb, ValueRef::Bytes(bytes)) => pieces.record_of(bytes),
            (Format::Binpb, _) => pieces.record_of(value.to_unquoted_string()),
            (_, ValueRef::Bytes(bytes)) if self.is_hex => pieces.line(Encoding::Hex.encode(bytes)),
            (_, ValueRef::Bytes(bytes)) => pieces.line(protomirror::text::escape_bytes(bytes)),
            _ => pieces.line(value.to_unquoted_string()),
        }
        Ok(())
    }
}

/// Only the message around it knows whether a message is set, and the bytes of a proto2 string.
fn needs_owner(steps: &[Step]) -> bool {
    match steps {
        [.., Step::Field(field)] if field.get_message_type().is_some() => !field.is_repeated(),
        [.., Step::Field(field)] | [.., Step::Field(field), Step::Index(_) | Step::Each] => {
            field.get_type() == FieldType::String
        }
        _ => false,
    }
}
