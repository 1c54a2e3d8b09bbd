//! Attaches the comments between two declarations to one of them, as protoc does.

use super::lexer::{Comment, Kind, Token, is_space};

/// The comments between two tokens, sorted by the declaration that each belongs to.
#[derive(Default)]
pub(super) struct Gap {
    /// The trailing comment of the declaration that the first token ends.
    pub(super) trailing: Vec<u8>,
    pub(super) detached: Vec<Vec<u8>>,
    /// The leading comment of the declaration that the second token starts.
    pub(super) leading: Vec<u8>,
}

/// Sorts the `comments` between two tokens. The first token, if there is one, ends on
/// `previous_line`, and the second is `next`.
pub(super) fn attribute(comments: &[Comment], previous_line: Option<u32>, next: Token) -> Gap {
    let mut gap = Gap::default();
    let (Some(first), Some(last)) = (comments.first(), comments.last()) else { return gap };
    let on_previous_line = |comment: &Comment| Some(comment.first_line) == previous_line;
    if comments.len() == 1
        && on_previous_line(first)
        && first.last_line == next.start.line
        && first.is_block
        && next.kind != Kind::End
    {
        // A comment that shares its lines with both declarations belongs to neither.
        gap.detached.push(text(comments));
        return gap;
    }

    // `//` comments on adjacent lines make one paragraph, apart from one beside the previous token.
    let is_beside = |comment: &Comment| std::ptr::eq(comment, first) && on_previous_line(first);
    let mut paragraphs = comments.chunk_by(|a, b| {
        !a.is_block && !b.is_block && b.first_line == a.last_line + 1 && !is_beside(a)
    });
    let next_declares = next.kind != Kind::End && !matches!(next.text, b"}" | b"]" | b")");
    if next_declares && next.start.line <= last.last_line + 1 && !is_beside(last) {
        gap.leading = paragraphs.next_back().map(text).unwrap_or_default();
    }
    if previous_line.is_some_and(|line| first.first_line <= line + 1) {
        gap.trailing = paragraphs.next().map(text).unwrap_or_default();
    }
    gap.detached = paragraphs.map(text).collect();
    gap
}

fn text(paragraph: &[Comment]) -> Vec<u8> {
    let mut text = Vec::with_capacity(paragraph.iter().map(|comment| comment.text.len()).sum());
    for comment in paragraph {
        let mut lines = comment.text.split_inclusive(|&byte| byte == b'\n');
        text.extend(lines.next().unwrap_or_default());
        // The later lines of a block comment lose their indent and one asterisk.
        for line in lines {
            let indent = line.iter().take_while(|&&byte| is_space(byte) && byte != b'\n').count();
            text.extend(line[indent..].strip_prefix(b"*").unwrap_or(&line[indent..]));
        }
    }
    text
}
