//! Removes items from a block and inserts others, with the lines and separators that go with them.

use super::outline::{self, Block, Extent, Item, Kind, is_block};
use super::style::Style;
use crate::textual::{Patch, patched};

/// A new item for a block, as a printer wrote it on one line.
pub(super) struct Addition {
    printed: Vec<u8>,
    item: Item,
}

impl Addition {
    /// An item with this name and value. The name is empty for an element of a list.
    pub(super) fn new(name: &[u8], value: &[u8]) -> Self {
        let printed = [name, value].concat();
        let item = Item { name: 0..name.len(), value: name.len()..printed.len(), separator: None };
        Self { printed, item }
    }

    /// One addition for each field of a message that is printed in the text format.
    pub(super) fn all_of(fields: &[u8]) -> impl Iterator<Item = Self> {
        Block::of_file(fields).items.into_iter().map(|Item { name, value, .. }| {
            let printed = fields[name.start..value.end].to_vec();
            let value = value.start - name.start..printed.len();
            Self { printed, item: Item { name: 0..name.len(), value, separator: None } }
        })
    }
}

/// The change to one old item.
enum Fate {
    Keep,
    Remove,
    Replace(Box<Addition>),
}

/// A block with the changes that are planned for it.
pub(super) struct Draft<'t> {
    text: &'t [u8],
    pub(super) block: Block,
    pub(super) style: Style<'t>,
    fates: Vec<Fate>,
    /// The new items, each with the number of old items before it.
    additions: Vec<(usize, Addition)>,
}

impl<'t> Draft<'t> {
    pub(super) fn new(text: &'t [u8], block: Block, outer: &Style<'t>) -> Self {
        let fates = block.items.iter().map(|_| Fate::Keep).collect();
        Self { text, style: outer.within(text, &block), block, fates, additions: Vec::new() }
    }

    /// Removes an item, unless another takes its place already.
    pub(super) fn remove(&mut self, index: usize) {
        if let fate @ Fate::Keep = &mut self.fates[index] {
            *fate = Fate::Remove;
        }
    }

    pub(super) fn replace(&mut self, index: usize, addition: Addition) {
        self.fates[index] = Fate::Replace(addition.into());
    }

    pub(super) fn insert(&mut self, index: usize, addition: Addition) {
        self.additions.push((index, addition));
    }

    /// Turns the planned changes into patches.
    pub(super) fn finish(mut self, patches: &mut Vec<Patch>) {
        self.additions.sort_by_key(|(index, _)| *index);
        if !self.additions.is_empty() && self.fates.iter().all(|it| matches!(it, Fate::Remove)) {
            if self.fates.is_empty() {
                return patches.push(self.fill());
            }
            self.fates[0] = Fate::Replace(self.additions.remove(0).1.into());
        }
        self.removals(patches);
        let count = self.fates.len();
        let mut kept = (0..count).filter(|&at| !matches!(self.fates[at], Fate::Remove)).peekable();
        let mut additions = &self.additions[..];
        let mut up_to = |index| {
            let taken;
            (taken, additions) = additions.split_at(additions.partition_point(|it| it.0 <= index));
            taken
        };
        if let Some(&first) = kept.peek() {
            patches.extend(up_to(first).iter().map(|(_, new)| self.before(first, new)));
        }
        while let Some(index) = kept.next() {
            let item = &self.block.items[index];
            if let Fate::Replace(new) = &self.fates[index] {
                let indent = self.style.is_spread.then(|| self.indent_of(item));
                patches.push((item.start()..item.value.end, self.lay_out(new, item, indent)));
            }
            let next = kept.peek().copied();
            self.after(index, up_to(next.unwrap_or(count)), next.is_none(), patches);
        }
    }

    /// Adds the patches that remove items. An item on lines of its own takes those along, with a
    /// comment at their end.
    fn removals(&self, patches: &mut Vec<Patch>) {
        let text = self.text;
        let removed = self.block.items.iter().zip(&self.fates);
        let mut removed =
            removed.filter(|it| matches!(it.1, Fate::Remove)).map(|it| it.0).peekable();
        while let Some(first) = removed.next() {
            let (start, mut end) = (first.start(), first.end());
            while let Some(next) =
                removed.next_if(|it| it.start() == outline::spaces_after(text, end))
            {
                end = next.end();
            }
            let after = outline::spaces_after(text, end);
            let span = match (outline::indentation(text, start), outline::line_ending(text, end)) {
                (Some(indent), Some(ending)) => indent.start..ending.end,
                (Some(_), None) => start..after,
                (None, None) if after < self.block.inside.end => start..after,
                (None, _) => outline::spaces_before(text, start)..end,
            };
            patches.push((span, Vec::new()));
        }
    }

    /// The patch that inserts an item before the one at `index`.
    fn before(&self, index: usize, new: &Addition) -> Patch {
        let item = &self.block.items[index];
        let indent = outline::indentation(self.text, item.start()).filter(|_| self.style.is_spread);
        let indent = indent.map(|span| &self.text[span]);
        let mut out = self.lay_out(new, item, indent);
        out.extend(self.separator(index));
        out.extend(
            indent.map_or(self.style.gap().to_vec(), |it| [self.style.newline, it].concat()),
        );
        (item.start()..item.start(), out)
    }

