//! The tokens of the text format. Each method leaves the cursor at the start of the next token.

use std::ops::{Deref, DerefMut};

use super::escape;
use crate::Result;
use crate::descriptor::{FieldDescriptor, FieldType};
use crate::readable::{Cursor, Stops, number, only};
use crate::wire::utf8;

pub(super) struct Lexer<'i>(Cursor<'i>);

#[inline(always)]
pub(super) fn in_name(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// Whether `text` can stand between square brackets as the URL of an `Any`.
pub(super) fn is_type_url(text: &str) -> bool {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    text.bytes().all(in_type_url) && text.split('%').skip(1).all(is_escape)
}

fn in_type_url(byte: u8) -> bool {
    in_name(byte) || b"-.~!$&()*+,;=%/".contains(&byte)
}

impl<'i> Lexer<'i> {
    pub(super) fn new(input: &'i [u8]) -> Self {
        let mut lexer = Self(Cursor::new(input));
        lexer.skip_blanks();
        lexer
    }

    #[inline(always)]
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
        self.take_until(|byte| byte == b'\n');
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, len: usize) {
        self.take(len);
        self.skip_blanks();
    }

    /// Takes `mark` if it is next.
    #[inline(always)]
    pub(super) fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, mark: u8, what: &str) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// Takes the bracket that opens a message, and gives the one that will close it.
    #[inline(always)]
    pub(super) fn open_message(&mut self) -> Result<u8> {
        let closer = match self.peek() {
            Some(b'{') => b'}',
            Some(b'<') => b'>',
            _ => return Err(self.expected("\"{\"")),
        };
        self.advance(1);
        Ok(closer)
    }

    /// Takes letters, digits and underscores, of which there may be none.
    #[inline(always)]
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

    /// Takes a sign, if there is one, and the number or name after it.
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

    /// Takes a decimal, octal or hex integer that fits the field, and gives its bits.
    #[inline(always)]
    pub(super) fn integer(&mut self, field: &FieldDescriptor) -> Result<u64> {
        let start = self.rest;
        let sign_len = usize::from(self.peek() == Some(b'-'));
        let value = match number::plain_digits(&start[sign_len..]) {
            Some((value, len)) if self.ends_at(sign_len + len) => {
                self.advance(sign_len + len);
                Some(if sign_len == 0 { value.into() } else { -i128::from(value) })
            }
            _ => self.any_integer(),
        };
        (value.and_then(|value| number::integer_bits(field.get_type(), value)))
            .ok_or_else(|| self.expected_at(start, number::integer_of(field)))
    }

    /// Whether a number that is next ends after `len` bytes, in one of the usual ways.
    #[inline(always)]
    fn ends_at(&self, len: usize) -> bool {
        self.rest
            .get(len)
            .is_none_or(|&next| (next <= b' ') | (next == b',') | (next == b']') | (next == b'}'))
    }

    pub(super) fn any_integer(&mut self) -> Option<i128> {
        let (is_negative, word) = self.signed_word();
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', _, ..] => (word, 8),
            _ => (word, 10),
        };
        let magnitude =
            u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
        magnitude.map(|it| if is_negative { -i128::from(it) } else { it.into() })
    }

    /// Takes a `float` or `double`, and gives its bits. One that is too large is infinite.
    #[inline(always)]
    pub(super) fn float(&mut self, field_type: FieldType) -> Result<u64> {
        match number::plain_float(field_type, self.rest) {
            Some((bits, len)) if self.ends_at(len) => {
                self.advance(len);
                Ok(bits)
            }
            _ => self.any_float(field_type),
        }
    }

    fn any_float(&mut self, field_type: FieldType) -> Result<u64> {
        let start = self.rest;
        let (is_negative, word) = self.signed_word();
        let magnitude = match word.as_bytes() {
            // An octal integer is no float, and a second sign is no number.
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

    #[inline(always)]
    pub(super) fn is_at_string(&self) -> bool {
        matches!(self.peek(), Some(b'"' | b'\''))
    }

    /// Takes one or more adjacent string literals, and appends their bytes to `out`.
    pub(super) fn string(&mut self, out: &mut Vec<u8>) -> Result<()> {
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

impl<'i> Deref for Lexer<'i> {
    type Target = Cursor<'i>;

    #[inline(always)]
    fn deref(&self) -> &Cursor<'i> {
        &self.0
    }
}

impl DerefMut for Lexer<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
