//! The outline of text or JSON: the byte ranges of its names, values and separators.
//!
//! The parser has accepted the text already, so only brackets, quotes and comments need to be
//! followed. JSON's lexer does that for JSON.

use std::ops::Range;

use crate::json::ValueScanner;

/// A range of bytes in the text.
pub(super) type Extent = Range<usize>;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A field of a message, a member of an object, or an element of a list. An element's name is
/// empty.
#[derive(Clone)]
pub(super) struct Item {
    pub(super) name: Extent,
    pub(super) value: Extent,
    /// The offset of the comma or the semicolon that follows the item.
    pub(super) separator: Option<usize>,
}

impl Item {
    pub(super) fn start(&self) -> usize {
        self.name.start
    }

    pub(super) fn end(&self) -> usize {
        self.separator.map_or(self.value.end, |at| at + 1)
    }
}

/// The items between a pair of brackets, or those of a whole file in the text format.
pub(super) struct Block {
    pub(super) inside: Extent,
    pub(super) kind: Kind,
    pub(super) items: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    File,
    Braces,
    List,
}

impl Block {
    pub(super) fn of_file(text: &[u8]) -> Self {
        Self::new(text, start_of(text)..text.len(), Kind::File, false)
    }

    /// The block that is this value, or `None` for a scalar.
    pub(super) fn of_value(text: &[u8], value: &Extent, is_json: bool) -> Option<Self> {
        let kind = if text[value.start] == b'[' { Kind::List } else { Kind::Braces };
        is_block(text, value)
            .then(|| Self::new(text, value.start + 1..value.end - 1, kind, is_json))
    }

    fn new(text: &[u8], inside: Extent, kind: Kind, is_json: bool) -> Self {
        let [name_end, value_end]: [fn(&[u8], usize) -> usize; 2] =
            if is_json { [json_value_end; 2] } else { [text_token_end, text_value_end] };
        let (mut items, mut at) = (Vec::new(), skip_blanks(text, inside.start));
        while at < inside.end {
            let name = at..if kind == Kind::List { at } else { name_end(text, at) };
            at = skip_blanks(text, name.end);
            if text.get(at) == Some(&b':') {
                at = skip_blanks(text, at + 1);
            }
            let value = at..value_end(text, at);
            at = skip_blanks(text, value.end);
            let separator = matches!(text.get(at), Some(b',' | b';')).then_some(at);
            at = separator.map_or(at, |at| skip_blanks(text, at + 1));
            items.push(Item { name, value, separator });
        }
        Self { inside, kind, items }
    }
}

/// The extent of the one value in a JSON file.
pub(super) fn root_value(text: &[u8]) -> Extent {
    let start = skip_blanks(text, start_of(text));
    start..json_value_end(text, start)
}

fn json_value_end(text: &[u8], start: usize) -> usize {
    start + ValueScanner::len_of(&text[start..])
}

pub(super) fn is_block(text: &[u8], value: &Extent) -> bool {
    matches!(text[value.start], b'{' | b'<' | b'[')
}

pub(super) fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte)
}

fn start_of(text: &[u8]) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// The first offset from `at` on whose byte is not `taken`.
fn run(text: &[u8], at: usize, taken: impl Fn(u8) -> bool) -> usize {
    at + text.iter().skip(at).take_while(|&&byte| taken(byte)).count()
}

fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        at = run(text, at, |byte| byte <= b' ');
        match text.get(at) {
            Some(b'#') => at = run(text, at, |byte| !is_break(byte)),
            _ => return at,
        }
    }
}

/// The end of a token of the text format: a word, a string, or a bracket with all up to its match.
fn text_token_end(text: &[u8], mut at: usize) -> usize {
    let mut open = 0_usize;
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'{' | b'<' | b'[' => open += 1,
            b'}' | b'>' | b']' => open = open.saturating_sub(1),
            b'"' | b'\'' => {
                while text.get(at).is_some_and(|&next| next != byte) {
                    at += 1 + usize::from(text[at] == b'\\');
                }
                at += 1;
            }
            _ => at = run(text, at, in_word),
        }
        if open == 0 {
            break;
        }
        at = skip_blanks(text, at);
    }
    at
}

/// The end of a value in the text format, where a sign may stand apart from its number and a string
/// may come in parts.
fn text_value_end(text: &[u8], start: usize) -> usize {
    let is_quote = |at| matches!(text.get(at), Some(b'"' | b'\''));
    let mut end = text_token_end(text, start);
    if matches!(text[start..end], [b'-' | b'+']) {
        end = text_token_end(text, skip_blanks(text, end));
    }
    while is_quote(start) && is_quote(skip_blanks(text, end)) {
        end = text_token_end(text, skip_blanks(text, end));
    }
    end
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn spaces_before(text: &[u8], at: usize) -> usize {
    at - text[..at].iter().rev().take_while(|&&byte| is_space(byte)).count()
}

pub(super) fn spaces_after(text: &[u8], at: usize) -> usize {
    run(text, at, is_space)
}

/// The extent of the indentation before `at`, or `None` if other text precedes it on its line.
pub(super) fn indentation(text: &[u8], at: usize) -> Option<Extent> {
    let start = spaces_before(text, at);
    (start == start_of(text) || is_break(text[start - 1])).then_some(start..at)
}

/// The extent of the line ending after `at`, or `None` if more than a comment comes first. At the
/// end of the file it is empty.
pub(super) fn line_ending(text: &[u8], at: usize) -> Option<Extent> {
    let mut at = spaces_after(text, at);
    if text.get(at) == Some(&b'#') {
        at = run(text, at, |byte| !is_break(byte));
    }
    match text[at..] {
        [b'\r', b'\n', ..] => Some(at..at + 2),
        [first, ..] => is_break(first).then_some(at..at + 1),
        [] => Some(at..at),
    }
}

pub(super) fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The first line ending in `text`, if it has one.
pub(super) fn newline(text: &[u8]) -> Option<&[u8]> {
    let at = text.iter().position(|&byte| is_break(byte))?;
    line_ending(text, at).map(|span| &text[span])
}
