//! Removes and inserts the entries of a YAML collection, with the lines and commas that go with them.
//!
//! A line is removed together with the line break before it, and a new one is inserted after the end
//! of another. Patches at different depths therefore meet only at their ends.

use std::ops::Range;

use crate::textual::Patch;
use crate::yaml::source::{self, Source, Style, is_break, run};

/// An old entry of a collection, and the edit's changes at it.
pub(super) struct Item {
    pub(super) extent: Range<usize>,
    pub(super) is_kept: bool,
    /// Whether it ends in a block scalar to which the blank lines after it would belong.
    pub(super) keeps_blank_lines: bool,
    /// The new entries that follow it. If it is not kept, the first takes its place.
    pub(super) additions: Vec<String>,
}

/// The text of a document, and the patches for it so far.
pub(super) struct Splicer<'t> {
    pub(super) text: &'t str,
    pub(super) newline: &'static str,
    pub(super) patches: Vec<Patch>,
}

impl Splicer<'_> {
    pub(super) fn patch(&mut self, span: Range<usize>, text: impl Into<String>) {
        self.patches.push((span, text.into().into()));
    }

    pub(super) fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.patch(at..at, text);
    }

    /// Edits a block collection. `leading` are the new entries before its first old one. If no entry
    /// is left, `empty` takes their place.
    pub(super) fn block(
        &mut self,
        source: &Source,
        (leading, mut items): (Vec<String>, Vec<Item>),
        empty: &str,
    ) {
        let column = self.column(source.content.start);
        let separator = format!("{}{:column$}", self.newline, "");
        let leading = self.replace_in_place(leading, &mut items);
        // The first entry shares its line with a dash, or has no line before it.
        let mut head =
            Some(source.content.start).filter(|&it| self.line_break_before(it).is_none());
        if !items.iter().any(|it| it.is_kept) {
            match head.is_none() && source.has_indicator {
                true => self.insert(source.head, format!(" {empty}")),
                false => {
                    let first = &mut items[0];
                    self.patch(first.extent.clone(), empty);
                    first.is_kept = true;
                }
            }
        }
        self.insert_leading(leading, &items, &separator);
        let mut keeps_blank_lines = false;
        for item in &items {
            if item.is_kept {
                keeps_blank_lines = item.keeps_blank_lines;
                if !item.additions.is_empty() {
                    let lines = item.additions.iter().flat_map(|it| [&*separator, it]);
                    self.insert(self.entry_end(item.extent.end, column), String::from_iter(lines));
                }
                continue;
            }
            let (start, end) = (item.extent.start, self.entry_end(item.extent.end, column));
            let next = run(self.text, end, |byte| byte.is_ascii_whitespace());
            match self.line_break_before(start).filter(|_| head != Some(start)) {
                Some(from) if keeps_blank_lines => {
                    self.patch(from..self.line_break_before(next).unwrap_or(end).max(end), "");
                }
                Some(from) => self.patch(from..end, ""),
                None => {
                    self.patch(start..next, "");
                    head = Some(next);
                }
            }
        }
    }

    /// Edits a flow collection, whose `brackets` include their content.
    pub(super) fn flow(
        &mut self,
        brackets: &Range<usize>,
        (leading, mut items): (Vec<String>, Vec<Item>),
    ) {
        let inside = brackets.start + 1..brackets.end - 1;
        let leading = self.replace_in_place(leading, &mut items);
        let last_kept = items.iter().rposition(|it| it.is_kept);
        if last_kept.is_none() && !self.text[inside.clone()].contains('#') {
            return self.patch(inside, leading.join(", "));
        }
        let separator = |this: &Self, at| match this.line_break_before(at) {
            Some(line_break) => this.text[line_break..at].to_owned(),
            None => " ".to_owned(),
        };
        match items.iter().find(|it| it.is_kept) {
            Some(first) => {
                let separator = format!(",{}", separator(self, first.extent.start));
                self.insert_leading(leading, &items, &separator);
            }
            None => self.insert(inside.start, leading.join(", ")),
        }
        let ends_bare = items.last().is_some_and(|it| self.comma_after(it.extent.end).is_none());
        for (index, Item { extent, is_kept, additions, .. }) in items.iter().enumerate() {
            let comma = self.comma_after(extent.end);
            let end = comma.map_or(extent.end, |at| at + 1);
            let own_lines = self.line_break_before(extent.start).zip(self.bare_line_end(end));
            if !is_kept {
                let span = match own_lines {
                    Some((from, to)) => from..to,
                    None if Some(index) < last_kept => extent.start..self.spaces_after(end),
                    None if self.line_break_before(extent.start).is_some() => extent.start..end,
                    None => self.spaces_before(extent.start)..end,
                };
                self.patch(span, "");
                continue;
            }
            let is_bare = ends_bare && Some(index) == last_kept;
            if additions.is_empty() && !is_bare {
                continue;
            }
            let separator = format!(",{}", separator(self, extent.start));
            let added = String::from_iter(additions.iter().flat_map(|it| [&*separator, it]));
            if let Some((_, line_end)) = own_lines.filter(|_| !added.is_empty()) {
                self.insert(extent.end, if comma.is_none() { "," } else { "" });
                self.insert(line_end, [&added[1..], if is_bare { "" } else { "," }].concat());
            } else {
                self.insert(extent.end, added);
                comma.filter(|_| is_bare).into_iter().for_each(|at| self.patch(at..at + 1, ""));
            }
        }
    }

    /// Puts the first addition of each removed item in that item's place, and then counts the item
    /// as kept. If that leaves no item, the `leading` entries replace the first; else they are returned.
    fn replace_in_place(&mut self, mut leading: Vec<String>, items: &mut [Item]) -> Vec<String> {
        if items.iter().all(|it| !it.is_kept && it.additions.is_empty())
            && let Some(first) = items.first_mut()
        {
            first.additions = std::mem::take(&mut leading);
        }
        for item in items.iter_mut().filter(|it| !it.is_kept && !it.additions.is_empty()) {
            self.patch(item.extent.clone(), item.additions.remove(0));
            (item.is_kept, item.keeps_blank_lines) = (true, false);
        }
        leading
    }

    fn insert_leading(&mut self, leading: Vec<String>, items: &[Item], separator: &str) {
        if let Some(first) = items.iter().find(|it| it.is_kept) {
            let entries = leading.iter().flat_map(|it| [it, separator]);
            self.insert(first.extent.start, String::from_iter(entries));
        }
    }

    /// Removes an anchor or a tag, and the spaces on one side of it.
    pub(super) fn remove_property(&mut self, span: Range<usize>) {
        match self.bare_line_end(span.end).is_some() || self.spaces_after(span.end) == span.end {
            true => self.patch(self.spaces_before(span.start)..span.end, ""),
            false => self.patch(span.start..self.spaces_after(span.end), ""),
        }
    }

    /// The end of the last line of a block entry at `column`, whose value ends at `at`. The comments
    /// below it that are indented further belong to it.
    fn entry_end(&self, at: usize, column: usize) -> usize {
        let mut end = self.line_end(at);
        loop {
            let next = run(self.text, end, |byte| byte.is_ascii_whitespace());
            match self.text[next..].starts_with('#') && self.column(next) > column {
                true => end = self.line_end(next),
                false => return end,
            }
        }
    }

    fn comma_after(&self, at: usize) -> Option<usize> {
        Some(source::skip_blanks(self.text, at)).filter(|&it| self.text[it..].starts_with(','))
    }

    /// The text between the start of a line and `at`.
    pub(super) fn line_before(&self, at: usize) -> &str {
        self.text[..at].rsplit(['\n', '\r']).next().unwrap_or_default()
    }

    pub(super) fn column(&self, at: usize) -> usize {
        self.line_before(at).len()
    }

    /// The start of the line break before `at`, if only indentation lies between them.
    pub(super) fn line_break_before(&self, at: usize) -> Option<usize> {
        let before = &self.text[..self.spaces_before(at)];
        ["\r\n", "\n", "\r"].iter().find_map(|it| before.strip_suffix(it)).map(str::len)
    }

    pub(super) fn line_end(&self, at: usize) -> usize {
        run(self.text, at, |byte| !is_break(byte))
    }

    /// The end of the line, if at most a comment follows `at` on it.
    fn bare_line_end(&self, at: usize) -> Option<usize> {
        let next = self.text.as_bytes().get(self.spaces_after(at));
        next.is_none_or(|&byte| byte == b'#' || is_break(byte)).then(|| self.line_end(at))
    }

    pub(super) fn spaces_before(&self, at: usize) -> usize {
        self.text[..at].trim_end_matches([' ', '\t']).len()
    }

    fn spaces_after(&self, at: usize) -> usize {
        run(self.text, at, |byte| matches!(byte, b' ' | b'\t'))
    }
}

/// Whether a node is a block scalar to which the blank lines after it belong.
pub(super) fn keeps_blank_lines(source: &Source) -> bool {
    source.style == Style::BlockScalar { keeps_blank_lines: true }
}
