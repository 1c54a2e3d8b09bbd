//! The lexer of JSON, which the parser, serde, YAML, documents and streams share.

mod scanner;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub(crate) use self::scanner::ValueScanner;
use super::decimal::Decimal;
use super::escape;
use crate::textual::{Buffer, Cursor, Depth, reads_through_cursor, skip_blanks};
use crate::wire::utf8;
use crate::{Error, Result, stack};

/// A cursor over JSON's tokens. Each method takes a token and the white space after it.
#[derive(Clone, Copy)]
pub(crate) struct Lexer<'i>(Cursor<'i>, Dialect);

/// The word before a string in base64 that stands for raw bytes, in the [`Dialect::Captured`].
pub(super) const BINARY: &[u8] = b"binary";

/// The kind of JSON that a lexer reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Dialect {
    Standard,
    /// JSON that was written from a deserializer's data. That may have raw bytes, as MessagePack
    /// does, and only the schema can say whether they are meant as text.
    Captured,
}

/// The state of an object or an array that is being read.
pub(crate) struct Brackets {
    closer: u8,
    /// The number of members that have been started.
    pub(super) count: usize,
}

/// The next step in an object or an array, with the input from there on, which may start with white
/// space.
pub(super) enum Next<'i> {
    Member(&'i [u8]),
    /// The closing bracket has been taken.
    End(&'i [u8]),
}

/// Takes the opening bracket that starts `rest`. Returns `None` if there is none.
#[inline]
pub(super) fn after_opening(rest: &[u8], [opener, closer]: [u8; 2]) -> Option<Next<'_>> {
    let mut inside = rest.strip_prefix(&[opener])?;
    if let [0..=b' ', ..] = inside {
        inside = skip_blanks(inside);
    }
    Some(inside.strip_prefix(&[closer]).map_or(Next::Member(inside), Next::End))
}

/// Takes the comma or the closing bracket after a member. Returns `None` if neither is next.
#[inline]
pub(super) fn after_member(rest: &[u8], closer: u8) -> Option<Next<'_>> {
    match *rest {
        [b',', ref rest @ ..] => Some(Next::Member(rest)),
        [mark, ref rest @ ..] if mark == closer => Some(Next::End(rest)),
        _ => match skip_blanks(rest) {
            [b',', rest @ ..] => Some(Next::Member(rest)),
            rest => rest.strip_prefix(&[closer]).map(Next::End),
        },
    }
}

impl<'i> Lexer<'i> {
    #[inline]
    pub(crate) fn new(input: &'i [u8]) -> Self {
        Self::with_dialect(input, Dialect::Standard)
    }

    #[inline]
    pub(super) fn with_dialect(input: &'i [u8], dialect: Dialect) -> Self {
        let mut lexer = Self(Cursor::new(input), dialect);
        lexer.advance(0);
        lexer
    }

