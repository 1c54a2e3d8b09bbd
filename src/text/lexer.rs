//! The lexer of the text format. Each method takes a token, and the white space and comments after
//! it.

use super::escape;
use crate::descriptor::{FieldDescriptor, FieldType};
use crate::textual::{Buffer, Cursor, Stops, number, only, reads_through_cursor};
use crate::wire::utf8;
use crate::{Result, literal};

pub(super) struct Lexer<'i>(Cursor<'i>);

/// The bytes that end a name, as ranges that are tested sixteen bytes at a time. It is the opposite
/// of [`in_name`].
pub(super) const NOT_IN_NAME: Stops<5> =
    Stops([(0, b'/'), (b':', b'@'), (b'[', b'^'), only(b'`'), (b'{', 0xff)]);

#[inline]
pub(super) fn in_name(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// Whether `text` is a type URL that the text format can write between square brackets.
pub(super) fn is_type_url(text: &str) -> bool {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    text.bytes().all(in_type_url) && text.split('%').skip(1).all(is_escape)
}

fn in_type_url(byte: u8) -> bool {
    in_name(byte) || b"-.~!$&()*+,;=%/".contains(&byte)
}

/// Whether `text` has a comment, which printing its message would lose. It need not parse.
pub fn has_comments(text: impl AsRef<[u8]>) -> bool {
    text.as_ref().split(|&byte| byte == b'\n').any(|line| end_of(line) == LineEnd::Comment)
}

/// The token in which a line ends. Neither a comment nor a string continues past its line.
#[derive(PartialEq)]
pub(super) enum LineEnd {
    Comment,
    OpenString,
    Other,
}

pub(super) fn end_of(line: &[u8]) -> LineEnd {
    let (mut bytes, mut quote) = (line.iter(), None);
    while let Some(&byte) = bytes.next() {
        match (quote, byte) {
            (None, b'#') => return LineEnd::Comment,
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    quote.map_or(LineEnd::Other, |_| LineEnd::OpenString)
}

impl<'i> Lexer<'i> {
    #[inline]
    pub(super) fn new(input: &'i [u8]) -> Self {
        let mut lexer = Self(Cursor::new(input));
        lexer.advance(0);
        lexer
    }

    #[inline(never)]
    fn skip_blanks(&mut self) {
        while let Some(byte @ ..=b'#') = self.peek() {
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c | b'\r' => drop(self.take(1)),
                b'\n' => {
                    self.take(1);
                    self.skip_spaces();
                }
                b'#' => self.skip_comment(),
                _ => return,
            }
        }
    }

    #[inline(never)]
    fn skip_comment(&mut self) {
        // As in Java, a carriage return ends a comment too, since it may be the file's only line
        // ending.
        self.take_until(|byte| matches!(byte, b'\n' | b'\r'));
    }

    #[inline]
    pub(super) fn advance(&mut self, len: usize) {
        self.resume(&self.rest[len..]);
    }

    /// Moves to the first token of `rest`.
    #[inline]
    pub(super) fn resume(&mut self, rest: &'i [u8]) {
        // These branches are well predicted, so the next token loads sooner than if its offset were
        // computed.
        match rest {
            [b'$'..=0xff, ..] => self.rest = rest,
            [b' ', b'"' | b'$'..=0xff, ..] => self.rest = &rest[1..],
            _ => {
                self.rest = rest;
                self.skip_blanks();
            }
        }
    }

    /// Takes `mark` if it is next.
    #[inline]
    pub(super) fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline]
    pub(super) fn expect(&mut self, mark: u8, what: &str) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// Takes the bracket that opens a message, and returns the one that must close it.
    #[inline]
    pub(super) fn open_message(&mut self) -> Result<u8> {
        let closer = match self.peek() {
            Some(b'{') => b'}',
            Some(b'<') => b'>',
            _ => return Err(self.expected("\"{\"")),
        };
        self.advance(1);
        Ok(closer)
    }

    /// Takes a name: a run of letters, digits and underscores, which may be empty.
    #[inline]
    pub(super) fn name(&mut self) -> &'i str {
        let name = self.take_until(|byte| !in_name(byte));
        self.skip_blanks();
        utf8::to_str(name).unwrap_or_default()
    }

    /// Takes an extension's name or a type URL with its brackets. Blanks inside are dropped.
    pub(super) fn bracketed_name(&mut self) -> Result<String> {
        self.advance(1);
        let (start, mut name) = (self.rest, String::new());
        while self.peek().is_some_and(in_type_url) {
            name.extend(self.take_until(|byte| !in_type_url(byte)).iter().copied().map(char::from));
            self.skip_blanks();
        }
        if name.is_empty() || !is_type_url(&name) {
            return Err(self.expected_at(start, "an extension's name or a type URL"));
        }
        self.expect(b']', "\"]\"")?;
        Ok(name)
    }

    /// Takes a number or a name with an optional sign. Returns whether the sign is a minus, and the
    /// word.
    pub(super) fn signed_word(&mut self) -> (bool, &'i str) {
        let is_negative = self.eat(b'-');
        if !is_negative {
            self.eat(b'+');
        }
        let word = self
            .take_until(|byte| !(in_name(byte) | (byte == b'.') | (byte == b'-') | (byte == b'+')));
        self.skip_blanks();
        (is_negative, utf8::to_str(word).unwrap_or_default())
    }

    /// Takes an integer in the range of the field's type, and returns its bits.
    pub(super) fn integer(&mut self, field: &FieldDescriptor) -> Result<u64> {
        let start = self.rest;
        (self.any_integer().and_then(|value| number::integer_bits(field.get_type(), value)))
            .ok_or_else(|| self.expected_at(start, number::integer_of(field)))
    }

    /// Takes a decimal, octal or hex integer.
    pub(super) fn any_integer(&mut self) -> Option<i128> {
        let (is_negative, word) = self.signed_word();
        literal::signed(is_negative, word)
    }

    /// Takes a `float` or a `double`, and returns its bits. A number that is too large becomes
    /// infinity.
    pub(super) fn float(&mut self, field_type: FieldType) -> Result<u64> {
        let start = self.rest;
        let (is_negative, word) = self.signed_word();
        let magnitude = match word.as_bytes() {
            // As in protoc, a float can be neither octal nor signed twice.
            [b'0', b'0'..=b'9', ..] | [b'-' | b'+', ..] => None,
            _ => number::float_bits(field_type, word)
                .or_else(|| number::float_bits(field_type, word.strip_suffix(['f', 'F'])?)),
        };
        let (bits, _) = magnitude.ok_or_else(|| self.expected_at(start, "a decimal number"))?;
        let sign_bit = if field_type == FieldType::Float { 31 } else { 63 };
        Ok(bits | u64::from(is_negative) << sign_bit)
    }

    pub(super) fn bool(&mut self) -> Result<bool> {
        let start = self.rest;
        match self.name() {
            "true" | "True" | "t" | "1" => Ok(true),
            "false" | "False" | "f" | "0" => Ok(false),
            _ => Err(self.expected_at(start, "true or false")),
        }
    }

    #[inline]
    pub(super) fn is_at_string(&self) -> bool {
        matches!(self.peek(), Some(b'"' | b'\''))
    }

    /// The fast path for strings: takes one that is ASCII, has no escapes and is not followed by
    /// another. Otherwise it returns `None`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn plain_string(&mut self) -> Option<&'i [u8]> {
        const UNUSUAL: Stops<4> = Stops([only(b'"'), only(b'\\'), only(b'\n'), (0x80, 0xff)]);
        let (start, inside) = (self.rest, self.rest.strip_prefix(b"\"")?);
        let (text, rest) = inside.split_at(UNUSUAL.run_len(inside));
        self.resume(rest.strip_prefix(b"\"")?);
        if self.is_at_string() {
            self.rest = start;
            return None;
        }
        Some(text)
    }

    /// Takes one or more adjacent string literals, and appends their bytes to `out`.
    pub(super) fn string(&mut self, out: &mut Buffer) -> Result<()> {
        if !self.is_at_string() {
            return Err(self.expected("a string"));
        }
        while self.is_at_string() {
            let start = self.rest;
            let mark = self.take(1)[0];
            loop {
                match self.peek() {
                    Some(b'\\') => escape::read_escape(self, out)?,
                    Some(byte) if byte == mark => break,
                    Some(b'\n') | None => {
                        return Err(self.fail(start, "the string does not end on its line"));
                    }
                    Some(_) => self.copy_until(Stops([only(mark), only(b'\\'), only(b'\n')]), out),
                }
            }
            self.advance(1);
        }
        Ok(())
    }
}

reads_through_cursor!(Lexer);
