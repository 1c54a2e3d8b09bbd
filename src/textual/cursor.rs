//! A position in text or JSON input, and the errors that point to one.

use std::fmt::Display;

use super::{Buffer, Stops};
use crate::Error;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The most characters of the input that an error repeats.
const QUOTE_LIMIT: usize = 80;

/// An input and its unread part. Lines are counted only when there is an error.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'i> {
    pub(crate) input: &'i [u8],
    pub(crate) rest: &'i [u8],
}

impl<'i> Cursor<'i> {
    #[inline]
    pub(crate) fn new(input: &'i [u8]) -> Self {
        let input = input.strip_prefix(BYTE_ORDER_MARK).unwrap_or(input);
        Self { input, rest: input }
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    #[inline]
    pub(crate) fn take(&mut self, len: usize) -> &'i [u8] {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    #[inline]
    pub(crate) fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'i [u8] {
        self.take(len_until(self.rest, stops))
    }

    #[inline]
    pub(crate) fn copy_until<const N: usize>(&mut self, stops: Stops<N>, out: &mut Buffer) {
        self.rest = stops.copy_run(self.rest, out);
    }

    /// Skips a run of spaces, such as indentation.
    #[inline]
    pub(crate) fn skip_spaces(&mut self) {
        self.rest = skip_spaces(self.rest);
    }

    /// Adds to `error` the line and column of `place`, which is an earlier value of `rest`.
    #[cold]
    pub(crate) fn locate(&self, place: &[u8], error: Error) -> Error {
        let before = &self.input[..self.input.len() - place.len()];
        let line = before.iter().filter(|&&byte| byte == b'\n').count();
        let in_line = before.iter().rev().take_while(|&&byte| byte != b'\n');
        let column = in_line.filter(|&&byte| byte & 0xc0 != 0x80).count();
        let from_one = |count: usize| u32::try_from(count + 1).unwrap_or(u32::MAX);
        error.at_line(from_one(line), from_one(column))
    }

    #[cold]
    pub(crate) fn fail(&self, place: &[u8], problem: impl Into<String>) -> Error {
        self.locate(place, Error::invalid_input(problem))
    }

    /// The error for finding something other than `what` at `place`.
    #[cold]
    pub(crate) fn expected_at(&self, place: &[u8], what: impl Display) -> Error {
        self.fail(place, format!("expected {what}, found {}", describe_token(place)))
    }

    #[cold]
    pub(crate) fn expected(&self, what: impl Display) -> Error {
        self.expected_at(self.rest, what)
    }
}

/// Gives a lexer that wraps a [`Cursor`] the cursor's methods.
macro_rules! reads_through_cursor {
    ($lexer:ident) => {
        impl<'i> std::ops::Deref for $lexer<'i> {
            type Target = Cursor<'i>;

            #[inline]
            fn deref(&self) -> &Cursor<'i> {
                &self.0
            }
        }

        impl std::ops::DerefMut for $lexer<'_> {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }
    };
}
pub(crate) use reads_through_cursor;

/// Skips the white space that both formats allow: spaces, tabs and line breaks.
#[inline]
pub(crate) fn skip_blanks(rest: &[u8]) -> &[u8] {
    match rest {
        [b'!'..=0xff, ..] => rest,
        [b' ', b'!'..=0xff, ..] => &rest[1..],
        _ => skip_many_blanks(rest),
    }
}

#[inline(never)]
fn skip_many_blanks(mut rest: &[u8]) -> &[u8] {
    while let [b' ' | b'\t' | b'\r' | b'\n', after @ ..] = rest {
        rest = skip_spaces(after);
    }
    rest
}

#[inline]
fn skip_spaces(mut rest: &[u8]) -> &[u8] {
    while let Some(word) = rest.first_chunk() {
        let others = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        rest = &rest[others.trailing_zeros() as usize / 8..];
        if others != 0 {
            break;
        }
    }
    rest
}

#[inline]
fn len_until(bytes: &[u8], stops: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| stops(byte)).unwrap_or(bytes.len())
}

fn describe_token(place: &[u8]) -> String {
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte) || byte > 0x7f;
    match *place {
        [] => "the end of the input".to_owned(),
        [mark @ (b'"' | b'\''), ref rest @ ..] => {
            let len = len_until(rest, |byte| matches!(byte, b'\n' | b'\r') | (byte == mark));
            format!("the string {}", quote(&rest[..len]))
        }
        _ => quote(&place[..len_until(place, |byte| !in_word(byte)).max(1)]),
    }
}

/// Quotes a piece of the input for an error, escaped and shortened.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(4 * (QUOTE_LIMIT + 1))]);
    match start.char_indices().nth(QUOTE_LIMIT) {
        Some((cut, _)) => format!("{:?}...", &start[..cut]),
        None => format!("{start:?}"),
    }
}

/// The message that `owner` has no field or value (the `kind`) called `name`. It suggests the
/// nearest of the `names`.
#[cold]
pub(crate) fn unknown_name<'n>(
    owner: &str,
    kind: &str,
    name: &[u8],
    names: impl Iterator<Item = &'n str>,
) -> String {
    let problem = format!("{owner} has no {kind} named {}", quote(name));
    match nearest(name, names) {
        Some(nearest) => format!("{problem}; did you mean {}?", quote(nearest)),
        None => problem,
    }
}

#[cfg(feature = "suggestions")]
fn nearest<'n>(name: &[u8], names: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    let wanted = String::from_utf8_lossy(&name[..name.len().min(QUOTE_LIMIT)]).to_lowercase();
    let tolerance = wanted.len().div_ceil(3);
    let distances = names
        .filter(|known| known.len().abs_diff(name.len()) <= tolerance)
        .map(|known| (strsim::osa_distance(&known.to_lowercase(), &wanted), known));
    let (distance, nearest) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= tolerance && distance < wanted.len()).then_some(nearest)
}

#[cfg(not(feature = "suggestions"))]
fn nearest<'n>(_: &[u8], _: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    None
}
