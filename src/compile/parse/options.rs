//! Parses options as they are written. `compile::options` interprets them once their declarations
//! are known.

use super::lexer::{Kind, Position};
use super::literal;
use super::parser::{LocationId, Parsed, Parser};

/// One option as it is written: `name = value`.
#[derive(Clone)]
pub(crate) struct Setting {
    /// The path in source info of the options message that this goes into.
    pub(crate) owner: Vec<i32>,
    pub(crate) name: Vec<NamePart>,
    pub(crate) value: Value,
    pub(crate) name_at: Position,
    pub(crate) value_at: Position,
    /// The index of the setting's location in source info. That location has the owner's path until
    /// the name is resolved.
    pub(crate) location: Option<usize>,
}

/// One part of an option's dotted name.
#[derive(Clone)]
pub(crate) struct NamePart {
    pub(crate) name: String,
    /// Whether the part is in parentheses, and so names an extension.
    pub(crate) is_extension: bool,
}

/// An option's value as it is written, before its type is known.
#[derive(Clone)]
pub(crate) enum Value {
    Identifier(String),
    Integer {
        is_negative: bool,
        magnitude: u64,
    },
    Float(f64),
    String(Vec<u8>),
    /// A message in the text format, from just after its opening brace and without comments.
    Aggregate(Vec<u8>),
}

impl Setting {
    /// Whether this sets the standard option `name`, or a part of it.
    pub(super) fn starts_with(&self, name: &str) -> bool {
        !self.is_custom() && self.name[0].name == name
    }

    pub(crate) fn is_custom(&self) -> bool {
        self.name[0].is_extension
    }

    pub(super) fn is_true(&self) -> bool {
        matches!(&self.value, Value::Identifier(word) if word == "true")
    }

    pub(super) fn copy_for(&self, owner: Vec<i32>, location: Option<usize>) -> Self {
        Self { owner, location, ..self.clone() }
    }
}

impl Parser<'_> {
    /// The current element's setting of a standard option, among the settings from `first` on.
    pub(super) fn own_setting(&self, first: usize, tag: i32, name: &str) -> Option<&Setting> {
        let is_own = |it: &Setting| it.owner.split_last() == Some((&tag, &self.path));
        self.settings[first..].iter().find(|it| it.starts_with(name) && is_own(it))
    }

    /// Parses `option name = value;`.
    pub(super) fn option_statement(&mut self, tag: i32) -> Parsed {
        self.located(&[tag], |parser, _| {
            parser.located(&[], |parser, id| {
                parser.expect("option")?;
                parser.setting(id)?;
                parser.end_declaration(";", id)
            })
        })
    }

    /// Parses `[item, item]`, if the current token is an opening bracket.
    pub(super) fn option_list(
        &mut self,
        tag: i32,
        item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        if !self.at("[") {
            return Ok(());
        }
        self.located(&[tag], |parser, _| {
            parser.advance();
            parser.comma_separated(item)?;
            parser.expect("]")
        })
    }

    pub(super) fn option_assignment(&mut self) -> Parsed {
        self.located(&[], Self::setting)
    }

    fn setting(&mut self, id: LocationId) -> Parsed {
        let name_at = self.token.start;
        let mut name = vec![self.name_part()?];
        while self.eat(".") {
            name.push(self.name_part()?);
        }
        self.expect("=")?;
        let value_at = self.token.start;
        let value = self.option_value()?;
        let (owner, location) = (self.path.clone(), self.locations.is_some().then_some(id.0));
        self.settings.push(Setting { owner, name, value, name_at, value_at, location });
        Ok(())
    }

    fn name_part(&mut self) -> Parsed<NamePart> {
        if !self.eat("(") {
            return Ok(NamePart {
                name: self.identifier("an option name")?.into(),
                is_extension: false,
            });
        }
        let name = self.reference("an extension name")?;
        self.expect(")")?;
        Ok(NamePart { name, is_extension: true })
    }

    fn option_value(&mut self) -> Parsed<Value> {
        let is_negative = self.eat("-");
        let max = if is_negative { 1 << 63 } else { u64::MAX };
        match self.token.kind {
            Kind::Identifier if !is_negative => {
                Ok(Value::Identifier(self.identifier("a value")?.into()))
            }
            Kind::String if !is_negative => Ok(Value::String(self.bytes("a value")?)),
            // Like protoc, this ignores a minus sign before the brace.
            Kind::Symbol if self.at("{") => self.aggregate(),
            Kind::Symbol | Kind::End => self.expected("a value"),
            kind => match literal::integer(self.word()).filter(|&it| it <= max) {
                Some(magnitude) if kind == Kind::Integer => {
                    self.advance();
                    Ok(Value::Integer { is_negative, magnitude })
                }
                _ => {
                    let value = self.float()?;
                    Ok(Value::Float(if is_negative && !value.is_nan() { -value } else { value }))
                }
            },
        }
    }

    /// Copies the tokens between two braces. Each keeps its line and column, so that an error in
    /// the copy has its place in the source.
    fn aggregate(&mut self) -> Parsed<Value> {
        let mut cursor = self.advance().end;
        let mut text = Vec::new();
        let mut depth = 0_usize;
        while depth > 0 || !self.at("}") {
            if self.token.kind == Kind::End {
                return self.expected("\"}\"");
            }
            let token = self.advance();
            match token.text {
                b"{" => depth += 1,
                b"}" => depth -= 1,
                // Java's text format allows this, but protoc's does not.
                b"+" => self.lexer.error(token.start, "A number cannot have a plus sign."),
                _ => {}
            }
            if token.start.line > cursor.line {
                text.resize(text.len() + (token.start.line - cursor.line) as usize, b'\n');
                cursor.column = 0;
            }
            text.resize(
                text.len() + token.start.column.saturating_sub(cursor.column) as usize,
                b' ',
            );
            text.extend(token.text);
            cursor = token.end;
        }
        self.advance();
        Ok(Value::Aggregate(text))
    }
}
