//! Gives one YAML node its new value: a scalar, an alias, or a collection that is replaced whole.

use super::anchors::State;
use super::editor::{Editor, Hidden};
use super::value::Value;
use crate::yaml::emit::{self, Slot};
use crate::yaml::source::{Source, Style};
use crate::yaml::tree::{Content, NodeId};
use crate::{Result, stack};

impl Editor<'_> {
    /// Gives a node the value `new`. `slot` says how its parent indents what is below the node's line.
    pub(super) fn node(&mut self, node: NodeId, new: &Value, slot: Slot) -> Result<()> {
        let (tree, source) = (self.tree, &self.tree.sources[node]);
        let is_same = *new == Value::Old(node);
        match (&tree.nodes[node].content, new) {
            (&Content::Alias(target), _) => self.alias(node, target, new, slot)?,
            (Content::Plain(_) | Content::String(_), _) if is_same => {}
            _ if is_same && !self.renderer.anchors.have_changed && self.hidden == Hidden::Keep => {}
            // It may hold an alias whose anchor has changed.
            _ if is_same => {
                let entries = self.renderer.old_entries(node)?;
                stack::descend(|| self.collection(node, &entries))?;
            }
            (Content::Mapping(old), Value::Mapping(entries))
            | (Content::Sequence(old), Value::Sequence(entries))
                if source.style != Style::Pair && !self.outgrows(old, source, new, slot) =>
            {
                stack::descend(|| self.collection(node, entries))?;
            }
            _ => self.replace(node, new, None, slot)?,
        }
        if !is_same {
            self.renderer.anchors.set(node, State::Edited(new.clone()));
        }
        Ok(())
    }

    /// Whether `{}` or `[]` in a block collection gets content that reads better in block style.
    fn outgrows(&self, old: &[NodeId], source: &Source, new: &Value, slot: Slot) -> bool {
        let needs_lines = match new {
            Value::Sequence(all) => all.iter().any(|it| matches!(it.value, Value::Mapping(_))),
            _ => true,
        };
        let has_comment = || self.tree.text[source.content.clone()].contains('#');
        old.is_empty() && slot != Slot::Flow && needs_lines && !has_comment()
    }

    fn alias(&mut self, node: NodeId, target: NodeId, new: &Value, slot: Slot) -> Result<()> {
        let (anchors, is_same) = (&mut self.renderer.anchors, *new == Value::Old(node));
        let (state, anchor) = (anchors.state(target), &anchors.by_node[&target]);
        let takes_anchor = is_same && !anchor.is_pinned && anchor.last_alias > node;
        match &state {
            State::Intact if is_same => return Ok(()),
            State::Edited(value) if value == new => {
                anchors.pin(target);
                return Ok(());
            }
            _ => {}
        }
        self.replace(node, new, self.tree.anchor(target).filter(|_| takes_anchor), slot)?;
        if takes_anchor {
            self.renderer.anchors.set(target, State::Intact);
            if let (State::Edited(_), Some(span)) = (state, &self.tree.sources[target].anchor) {
                self.splicer.remove_property(span.clone());
            }
        }
        Ok(())
    }

    /// Writes `new` in the place of a node's content. The node keeps its anchor, or gets `anchor`.
    fn replace(
        &mut self,
        node: NodeId,
        new: &Value,
        anchor: Option<&str>,
        slot: Slot,
    ) -> Result<()> {
        let (tree, source) = (self.tree, &self.tree.sources[node]);
        let content = source.content.clone();
        self.forget_anchors(node + 1, node);
        // `!!str` suits any string, and `!!binary` one without white space, which it would drop.
        let keeps_tag = matches!((tree.content(node), new), (Content::String(_), Value::String(text))
            if !text.contains(char::is_whitespace));
        if let Some(tag) = source.tag.clone().filter(|_| !keeps_tag) {
            self.splicer.remove_property(tag);
        }
        if source.style == Style::Block {
            let text = self.renderer.value(new, None, None, Slot::Flow)?;
            self.collapse(node, &text);
            return Ok(());
        }
        if self.rewrite_block_scalar(source, new) {
            return Ok(());
        }
        let gap = if content.is_empty() { " " } else { "" };
        let line = (slot != Slot::Flow).then(|| self.splicer.line_before(content.start));
        let slot = match line.filter(|line| line.split(' ').all(|it| matches!(it, "" | "-"))) {
            Some(line) => Slot::Line(line.len() + gap.len()),
            None => slot,
        };
        let text = self.renderer.value(new, Some(node), anchor, slot)?;
        let (first_line, below) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        // The comment on a block scalar's first line lies inside the node.
        let comment = match source.style {
            Style::BlockScalar { .. } => (tree.text
                [content.start..self.splicer.line_end(content.start)])
                .trim_start_matches(|it: char| it > ' '),
            _ => "",
        };
        match first_line.trim_start() {
            "" => {
                self.splicer.patch(self.splicer.spaces_before(content.start)..content.end, comment)
            }
            first_line => self.splicer.patch(content.clone(), [gap, first_line, comment].concat()),
        }
        if !below.is_empty() {
            self.splicer.insert(self.splicer.line_end(content.end), below);
        }
        Ok(())
    }

    /// Writes a string of several lines as a literal block in the place of an old block scalar, at the
    /// same indentation. Returns `false` if the node is no block scalar, or the string does not suit one.
    fn rewrite_block_scalar(&mut self, source: &Source, new: &Value) -> bool {
        let (Style::BlockScalar { keeps_blank_lines: false }, Value::String(text)) =
            (source.style, new)
        else {
            return false;
        };
        let old = &self.tree.text[source.content.clone()];
        let mut old_lines = old.split(['\r', '\n']);
        let indicators = old_lines.next().and_then(|it| it.split([' ', '\t']).next()).unwrap_or("");
        let Some(first) = old_lines.find(|it| !it.trim_ascii().is_empty()) else { return false };
        let body = text.strip_suffix('\n').unwrap_or(text);
        if !text.contains('\n')
            || indicators.contains(|it: char| it.is_ascii_digit())
            || body.is_empty()
            || body.trim_ascii() != body
            || body.contains(|it| it != '\n' && emit::needs_escape(it))
        {
            return false;
        }
        let (start, newline) = (source.content.start, self.splicer.newline);
        let indent = &first[..first.len() - first.trim_start_matches(' ').len()];
        let lines =
            body.split('\n').flat_map(|it| [newline, if it.is_empty() { "" } else { indent }, it]);
        let header = if body.len() < text.len() { "|" } else { "|-" };
        self.splicer.patch(start..start + indicators.len(), header);
        self.splicer
            .patch(self.splicer.line_end(start)..source.content.end, String::from_iter(lines));
        true
    }

    /// Writes the first content of a document, after its comments.
    pub(super) fn fill_empty_document(&mut self, new: &Value) -> Result<()> {
        if matches!(new, Value::Mapping(entries) if entries.is_empty()) {
            return Ok(());
        }
        let (text, newline) = (self.tree.text, self.splicer.newline);
        let lines = text.split_inclusive(['\n', '\r']).take_while(|it| !it.starts_with("..."));
        let end = lines.map(str::len).sum();
        let is_at_line_start = self.splicer.column(end) == 0;
        let content = self.renderer.value(new, None, None, Slot::Line(0))?;
        self.splicer
            .insert(end, [if is_at_line_start { "" } else { newline }, &content, newline].concat());
        Ok(())
    }
}
