//! Rust source, put together line by line.

use std::fmt::Display;

use protomirror::descriptor::SourceLocation;

#[derive(Default)]
pub(crate) struct Code {
    text: String,
    depth: usize,
}

impl Code {
    /// Adds lines at the current depth.
    pub(crate) fn line(&mut self, lines: impl Display) {
        for line in lines.to_string().lines() {
            if !line.is_empty() {
                self.text.extend(std::iter::repeat_n("    ", self.depth));
            }
            self.text.push_str(line);
            self.text.push('\n');
        }
    }

    /// Leaves a blank line, unless a block has just begun.
    pub(crate) fn gap(&mut self) {
        if !(self.text.is_empty() || self.text.ends_with("{\n") || self.text.ends_with("\n\n")) {
            self.text.push('\n');
        }
    }

    /// Adds `head { … }`.
    pub(crate) fn block<T>(&mut self, head: impl Display, body: impl FnOnce(&mut Self) -> T) -> T {
        self.line(format_args!("{head} {{"));
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        self.line("}");
        result
    }

    pub(crate) fn docs(&mut self, lines: &[String]) {
        lines.iter().for_each(|line| self.line(format_args!("///{line}")));
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }
}

/// The lines of an item's docs: our summary, then the schema's comment.
///
/// The comment goes in a `text` block whose fence it cannot close, so it never becomes a doctest, a
/// link or markup.
pub(crate) fn docs(summary: &str, location: Option<SourceLocation<'_>>) -> Vec<String> {
    let mut lines = vec![format!(" {summary}")];
    let parts = location.into_iter().flat_map(|it| [it.leading_comments(), it.trailing_comments()]);
    let comment: Vec<_> = parts.flatten().flat_map(str::lines).collect();
    if comment.iter().all(|line| line.trim().is_empty()) {
        return lines;
    }
    let ticks = comment.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len).max();
    let fence = "`".repeat(ticks.unwrap_or(0).max(2) + 1);
    lines.extend([String::new(), format!(" {fence}text")]);
    let text = |line: &str| format!(" {}", plain(line.strip_prefix(' ').unwrap_or(line)));
    lines.extend(comment.into_iter().map(|line| text(line).trim_end().to_owned()));
    lines.push(format!(" {fence}"));
    lines
}

/// Text that is safe in a comment: rustc refuses a bare carriage return, and the characters that
/// turn the direction of writing.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::new();
    for c in text.trim_end().chars() {
        match c {
            '\t' => plain.push_str("    "),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => plain.extend(c.escape_unicode()),
            _ if c.is_control() => plain.extend(c.escape_unicode()),
            _ => plain.push(c),
        }
    }
    plain
}

/// A byte string literal, on as many lines as it needs.
pub(crate) fn byte_string(bytes: &[u8]) -> String {
    // A space that begins a continued line would be dropped.
    let line = |chunk: &[u8]| chunk.escape_ascii().to_string().replace(' ', "\\x20");
    format!("b\"{}\"", bytes.chunks(40).map(line).collect::<Vec<_>>().join("\\\n    "))
}
