//! Encodes bytes as base64 or hex, and decodes them as logs and databases print them.

use std::io::{self, BufRead, Cursor, Read};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};

/// The encoded line for an empty record, since a blank line is no record.
pub const EMPTY: &[u8] = b"\"\"";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Encoding {
    Base64,
    Hex,
}

impl Encoding {
    pub fn encode(self, bytes: &[u8]) -> Vec<u8> {
        let digit = |value: u8| b"0123456789abcdef"[usize::from(value & 15)];
        match self {
            Self::Base64 => BASE64_STANDARD.encode(bytes).into(),
            Self::Hex => bytes.iter().flat_map(|&byte| [digit(byte >> 4), digit(byte)]).collect(),
        }
    }

    pub fn decode_line(self, line: &[u8]) -> Result<Vec<u8>, String> {
        let (mut decoder, mut bytes) = (Decoder::new(self, false), Vec::new());
        decoder.feed(line, &mut bytes).and_then(|()| decoder.end_word(&mut bytes)).map(|()| bytes)
    }

    /// A reader of the bytes that `text` encodes. Only a stream may be base64 in several padded
    /// pieces, as gRPC-Web sends it.
    pub fn decoding(self, text: impl BufRead, is_stream: bool) -> impl Read {
        Decoding { text, decoder: Decoder::new(self, is_stream), decoded: Cursor::default() }
    }
}

/// An incremental decoder, which knows its line and column for errors.
struct Decoder {
    encoding: Encoding,
    allows_pieces: bool,
    /// The digits that have not been decoded yet.
    digits: Vec<u8>,
    /// Whether a backslash, or padding, came last.
    is_after_mark: bool,
    line: u64,
    column: u64,
}

impl Decoder {
    fn new(encoding: Encoding, allows_pieces: bool) -> Self {
        let (digits, is_after_mark, column) = Default::default();
        Self { encoding, allows_pieces, digits, is_after_mark, line: 1, column }
    }

    fn feed(&mut self, text: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
        for &letter in text {
            self.column += 1;
            match (self.encoding, letter) {
                // A byte order mark.
                (_, 0xef | 0xbb | 0xbf) if self.column <= 3 => {}
                (Encoding::Base64, _) => self.base64(letter, out)?,
                (Encoding::Hex, _) => self.hex(letter, out)?,
            }
            if letter == b'\n' {
                (self.line, self.column) = (self.line + 1, 0);
            }
        }
        match self.encoding {
            Encoding::Base64 => self.decode_base64(self.digits.len() / 4 * 4, out),
            Encoding::Hex => Ok(()),
        }
    }

    fn base64(&mut self, letter: u8, out: &mut Vec<u8>) -> Result<(), String> {
        let digit = match letter {
            b'=' => {
                self.is_after_mark = true;
                return self.end_word(out);
            }
            b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'\'' => return Ok(()),
            b'-' => b'+',
            b'_' => b'/',
            _ if letter.is_ascii_alphanumeric() || b"+/".contains(&letter) => letter,
            _ => return Err(self.fault("is not base64")),
        };
        if self.is_after_mark && !self.allows_pieces {
            return Err(self.fault("goes on after base64's padding; if each line is a message, give --in-framing lines"));
        }
        self.digits.push(digit);
        Ok(())
    }

    /// Takes `0a01`, `0A 01`, `0a:01`, `0x0a, 0x01` and `\x0a01`.
    fn hex(&mut self, letter: u8, out: &mut Vec<u8>) -> Result<(), String> {
        let is_escape = std::mem::replace(&mut self.is_after_mark, letter == b'\\');
        match (char::from(letter).to_digit(16), &self.digits[..], letter) {
            (_, [], b'x' | b'X') if is_escape => {}
            _ if is_escape && letter != b'\\' => return Err(self.fault("is not hex")),
            (_, [0], b'x' | b'X') => self.digits.clear(),
            (Some(low), &[high], _) => {
                out.push(high << 4 | low as u8);
                self.digits.clear();
            }
            (Some(high), ..) => self.digits.push(high as u8),
            _ if b" \t\r\n\"':,-\\".contains(&letter) => self.end_word(out)?,
            _ => return Err(self.fault("is not hex")),
        }
        Ok(())
    }

    fn end_word(&mut self, out: &mut Vec<u8>) -> Result<(), String> {
        match self.encoding {
            Encoding::Base64 => self.decode_base64(self.digits.len(), out),
            Encoding::Hex if self.digits.is_empty() => Ok(()),
            Encoding::Hex => Err(self.fault("has half a byte of hex")),
        }
    }

    fn decode_base64(&mut self, len: usize, out: &mut Vec<u8>) -> Result<(), String> {
        let decoded = BASE64_STANDARD_NO_PAD.decode_vec(self.digits.drain(..len), out);
        decoded.map_err(|_| self.fault("has base64 that is cut short"))
    }

    /// An error at the current position. It does not quote the input, which may be a secret.
    fn fault(&self, problem: &str) -> String {
        let line = if self.line > 1 { format!("line {}, ", self.line) } else { String::new() };
        format!("at {line}column {}, the input {problem}", self.column)
    }
}

struct Decoding<R> {
    text: R,
    decoder: Decoder,
    decoded: Cursor<Vec<u8>>,
}

impl<R: BufRead> Read for Decoding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut is_at_end = false;
        while self.decoded.fill_buf()?.is_empty() && !is_at_end {
            let (text, mut bytes) = (self.text.fill_buf()?, Vec::new());
            is_at_end = text.is_empty();
            let fed = if is_at_end {
                self.decoder.end_word(&mut bytes)
            } else {
                self.decoder.feed(text, &mut bytes)
            };
            let len = text.len();
            self.text.consume(len);
            fed.map_err(|problem| io::Error::new(io::ErrorKind::InvalidData, problem))?;
            self.decoded = Cursor::new(bytes);
        }
        self.decoded.read(buffer)
    }
}
