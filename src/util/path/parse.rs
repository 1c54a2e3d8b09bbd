//! Parses a field path, and checks it against the schema.

use super::{FieldPath, Step, value_field};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::reflect::{ExtensionRegistry, Value, ValueRef};
use crate::text::{self, TypeRegistry};
use crate::textual::{quote, unknown_name};
use crate::well_known::recognize::WellKnown;
use crate::{Error, ErrorKind, Result};

impl FieldPath {
    /// Reads a path into messages of type `root`. It may name the extensions in `root`'s file, and
    /// the types in that file and its imports.
    ///
    /// An error has the column of the fault, and suggests the nearest name.
    pub fn parse(root: &Descriptor, path: &str) -> Result<Self> {
        let (mut extensions, mut types) = (ExtensionRegistry::new(), TypeRegistry::new());
        if path.contains('(') {
            extensions.add_file(root.get_file());
            types.add(root);
        }
        Self::parse_with(root, path, &extensions, &types)
    }

    /// Like [`parse`](Self::parse), with these extensions and these types for an `Any`.
    pub fn parse_with(
        root: &Descriptor,
        path: &str,
        extensions: &ExtensionRegistry,
        types: &TypeRegistry,
    ) -> Result<Self> {
        let mut parser = Parser { rest: path, extensions, types, steps: Vec::new() };
        match parser.path(root) {
            Ok(()) => Ok(Self::new(root, parser.steps, Some(extensions))),
            Err(problem) => {
                let column = path[..path.len() - parser.rest.len()].chars().count() + 1;
                let column = u32::try_from(column).unwrap_or(u32::MAX);
                Err(Error::new(ErrorKind::Parse, problem).at_line(1, column))
            }
        }
    }

    /// Splits `text` into the path with which it starts, and the rest. It needs no schema.
    ///
    /// The path ends at the first blank, comma or one of `= ! < > ~` outside its brackets.
    ///
    /// ```
    /// use protomirror::util::FieldPath;
    ///
    /// assert_eq!(FieldPath::split_prefix("labels[a=b].size>=3"), ("labels[a=b].size", ">=3"));
    /// ```
    pub fn split_prefix(text: &str) -> (&str, &str) {
        let mut rest = text;
        while let Some(letter) = rest.chars().next() {
            rest = match letter {
                '(' | '[' => split_brackets(rest).map_or("", |(_, after)| after),
                _ if letter.is_whitespace() || ",=!<>~".contains(letter) => break,
                _ => &rest[letter.len_utf8()..],
            };
        }
        text.split_at(text.len() - rest.len())
    }
}

/// The state of parsing a path. After a failure, `rest` starts at the fault.
struct Parser<'a> {
    rest: &'a str,
    extensions: &'a ExtensionRegistry,
    types: &'a TypeRegistry,
    steps: Vec<Step>,
}

type Outcome<T> = std::result::Result<T, String>;

impl<'a> Parser<'a> {
    fn path(&mut self, root: &'a Descriptor) -> Outcome<()> {
        let mut owner = root;
        loop {
            let next = self.segment(owner)?;
            if self.rest.is_empty() {
                return Ok(());
            }
            let after_dot = self.rest.strip_prefix('.').ok_or_else(|| self.expected("\".\""))?;
            owner = next?;
            self.rest = after_dot;
        }
    }

