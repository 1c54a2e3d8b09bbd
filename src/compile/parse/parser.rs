//! The parser's state, and the primitives that parse tokens, names, literals and blocks and record
//! source locations.

use std::mem;

use super::comments::{self, Gap};
use super::lexer::{Kind, Lexer, Position, Token};
use super::{Detail, Setting, literal};
use crate::compile::raw_string::set_string;
use crate::descriptor::proto::Edition;
use crate::descriptor::proto::source_code_info::Location;

/// The error of a statement that could not be parsed. Its message is already in `Lexer::errors`.
pub(super) struct Failed;

pub(super) type Parsed<T = ()> = Result<T, Failed>;

/// The index of a location in source info.
#[derive(Clone, Copy)]
pub(super) struct LocationId(pub(super) usize);

/// A recursive-descent parser for one file, with one token of lookahead.
pub(super) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    pub(super) token: Token<'a>,
    pub(super) previous: Token<'a>,
    pub(super) edition: Edition,
    /// How many messages are open.
    pub(super) depth: usize,
    pub(super) settings: Vec<Setting>,
    /// The path in source info of what is being parsed.
    pub(super) path: Vec<i32>,
    /// The locations recorded so far, or `None` if source info is not wanted.
    pub(super) locations: Option<Vec<Location>>,
    pub(super) locates_map_entries: bool,
    pub(super) allows_map_entries: bool,
    /// The comments before the current declaration.
    comments: Gap,
}

impl<'a> Parser<'a> {
    pub(super) fn new(source: &'a [u8], detail: Detail) -> Self {
        let mut lexer = Lexer::new(source);
        let token = lexer.next();
        Self {
            comments: comments::attribute(&lexer.comments, None, token),
            lexer,
            token,
            previous: Token::default(),
            edition: Edition::EDITION_PROTO2,
            depth: 0,
            settings: Vec::new(),
            path: Vec::new(),
            locations: (detail != Detail::Bare).then(Vec::new),
            allows_map_entries: false,
            locates_map_entries: detail == Detail::Diagnostic,
        }
    }

    pub(super) fn is_since(&self, edition: Edition) -> bool {
        self.edition as i32 >= edition as i32
    }

    /// Records an error at the current token, after which parsing can go on.
    pub(super) fn error(&mut self, message: impl Into<String>) {
        self.lexer.error(self.token.start, message);
    }

    pub(super) fn fail<T>(&mut self, message: impl Into<String>) -> Parsed<T> {
        self.error(message);
        Err(Failed)
    }

