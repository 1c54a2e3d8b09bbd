//! The position of each YAML node in its text, for editing.
//!
//! The parser's spans leave out indicators such as `-`, and take in the comment
//! after a quoted scalar. So a cursor follows the parser's events through the text. The parser has
//! accepted that text, which leaves only blanks, comments and indicators between two nodes.

use std::ops::Range;

use granit_parser::{Event, Marker, ScalarStyle, Span};

/// The byte offsets of a node's parts. In `key: &anchor !tag value`, for the value, `entry` is at
/// the colon, `head` after the tag, and `content` is `value`.
#[derive(Clone)]
pub(super) struct Source {
    /// The offset of the `-`, `?` or `:` before the node, or of the node if there is none.
    pub(super) entry: usize,
    pub(super) has_indicator: bool,
    pub(super) anchor: Option<Range<usize>>,
    pub(super) tag: Option<Range<usize>>,
    /// The end of the indicator, the anchor and the tag, as far as the node has them.
    pub(super) head: usize,
    /// A block collection's content runs from its first entry to the end of its last.
    pub(super) content: Range<usize>,
    pub(super) style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// A plain or quoted scalar, or an alias.
    Inline,
    /// A scalar under `|` or `>`.
    BlockScalar {
        /// Whether the blank lines after it are part of its value.
        keeps_blank_lines: bool,
    },
    Block,
    Flow,
    /// A mapping of one entry, without braces, in a flow sequence: `[a: 1]`.
    Pair,
}

/// The part that a node plays in its parent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Root,
    Key,
    Value,
    Element,
}

/// Computes a [`Source`] for each node, from the parser's events.
pub(super) struct Locator<'t> {
    text: &'t str,
    /// The end of the last token.
    cursor: usize,
    sources: Vec<Source>,
}