    /// Inserts `additions` after the item at `index`, and fixes the separator of the item that is
    /// then last.
    fn after(
        &self,
        index: usize,
        additions: &[(usize, Addition)],
        is_last: bool,
        patches: &mut Vec<Patch>,
    ) {
        let (item, separator) = (&self.block.items[index], self.separator(index));
        let ends_bare = is_last && self.block.items.last().is_some_and(|it| it.separator.is_none());
        if additions.is_empty() {
            let surplus = item.separator.filter(|_| ends_bare);
            return patches.extend(surplus.map(|at| (at..at + 1, Vec::new())));
        }
        if item.separator.is_none() {
            patches.push((item.end()..item.end(), Vec::from_iter(separator)));
        }
        let ending = outline::line_ending(self.text, item.end()).filter(|_| self.style.is_spread);
        let (mut out, indent) = (Vec::new(), ending.as_ref().map(|_| self.indent_of(item)));
        for (position, (_, new)) in additions.iter().enumerate() {
            match indent {
                Some(indent) => out.extend([self.style.newline, indent].concat()),
                None => out.extend(self.style.gap()),
            }
            out.extend(self.lay_out(new, item, indent));
            out.extend(separator.filter(|_| !ends_bare || position + 1 < additions.len()));
        }
        let at = ending.map_or(item.end(), |ending| ending.start);
        patches.push((at..at, out));
    }

    /// The patch that puts the additions into a block with no items, after its comments.
    fn fill(&self) -> Patch {
        let (Block { inside, kind, .. }, style) = (&self.block, &self.style);
        let old = &self.text[inside.clone()];
        let (first, has_lines) = (&self.additions[0].1, outline::newline(old).is_some());
        let holds_blocks = is_block(&first.printed, &first.item.value);
        let is_spread = has_lines || (style.is_spread && style.spreads(*kind, holds_blocks));
        let indent = is_spread.then_some(&style.indent[..]);
        let items = self.additions.iter().map(|(_, new)| {
            let mut out = Vec::new();
            style.item(&mut out, &new.printed, &new.item, indent);
            out
        });
        let line = [style.newline, &style.indent].concat();
        let mut between = Vec::from_iter(self.needs_commas().then_some(b','));
        between.extend(if is_spread { &line } else { style.gap() });
        let items = items.collect::<Vec<_>>().join(&between[..]);
        let end = inside.start + old.trim_ascii_end().len();
        match kind {
            Kind::File if old.last().is_none_or(|&last| outline::is_break(last)) => {
                (inside.end..inside.end, [&items, style.newline].concat())
            }
            Kind::File if !is_spread => {
                (inside.start..inside.start, [&items, style.gap()].concat())
            }
            Kind::File => (inside.end..inside.end, [line, items].concat()),
            _ if has_lines => (end..end, [line, items].concat()),
            _ if is_spread => {
                (inside.clone(), [&line, &items, style.newline, &style.outer_indent].concat())
            }
            _ => (inside.clone(), [style.padding(*kind), &items, style.padding(*kind)].concat()),
        }
    }

    fn needs_commas(&self) -> bool {
        self.style.is_json || self.block.kind == Kind::List
    }

    /// The separator for new items beside the one at `index`: its own, or if it is last and has
    /// none, that of the item before.
    fn separator(&self, index: usize) -> Option<u8> {
        let items = &self.block.items;
        let earlier = index.checked_sub(1).filter(|_| index + 1 == items.len());
        let found = items[index].separator.or_else(|| items[earlier?].separator);
        found.map(|at| self.text[at]).or(self.needs_commas().then_some(b','))
    }

    fn indent_of(&self, item: &Item) -> &[u8] {
        outline::indentation(self.text, item.start())
            .map_or(&self.style.indent, |it| &self.text[it])
    }

    /// Lays out a new item. A message takes one line or several, as its `neighbour` of the same
    /// name does.
    fn lay_out<'i>(
        &'i self,
        new: &Addition,
        neighbour: &Item,
        mut indent: Option<&'i [u8]>,
    ) -> Vec<u8> {
        let own_indent = self.indent_of(neighbour);
        if self.text[neighbour.name.clone()] == new.printed[new.item.name.clone()]
            && let Some(is_spread) = is_spread(self.text, &neighbour.value)
        {
            indent = is_spread.then_some(own_indent);
        }
        let mut out = Vec::new();
        self.style.item(&mut out, &new.printed, &new.item, indent);
        out
    }
}

/// Whether a block takes several lines. Returns `None` for a scalar or an empty block.
pub(super) fn is_spread(text: &[u8], value: &Extent) -> Option<bool> {
    let inside = is_block(text, value).then(|| &text[value.start + 1..value.end - 1])?;
    (!inside.trim_ascii().is_empty()).then(|| outline::newline(inside).is_some())
}

/// Applies the patches to `text`. A space is put between two words that would touch.
pub(super) fn apply(text: &[u8], mut patches: Vec<Patch>) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for (_, piece, _) in patched(text, &mut patches) {
        let touching = out.last().zip(piece.first());
        if touching.is_some_and(|(&a, &b)| outline::in_word(a) && outline::in_word(b)) {
            out.push(b' ');
        }
        out.extend(piece);
    }
    out
}