    /// Parses up to the next dot. Gives the message type in which the path can go on, or the error
    /// to report if it does go on.
    fn segment(&mut self, owner: &'a Descriptor) -> Outcome<Outcome<&'a Descriptor>> {
        let field = match self.rest.starts_with('(') {
            false => self.declared_field(owner)?,
            true => {
                let (name, rest) = split_brackets(self.rest)?;
                if WellKnown::of(owner) == Some(WellKnown::Any) {
                    let found = self.types.find(name);
                    let found = found.or_else(|| self.types.get_descriptor_for_type_url(name));
                    let found = found.ok_or_else(|| format!("no type is named {}", quote(name)))?;
                    self.steps.push(Step::Any(found.clone()));
                    self.rest = rest;
                    return Ok(Ok(found));
                }
                let extension = self.extension(owner, name)?;
                self.rest = rest;
                extension
            }
        };
        self.steps.push(Step::Field(field.clone()));
        let name = field.get_name();
        if self.rest.starts_with('[') {
            self.subscript(field)?;
        } else if field.is_repeated() {
            let example = if field.is_map_field() { "key" } else { "0" };
            return Ok(Err(format!("{name} is repeated; write {name}[{example}] or {name}[*]")));
        }
        let next = value_field(field).get_message_type();
        Ok(next.ok_or_else(|| format!("{name} holds no message, so it has no fields")))
    }

    fn declared_field(&mut self, owner: &'a Descriptor) -> Outcome<&'a FieldDescriptor> {
        let (name, rest) =
            self.rest.split_at(self.rest.find(['.', '[']).unwrap_or(self.rest.len()));
        if name.is_empty() {
            return Err(self.expected("a field name"));
        }
        let fields = owner.get_fields();
        let field = (owner.find_field_by_name(name))
            .or_else(|| owner.find_field_by_json_name(name))
            .or_else(|| {
                let type_is_named = |it: &Descriptor| it.get_name() == name;
                let mut groups = fields.iter().filter(|field| field.is_group_like());
                groups.find(|group| group.get_message_type().is_some_and(type_is_named))
            })
            .ok_or_else(|| {
                let names = fields.iter().map(FieldDescriptor::get_name);
                unknown_name(owner.get_full_name(), "field", name.as_bytes(), names)
            })?;
        self.rest = rest;
        Ok(field)
    }

    fn extension(&self, owner: &Descriptor, name: &str) -> Outcome<&'a FieldDescriptor> {
        let owner = owner.get_full_name();
        let known = self.extensions.get_all_extensions_by_extended_type(owner);
        known.iter().copied().find(|it| it.get_full_name() == name).ok_or_else(|| {
            let names = known.iter().map(|it| it.get_full_name());
            unknown_name(owner, "extension", name.as_bytes(), names)
        })
    }

    fn subscript(&mut self, field: &FieldDescriptor) -> Outcome<()> {
        if !field.is_repeated() {
            return Err(format!("{} is not repeated, so it takes no subscript", field.get_name()));
        }
        let (subscript, rest) = split_brackets(self.rest)?;
        self.rest = &self.rest[1..];
        let step = match field.get_map_key_field() {
            _ if subscript == "*" => Ok(Step::Each),
            Some(key_field) => parse_key(key_field, subscript)
                .map(Step::Key)
                .ok_or_else(|| format!("a key of type {}", key_field.get_type().keyword())),
            None => subscript.parse().map(Step::Index).map_err(|_| "an index from 0 up".to_owned()),
        };
        self.steps.push(step.map_err(|it| format!("expected {it}, found {}", quote(subscript)))?);
        self.rest = rest;
        Ok(())
    }

    fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what}, found the end of the path"),
            rest => format!("expected {what}, found {}", quote(rest)),
        }
    }
}

fn parse_key(key_field: &FieldDescriptor, key: &str) -> Option<Value> {
    Some(match key_field.get_default_value() {
        ValueRef::Bool(_) => Value::Bool(key.parse().ok()?),
        ValueRef::I32(_) => Value::I32(key.parse().ok()?),
        ValueRef::I64(_) => Value::I64(key.parse().ok()?),
        ValueRef::U32(_) => Value::U32(key.parse().ok()?),
        ValueRef::U64(_) => Value::U64(key.parse().ok()?),
        _ if key.starts_with(['"', '\'']) => {
            quoted_len(key).filter(|&len| len == key.len())?;
            let bytes = text::unescape_bytes(&key[1..key.len() - 1]).ok()?;
            Value::String(String::from_utf8(bytes).ok()?)
        }
        _ if key.is_empty() => return None,
        _ => Value::String(key.to_owned()),
    })
}

/// Splits `text`, which starts with `(` or `[`, into what the brackets enclose and what follows
/// them. A quoted key may have a `]` in it.
fn split_brackets(text: &str) -> Outcome<(&str, &str)> {
    let (opener, inside) = text.split_at(1);
    let skipped = quoted_len(inside).unwrap_or(0);
    let len = inside[skipped..].find(if opener == "(" { ')' } else { ']' });
    let len = skipped + len.ok_or_else(|| format!("{opener:?} is never closed"))?;
    Ok((&inside[..len], &inside[len + 1..]))
}

/// The length of the string literal with which `text` starts, if it does.
pub(in crate::util) fn quoted_len(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, opener) = bytes.next().filter(|(_, byte)| matches!(byte, b'"' | b'\''))?;
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (at, byte) if byte == opener => return Some(at + 1),
            _ => {}
        }
    }
}