    /// Checks that the rest of the input is UTF-8, so that no string needs a check of its own.
    #[inline]
    pub(crate) fn checked_text(&self) -> Result<&'i str> {
        utf8::to_str(self.rest).ok_or_else(|| self.bad_utf8())
    }

    #[cold]
    fn bad_utf8(&self) -> Error {
        let valid = self.rest.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
        self.fail(&self.rest[valid..], "expected valid UTF-8")
    }

    /// Takes `len` bytes and the blanks after them.
    #[inline]
    pub(crate) fn advance(&mut self, len: usize) {
        self.resume(&self.rest[len..]);
    }

    /// Moves to the first token of `rest`.
    #[inline]
    pub(crate) fn resume(&mut self, rest: &'i [u8]) {
        self.rest = skip_blanks(rest);
    }

    /// Takes `token` if it is next.
    #[inline]
    pub(crate) fn eat<const N: usize>(&mut self, token: &[u8; N]) -> bool {
        let is_next = self.rest.first_chunk() == Some(token);
        if is_next {
            self.advance(N);
        }
        is_next
    }

    #[inline]
    pub(crate) fn object(&mut self) -> Result<Brackets> {
        self.eat(b"{")
            .then_some(Brackets { closer: b'}', count: 0 })
            .ok_or_else(|| self.expected("an object"))
    }

    #[inline]
    pub(crate) fn array(&mut self) -> Result<Brackets> {
        self.eat(b"[")
            .then_some(Brackets { closer: b']', count: 0 })
            .ok_or_else(|| self.expected("an array"))
    }

    /// Moves to the next member, or past the closing bracket if there is none.
    #[inline]
    pub(crate) fn has_next(&mut self, members: &mut Brackets) -> Result<bool> {
        if members.count > 0 && self.eat(b",") {
            members.count += 1;
        } else if self.eat(&[members.closer]) {
            return Ok(false);
        } else if members.count == 0 {
            members.count = 1;
        } else {
            return Err(self.expected_more(self.rest, members.closer));
        }
        Ok(true)
    }

    /// The error for a member after which `rest` has neither a comma nor the `closer`.
    #[cold]
    pub(crate) fn expected_more(&self, rest: &[u8], closer: u8) -> Error {
        self.expected_at(skip_blanks(rest), format!("\",\" or \"{}\"", char::from(closer)))
    }

    /// Takes a member's name and its colon.
    #[inline]
    pub(crate) fn key(&mut self) -> Result<Cow<'i, str>> {
        let key = self.string("a name in double quotes")?;
        self.colon()?;
        Ok(key)
    }

    #[inline]
    pub(crate) fn colon(&mut self) -> Result<()> {
        if self.eat(b":") { Ok(()) } else { Err(self.expected("\":\"")) }
    }

    /// Takes a string, which is borrowed unless it has escapes. `what` names the expected value in
    /// an error.
    #[inline]
    pub(crate) fn string(&mut self, what: &str) -> Result<Cow<'i, str>> {
        match self.plain_string() {
            Some(plain) => Ok(utf8::to_str(plain).unwrap_or_default().into()),
            None => {
                let mut bytes = Buffer::new();
                self.append_string(what, &mut bytes)?;
                Ok(String::from_utf8(bytes.take()).unwrap_or_default().into())
            }
        }
    }

    /// Takes a string without escapes. Returns `None`, and stays, if anything else is next.
    #[inline]
    pub(crate) fn plain_string(&mut self) -> Option<&'i [u8]> {
        let inside = self.rest.strip_prefix(b"\"")?;
        let len = escape::SPECIAL.run_len(inside);
        let (text, rest) = inside.split_at(len);
        self.resume(rest.strip_prefix(b"\"")?);
        Some(text)
    }

    /// Takes a string, and appends its bytes to `out`.
    pub(crate) fn append_string(&mut self, what: &str, out: &mut Buffer) -> Result<()> {
        let start = self.rest;
        let Some(inside) = start.strip_prefix(b"\"") else { return self.append_binary(what, out) };
        self.rest = inside;
        self.rest = escape::read_characters(self.rest, out);
        match self.peek() {
            Some(b'"') => {
                self.advance(1);
                Ok(())
            }
            Some(b'\\') => Err(self.fail(self.rest, escape::fault(self.rest))),
            Some(b'\n' | b'\r') | None => {
                Err(self.fail(start, "the string does not end on its line"))
            }
            Some(_) => Err(self.expected("a control character to be escaped")),
        }
    }

    /// Takes raw bytes in the place of a string. They must be UTF-8.
    #[cold]
    fn append_binary(&mut self, what: &str, out: &mut Buffer) -> Result<()> {
        let place = self.rest;
        let bytes = self.binary().ok_or_else(|| self.expected(what))?;
        let not_text = || self.fail(place, format!("expected {what}, but the bytes are not UTF-8"));
        utf8::to_str(&bytes).ok_or_else(not_text).map(|text| out.put(text))
    }

    /// Takes raw bytes, if the dialect has them and they are next.
    pub(super) fn binary(&mut self) -> Option<Vec<u8>> {
        self.rest = self.rest.strip_prefix(BINARY).filter(|_| self.1 == Dialect::Captured)?;
        STANDARD.decode(self.plain_string()?).ok()
    }

    /// Takes a number, `true`, `false` or `null`, and returns its text.
    pub(crate) fn literal(&mut self) -> Result<&'i str> {
        match ["true", "false", "null"].into_iter().find(|it| self.rest.starts_with(it.as_bytes()))
        {
            Some(word) => {
                self.advance(word.len());
                Ok(word)
            }
            None => self.number().ok_or_else(|| self.expected("a value")),
        }
    }

    /// Takes a number, if a well-formed one is next.
    #[inline]
    pub(crate) fn number(&mut self) -> Option<&'i str> {
        let in_word =
            |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        let word = &self.rest[..self.rest.iter().take_while(in_word).count()];
        Decimal::parse(word).filter(Decimal::is_json)?;
        self.advance(word.len());
        utf8::to_str(word)
    }

    /// Takes any value, checking that it is well-formed.
    pub(crate) fn skip_value(&mut self, depth: Depth) -> Result<()> {
        let (place, is_object) = (self.rest, self.peek() == Some(b'{'));
        let mut members = match self.peek() {
            Some(b'{') => self.object()?,
            Some(b'[') => self.array()?,
            Some(b'"') => return self.skip_string("a string"),
            _ if self.binary().is_some() => return Ok(()),
            _ => return self.literal().map(drop),
        };
        let depth = depth.deeper().map_err(|error| self.locate(place, error))?;
        while self.has_next(&mut members)? {
            if is_object {
                self.skip_string("a name in double quotes")?;
                self.colon()?;
            }
            stack::descend_at(depth.level, || self.skip_value(depth))?;
        }
        Ok(())
    }

    fn skip_string(&mut self, what: &str) -> Result<()> {
        if self.plain_string().is_some() {
            Ok(())
        } else {
            self.append_string(what, &mut Buffer::new())
        }
    }
}

reads_through_cursor!(Lexer);
