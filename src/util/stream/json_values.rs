//! Cuts a stream of JSON into its values, or into the elements of its arrays.

use std::io::{self, BufRead};

use crate::json::ValueScanner;
use crate::textual::skip_blanks;
use crate::wire::frame;
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A position in a text: the number of whole lines before it, and of characters on its own line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    pub(super) lines: u64,
    pub(super) columns: u64,
}

impl Position {
    pub(super) fn advance(&mut self, text: &[u8]) {
        let mut last_line = text;
        if let Some(end) = text.iter().rposition(|&byte| byte == b'\n') {
            self.lines += text.iter().filter(|&&byte| byte == b'\n').count() as u64;
            (self.columns, last_line) = (0, &text[end + 1..]);
        }
        self.columns += last_line.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64;
    }
}

/// The position of a reader relative to the arrays of a stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum InArray {
    #[default]
    Outside,
    AtStart,
    AfterElement,
    AfterComma,
}

/// Reads the values of a stream and the punctuation between them, and tracks the position.
pub(super) struct Splitter<'s, R> {
    pub(super) input: &'s mut R,
    pub(super) position: &'s mut Position,
}

impl<R: BufRead> Splitter<'_, R> {
    /// Moves to the start of the next value. Returns `false` at the end of the stream.
    pub(super) fn seek_value(&mut self) -> Result<bool> {
        Ok(self.peek()?.is_some())
    }

    /// Moves to the start of the next array element. Returns `false` at the end of the stream.
    pub(super) fn seek_element(&mut self, state: &mut InArray) -> Result<bool> {
        use InArray::{AfterComma, AfterElement, AtStart, Outside};
        loop {
            *state = match (*state, self.peek()?) {
                (Outside, None) => return Ok(false),
                (Outside, Some(b'[')) => AtStart,
                (Outside, Some(_)) => return Err(self.fail("expected `[`")),
                (_, None) => return Err(self.fail("the input ends inside an array")),
                (AtStart | AfterElement, Some(b']')) => Outside,
                (AfterElement, Some(b',')) => AfterComma,
                (AfterElement, Some(_)) => return Err(self.fail("expected `,` or `]`")),
                (_, Some(b',' | b']')) => return Err(self.fail("expected a value")),
                (AtStart | AfterComma, Some(_)) => {
                    *state = AfterElement;
                    return Ok(true);
                }
            };
            self.input.consume(1);
            self.position.columns += 1;
        }
    }

    /// Reads the value that starts here. If it does not end, that is the rest of the input.
    pub(super) fn value(&mut self, size_limit: usize) -> Result<Vec<u8>> {
        let (mut value, mut scanner) = (Vec::new(), ValueScanner::default());
        loop {
            let chunk = fill(self.input)?;
            let end = scanner.find_end(chunk).or(chunk.is_empty().then_some(0));
            let part = &chunk[..end.unwrap_or(chunk.len())];
            frame::check_size(value.len() + part.len(), size_limit)?;
            value.extend_from_slice(part);
            self.position.advance(part);
            let len = part.len();
            self.input.consume(len);
            if end.is_some() {
                return Ok(value);
            }
        }
    }

    /// Skips white space, and returns the next byte. It skips byte order marks too, since files
    /// that were joined may each have one.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let chunk = fill(self.input)?;
            let blank = chunk.len() - skip_blanks(chunk).len();
            match chunk.first().copied() {
                _ if blank > 0 => {
                    self.position.advance(&chunk[..blank]);
                    self.input.consume(blank);
                }
                Some(first) if first == BYTE_ORDER_MARK[0] => {
                    let mut mark = Vec::new();
                    io::Read::read_to_end(&mut io::Read::take(&mut *self.input, 3), &mut mark)?;
                    if mark != BYTE_ORDER_MARK {
                        return Err(self.fail("expected a value"));
                    }
                }
                next => return Ok(next),
            }
        }
    }

    fn fail(&self, problem: &str) -> Error {
        let from_one = |count: u64| u32::try_from(count + 1).unwrap_or(u32::MAX);
        Error::invalid_input(problem)
            .at_line(from_one(self.position.lines), from_one(self.position.columns))
    }
}

/// `fill_buf`, repeated if a signal interrupts it.
fn fill(input: &mut impl BufRead) -> io::Result<&[u8]> {
    loop {
        match input.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
            // A second call at the end would wait on a terminal.
            Ok([]) => return Ok(&[]),
            Ok(_) => break,
        }
    }
    input.fill_buf()
}
