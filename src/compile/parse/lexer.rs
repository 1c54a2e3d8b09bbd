//! Splits source into tokens. Source is bytes, since comments and strings need not be UTF-8.

use super::literal;

/// A line and column counted from 0, as in source info.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Position {
    /// The position after `byte`. Columns count bytes, with a tab stop every 8.
    pub(crate) fn after(self, byte: u8) -> Self {
        match byte {
            b'\n' => Self { line: self.line + 1, column: 0 },
            b'\t' => Self { column: (self.column | 7).saturating_add(1), ..self },
            _ => Self { column: self.column.saturating_add(1), ..self },
        }
    }
}

/// The kind of a token. A `Symbol` is any one byte of punctuation.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Identifier,
    Integer,
    Float,
    String,
    Symbol,
    #[default]
    End,
}

/// A token, with its text as it is written: a string keeps its quotes and escapes.
#[derive(Clone, Copy, Default)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a [u8],
    pub(super) start: Position,
    pub(super) end: Position,
}

/// A `//` comment of one line, or a block comment.
#[derive(Clone, Copy)]
pub(super) struct Comment<'a> {
    /// The comment's text, without the markers but with the line end of a `//` comment.
    pub(super) text: &'a [u8],
    pub(super) is_block: bool,
    pub(super) first_line: u32,
    pub(super) last_line: u32,
}

/// Reads tokens one at a time. It records errors and goes on.
pub(super) struct Lexer<'a> {
    rest: &'a [u8],
    position: Position,
    /// The comments between the last two tokens.
    pub(super) comments: Vec<Comment<'a>>,
    /// The errors so far. The parser adds its own here, so that all are in the order of the source.
    pub(super) errors: Vec<(Position, String)>,
}

/// After this many errors the lexer treats the file as ended, since further ones would be noise.
const MAX_ERRORS: usize = 100;

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

const fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        let (comments, errors) = Default::default();
        let mut lexer = Self { rest: source, position: Position::default(), comments, errors };
        if source.starts_with("\u{feff}".as_bytes()) {
            lexer.take(3);
        }
        lexer
    }

    /// Records an error, unless one is recorded at the same place.
    #[cold]
    pub(super) fn error(&mut self, at: Position, message: impl Into<String>) {
        let is_new = self.errors.last().is_none_or(|(last, _)| *last != at);
        if is_new && self.errors.len() < MAX_ERRORS {
            self.errors.push((at, message.into()));
        }
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        self.comments.clear();
        self.skip_to_token();
        let (source, start) = (self.rest, self.position);
        let kind = match *source {
            [] => Kind::End,
            _ if self.errors.len() >= MAX_ERRORS => Kind::End,
            [byte, ..] if is_letter(byte) => {
                self.take_word();
                Kind::Identifier
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [quote @ (b'"' | b'\''), ..] => self.string(quote),
            _ => {
                self.take(1);
                Kind::Symbol
            }
        };
        Token { kind, text: &source[..source.len() - self.rest.len()], start, end: self.position }
    }

    fn take(&mut self, len: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(len);
        self.position = taken.iter().fold(self.position, |position, &byte| position.after(byte));
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().position(|&byte| !wanted(byte)).unwrap_or(self.rest.len()))
    }

    /// Takes an identifier, each byte of which is one column.
    fn take_word(&mut self) {
        static IS_IN_WORD: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0_u8);
            while byte.is_ascii() {
                table[byte as usize] = is_letter(byte) || byte.is_ascii_digit();
                byte += 1;
            }
            table
        };
        let len = self.rest.iter().take_while(|&&byte| IS_IN_WORD[usize::from(byte)]).count();
        self.position.column = self.position.column.saturating_add(len as u32);
        self.rest = &self.rest[len..];
    }

    fn take_one_of(&mut self, bytes: &[u8]) -> bool {
        let found = self.rest.first().is_some_and(|byte| bytes.contains(byte));
        self.take(usize::from(found));
        found
    }

    fn skip_to_token(&mut self) {
        loop {
            while let [byte, ref rest @ ..] = *self.rest
                && is_space(byte)
            {
                (self.position, self.rest) = (self.position.after(byte), rest);
            }
            match self.rest {
                [b'/', b'/', ..] => self.line_comment(),
                [b'/', b'*', ..] => self.block_comment(),
                [0..b' ', ..] => {
                    self.error(self.position, "A control character has no place here.");
                    self.take_while(|byte| byte < b' ');
                }
                [0x80..=0xff, ..] => {
                    self.error(self.position, "Only comments and strings can hold non-ASCII text.");
                    self.take_while(|byte| !byte.is_ascii());
                }
                _ => return,
            }
        }
    }

    fn line_comment(&mut self) {
        let line = self.position.line;
        self.take(2);
        let text = match memchr::memchr2(b'\n', 0, self.rest) {
            // Line comments are most of a schema's bytes, so this skips counting their columns.
            Some(end) if self.rest[end] == b'\n' => {
                self.position = self.position.after(b'\n');
                self.rest.split_off(..=end).unwrap_or_default()
            }
            end => self.take(end.unwrap_or(self.rest.len())),
        };
        self.comments.push(Comment { text, is_block: false, first_line: line, last_line: line });
    }

    fn block_comment(&mut self) {
        let start = self.position;
        self.take(2);
        let source = self.rest;
        loop {
            self.take_while(|byte| !matches!(byte, b'*' | b'/' | 0));
            match self.rest {
                [b'*', b'/', ..] => break,
                [b'/', b'*', ..] => self.error(self.position, "Comments cannot be nested."),
                [] | [0, ..] => return self.error(start, "The comment has no end."),
                _ => {}
            }
            self.take(1);
        }
        let text = &source[..source.len() - self.rest.len()];
        self.take(2);
        let (first_line, last_line) = (start.line, self.position.line);
        self.comments.push(Comment { text, is_block: true, first_line, last_line });
    }

    fn number(&mut self) -> Kind {
        let digits = |lexer: &mut Self| lexer.take_while(|byte| byte.is_ascii_digit());
        let mut kind = Kind::Integer;
        match self.rest {
            [b'0', b'x' | b'X', ..] => {
                self.take(2);
                if self.take_while(|byte| byte.is_ascii_hexdigit()).is_empty() {
                    self.error(self.position, "Expected hexadecimal digits.");
                }
            }
            [b'0', b'0'..=b'9', ..] => {
                self.take_while(|byte| matches!(byte, b'0'..=b'7'));
                let at = self.position;
                if !digits(self).is_empty() {
                    self.error(at, "A number that starts with 0 must be octal.");
                }
            }
            _ => {
                digits(self);
                if self.take_one_of(b".") {
                    kind = Kind::Float;
                    digits(self);
                }
                if self.take_one_of(b"eE") {
                    kind = Kind::Float;
                    self.take_one_of(b"+-");
                    if digits(self).is_empty() {
                        self.error(self.position, "Expected the digits of an exponent.");
                    }
                }
            }
        }
        if self.rest.first().is_some_and(|&byte| is_letter(byte) || byte == b'.') {
            self.error(self.position, "The number should end here.");
        }
        kind
    }

    fn string(&mut self, quote: u8) -> Kind {
        self.take(1);
        loop {
            self.take_while(|byte| !matches!(byte, b'\\' | b'\n' | 0) && byte != quote);
            if self.take_one_of(&[quote]) {
                return Kind::String;
            }
            if !self.take_one_of(b"\\") {
                self.error(self.position, "The string has no closing quote on its line.");
                return Kind::String;
            }
            let mut rest = self.rest;
            match literal::take_escape(&mut rest) {
                Some(_) => _ = self.take(self.rest.len() - rest.len()),
                None => self.error(self.position, "This is not a valid escape sequence."),
            }
        }
    }
}