impl<'t> Locator<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, cursor: 0, sources: Vec::new() }
    }

    pub(super) fn finish(self) -> Vec<Source> {
        self.sources
    }

    /// Moves past an event. `parent` is the index of the innermost open collection.
    pub(super) fn advance(
        &mut self,
        event: &Event<'_>,
        span: &Span,
        parent: Option<usize>,
        role: Role,
    ) {
        let in_flow = parent.is_some_and(|it| self.sources[it].style != Style::Block);
        let end = offset(span.end);
        let mut source = match event {
            Event::DocumentStart { explicit: true, .. } => return self.cursor = end,
            Event::DocumentStart { .. } => return self.cursor = offset(span.start),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                return self.close(parent.unwrap_or_default());
            }
            Event::Alias { .. } => self.start(role, in_flow, 0),
            Event::Scalar { anchor_id: anchor, tag, .. }
            | Event::SequenceStart { anchor_id: anchor, tag, .. }
            | Event::MappingStart { anchor_id: anchor, tag, .. } => {
                self.start(role, in_flow, usize::from(*anchor > 0) + usize::from(tag.is_some()))
            }
            _ => return,
        };
        let start = source.content.start;
        (source.content, source.style) = match event {
            Event::Scalar { value, style: ScalarStyle::Plain { implicit, .. }, .. }
                if *implicit || value.is_empty() =>
            {
                let at = if source.head > source.entry { source.head } else { self.cursor };
                (at..at, Style::Inline)
            }
            Event::Scalar { style: ScalarStyle::Plain { .. }, .. } | Event::Alias { .. } => {
                (start..end, Style::Inline)
            }
            Event::Scalar {
                value,
                style: ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. },
                ..
            } => self.block_scalar(start..end, value),
            Event::Scalar { .. } => (start..self.quoted_end(start), Style::Inline),
            _ if end > start && matches!(self.byte(start), b'{' | b'[') => {
                (start..start + 1, Style::Flow)
            }
            _ => (start..start, if in_flow { Style::Pair } else { Style::Block }),
        };
        self.cursor = source.content.end;
        self.sources.push(source);
    }

    /// Reads a node's indicator and its `properties`, which are its anchor and its tag.
    fn start(&self, role: Role, in_flow: bool, properties: usize) -> Source {
        let entry = match role {
            Role::Key | Role::Element => self.after_comma(),
            _ => skip_blanks(self.text, self.cursor),
        };
        let has_indicator = match (role, self.byte(entry)) {
            (Role::Key, b'?') => self.byte(entry + 1) <= b' ',
            (Role::Element, b'-') => !in_flow,
            (Role::Value, b':') => true,
            _ => false,
        };
        let (mut head, mut anchor, mut tag) = (entry + usize::from(has_indicator), None, None);
        for _ in 0..properties {
            let start = skip_blanks(self.text, head);
            head = match (self.byte(start), self.byte(start + 1)) {
                (b'!', b'<') => run(self.text, start, |byte| byte != b'>') + 1,
                _ => run(self.text, start, |byte| byte > b' ' && !b",[]{}".contains(&byte)),
            };
            *(if self.byte(start) == b'&' { &mut anchor } else { &mut tag }) = Some(start..head);
        }
        let start = skip_blanks(self.text, head);
        let (content, style) = (start..start, Style::Inline);
        Source { entry, has_indicator, anchor, tag, head, content, style }
    }

    fn close(&mut self, node: usize) {
        if self.sources[node].style == Style::Flow {
            self.cursor = self.after_comma() + 1;
        }
        self.sources[node].content.end = self.cursor;
    }

    /// The next token that is not a comma.
    fn after_comma(&self) -> usize {
        let at = skip_blanks(self.text, self.cursor);
        if self.byte(at) == b',' { skip_blanks(self.text, at + 1) } else { at }
    }

    fn quoted_end(&self, start: usize) -> usize {
        let (quote, mut at) = (self.byte(start), start + 1);
        while at < self.text.len() {
            match (quote, self.byte(at), self.byte(at + 1)) {
                (b'"', b'\\', _) | (b'\'', b'\'', b'\'') => at += 2,
                (_, byte, _) if byte == quote => return at + 1,
                _ => at += 1,
            }
        }
        self.text.len()
    }

    /// The parser's span for a block scalar runs on to the next token. This one ends with the last
    /// line that is part of the `value`.
    fn block_scalar(&self, span: Range<usize>, value: &str) -> (Range<usize>, Style) {
        let source = self.text.get(span.clone()).unwrap_or_default();
        let keeps_blank_lines = source.bytes().take_while(|&it| it > b' ').any(|it| it == b'+');
        let last_line = value.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
        let ends_blank = !last_line.is_empty() && last_line.trim_ascii().is_empty();
        let lines = source.trim_end_matches(' ');
        let lines = match keeps_blank_lines || ends_blank {
            true if span.end == self.text.len() && lines.len() < source.len() => Some(source),
            true => ["\r\n", "\n", "\r"].iter().find_map(|it| lines.strip_suffix(it)),
            false => None,
        };
        let len = lines.unwrap_or(source.trim_ascii_end()).len();
        let end = run(self.text, span.start + len, |byte| !is_break(byte));
        (span.start..end, Style::BlockScalar { keeps_blank_lines })
    }

    /// The byte at an offset, or zero past the end.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or_default()
    }
}

fn offset(marker: Marker) -> usize {
    marker.byte_offset().expect("the parser reads from a string")
}

pub(super) fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The first offset from `at` on whose byte is not `taken`.
pub(super) fn run(text: &str, at: usize, taken: impl Fn(u8) -> bool) -> usize {
    let rest = text.as_bytes().get(at..).unwrap_or_default();
    at + rest.iter().take_while(|&&byte| taken(byte)).count()
}

/// Skips white space and comments. `at` is between two tokens.
pub(super) fn skip_blanks(text: &str, mut at: usize) -> usize {
    loop {
        at = run(text, at, |byte| byte.is_ascii_whitespace());
        match text.as_bytes().get(at) {
            Some(b'#') => at = run(text, at, |byte| !is_break(byte)),
            _ => return at,
        }
    }
}