    #[cold]
    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let found = match self.token.kind {
            Kind::End => "the end of the file".into(),
            Kind::String => "a string".into(),
            _ => format!("\"{:.40}\"", String::from_utf8_lossy(self.token.text)),
        };
        self.fail(format!("Expected {what}, found {found}."))
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        self.previous = mem::replace(&mut self.token, self.lexer.next());
        self.previous
    }

    /// The text of the current token, unless it is a string.
    pub(super) fn word(&self) -> &'a str {
        let text = if self.token.kind == Kind::String { &[] } else { self.token.text };
        str::from_utf8(text).unwrap_or_default()
    }

    pub(super) fn at(&self, text: &str) -> bool {
        self.token.text == text.as_bytes()
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("\"{text}\"")) }
    }

    pub(super) fn identifier(&mut self, what: &str) -> Parsed<&'a str> {
        if self.token.kind != Kind::Identifier {
            return self.expected(what);
        }
        let word = self.word();
        self.advance();
        Ok(word)
    }

    /// Parses identifiers that are joined by dots.
    pub(super) fn dotted_name(&mut self, what: &str) -> Parsed<String> {
        let mut name = self.identifier(what)?.to_owned();
        while self.eat(".") {
            name.extend([".", self.identifier("a name after the dot")?]);
        }
        Ok(name)
    }

    /// Parses a reference to a type: a dotted name that may start with a dot.
    pub(super) fn reference(&mut self, what: &str) -> Parsed<String> {
        if self.eat(".") {
            Ok(format!(".{}", self.dotted_name(what)?))
        } else {
            self.dotted_name(what)
        }
    }

    /// Parses an integer from `min` to `max`. It may have a sign only if `min` is negative.
    pub(super) fn integer(&mut self, what: &str, min: i128, max: i128) -> Parsed<i128> {
        let sign = if min < 0 && self.eat("-") { -1 } else { 1 };
        if self.token.kind != Kind::Integer {
            return self.expected(what);
        }
        let value = literal::integer(self.word()).map(|magnitude| sign * i128::from(magnitude));
        let value = value.filter(|value| (min..=max).contains(value));
        if value.is_none() {
            self.error(format!("The number must lie between {min} and {max}."));
        }
        self.advance();
        Ok(value.unwrap_or_default())
    }

    pub(super) fn int32(&mut self, what: &str, min: i32, max: i32) -> Parsed<i32> {
        self.integer(what, min.into(), max.into()).map(|value| value as i32)
    }

    /// Parses a number without a sign, or `inf` or `nan`.
    pub(super) fn float(&mut self) -> Parsed<f64> {
        let word = self.word();
        let value = match self.token.kind {
            Kind::Integer if word.starts_with('0') => literal::integer(word).map(|it| it as f64),
            Kind::Integer | Kind::Float => word.parse().ok(),
            Kind::Identifier if matches!(word, "inf" | "nan") => word.parse().ok(),
            _ => return self.expected("a number"),
        };
        if value.is_none() {
            self.error("The number is out of range.");
        }
        self.advance();
        Ok(value.unwrap_or_default())
    }

    /// Parses one string literal, or several in a row, which are joined.
    pub(super) fn bytes(&mut self, what: &str) -> Parsed<Vec<u8>> {
        if self.token.kind != Kind::String {
            return self.expected(what);
        }
        let mut value = Vec::new();
        while self.token.kind == Kind::String {
            literal::append_string(self.advance().text, &mut value);
        }
        Ok(value)
    }

    pub(super) fn string(&mut self, what: &str) -> Parsed<String> {
        Ok(String::from_utf8_lossy(&self.bytes(what)?).into_owned())
    }

    /// Runs `parse` with `steps` added to the path, and records the span of what it reads.
    pub(super) fn located<T>(
        &mut self,
        steps: &[i32],
        parse: impl FnOnce(&mut Self, LocationId) -> Parsed<T>,
    ) -> Parsed<T> {
        self.located_from(self.token.start, steps, parse)
    }

    /// Like [`Self::located`], for a span that began at `start`.
    pub(super) fn located_from<T>(
        &mut self,
        start: Position,
        steps: &[i32],
        parse: impl FnOnce(&mut Self, LocationId) -> Parsed<T>,
    ) -> Parsed<T> {
        let id = self.locate(steps, start, start);
        self.path.extend(steps);
        let result = parse(self, id);
        self.path.truncate(self.path.len() - steps.len());
        if let Some(locations) = &mut self.locations {
            set_span(&mut locations[id.0], start, self.previous.end);
        }
        result
    }

    /// Records the span of something that has been read already.
    pub(super) fn locate(&mut self, steps: &[i32], start: Position, end: Position) -> LocationId {
        let Some(locations) = &mut self.locations else { return LocationId(0) };
        let mut location = Location { path: [&self.path, steps].concat(), ..Default::default() };
        set_span(&mut location, start, end);
        locations.push(location);
        LocationId(locations.len() - 1)
    }

    /// Runs `parse` with the source-info path of the enclosing message or file. A oneof's fields
    /// and a field's group or map entry are stored there, though they are declared further in.
    pub(super) fn in_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.path.split_off(2 * self.depth);
        let result = parse(self);
        self.path.extend(inner);
        result
    }

    /// Parses the `;` or `{` that ends the head of a declaration, and attaches the comments around
    /// the head to the location `id`.
    pub(super) fn end_declaration(&mut self, text: &str, id: LocationId) -> Parsed {
        self.expect(text)?;
        let Some(locations) = &mut self.locations else { return Ok(()) };
        let after =
            comments::attribute(&self.lexer.comments, Some(self.previous.end.line), self.token);
        let before = mem::replace(&mut self.comments, after);
        let location = &mut locations[id.0];
        if !before.leading.is_empty() {
            set_string(location, 3, before.leading, Location::set_leading_comments);
        }
        let trailing = mem::take(&mut self.comments.trailing);
        if !trailing.is_empty() {
            set_string(location, 4, trailing, Location::set_trailing_comments);
        }
        for comment in before.detached {
            set_string(location, 6, comment, |it, text| it.leading_detached_comments.push(text));
        }
        Ok(())
    }

    /// Reads a `}` or a lone `;`, which owns no comments.
    pub(super) fn eat_closer(&mut self, text: &str) -> bool {
        let found = self.eat(text);
        if found && self.locations.is_some() {
            let mut after =
                comments::attribute(&self.lexer.comments, Some(self.previous.end.line), self.token);
            if text == ";" {
                self.comments.detached.append(&mut after.detached);
                after.detached = mem::take(&mut self.comments.detached);
            }
            self.comments = after;
        }
        found
    }

    /// Reads `{`, statements and `}`. After an error it goes on with the next statement.
    pub(super) fn block(
        &mut self,
        id: LocationId,
        mut statement: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        self.end_declaration("{", id)?;
        while !self.eat_closer("}") {
            if self.token.kind == Kind::End {
                return self.expected("\"}\"");
            }
            if statement(self).is_err() {
                self.skip_statement();
            }
        }
        Ok(())
    }

    /// Skips past the next `;` or block, or up to the `}` of the enclosing block.
    pub(super) fn skip_statement(&mut self) {
        let mut depth = 0_usize;
        while self.token.kind != Kind::End && !(depth == 0 && self.at("}")) {
            match self.advance().text {
                b"{" => depth += 1,
                b"}" if depth > 1 => depth -= 1,
                b"}" => return,
                b";" if depth == 0 => return,
                _ => {}
            }
        }
    }
}

fn set_span(location: &mut Location, start: Position, end: Position) {
    let end_line = (end.line != start.line).then_some(end.line);
    let span = [Some(start.line), Some(start.column), end_line, Some(end.column)];
    location.span.clear();
    location.span.extend(span.into_iter().flatten().map(|value| value as i32));
}

/// The index that the next item of `list` will have in a path.
pub(super) fn next_index<T>(list: &[T]) -> i32 {
    list.len() as i32
}
