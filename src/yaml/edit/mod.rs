//! Carries an edit of a YAML document's JSON translation back to the YAML text.
//!
//! The caller patches the JSON, so the rules of protobuf's JSON mapping are not repeated here. Each
//! token of the JSON knows its node, which shows what the patches kept, replaced and inserted.
//!
//! An edit changes only the value that it names, also where anchors share that value:
//!
//! | The edit changes | Then |
//! |---|---|
//! | a value behind an alias | The alias becomes an edited copy. |
//! | a value under an anchor | The first alias becomes a copy of the old value, and takes over the anchor if other aliases follow. |
//! | an anchor and its alias alike | The alias stays. |
//! | a value that `<<` supplies | A key of the mapping's own overrides it. To remove it, `<<` is written out. |

mod anchors;
mod collection;
mod render;
mod splice;
mod value;

use self::anchors::State;
use self::render::Renderer;
use self::splice::Splicer;
use self::value::Value;
use super::emit::{self, Layout, Slot};
use super::source::{Source, Style};
use super::translate::translate;
use super::tree::{Content, NodeId, Tree};
use crate::descriptor::Descriptor;
use crate::textual::{Patch, patched};
use crate::{Result, json, stack};

/// The treatment of text that is not part of the message: `!ignore` entries, and the values of a
/// merge key that the mapping overrides.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hidden {
    Keep,
    Remove,
}

/// Translates a document to JSON, lets `edit_json` patch that, and returns the YAML that means the
/// patched JSON.
pub(crate) fn edit(
    yaml: &[u8],
    message_type: &Descriptor,
    (parser, hidden): (&json::Parser<'_>, Hidden),
    edit_json: impl FnOnce(&[u8]) -> Result<Vec<Patch>>,
) -> Result<Vec<u8>> {
    let tree = &Tree::parse_located(yaml)?;
    let translation = translate(tree, message_type, parser)?;
    let new = value::read(&translation, edit_json(&translation.json)?)?;
    let mut splicer = Splicer { text: tree.text, newline: "\n", patches: Vec::new() };
    let layout = layout_of(tree, &splicer);
    splicer.newline = layout.newline;
    let renderer = Renderer::new(tree, layout, parser.recursion_limit);
    let mut editor = Editor { tree, renderer, splicer, hidden };
    match tree.only_root()? {
        Some(root) => editor.node(root, &new, Slot::Below([0; 2]))?,
        None => editor.fill_empty_document(&new)?,
    }
    let mut edited = yaml[..yaml.len() - tree.text.len()].to_vec();
    edited.extend(patched(tree.text.as_bytes(), &mut editor.splicer.patches).flat_map(|it| it.1));
    Ok(edited)
}

/// The line ending of a document, and the indentation of its first block mapping and block sequence
/// under a key.
fn layout_of(tree: &Tree<'_>, text: &Splicer<'_>) -> Layout {
    let after_first_line = &tree.text[text.line_end(0)..];
    let newline = ["\r\n", "\r"].into_iter().find(|it| after_first_line.starts_with(it));
    let step = |is_mapping: bool| {
        let mappings = tree.nodes.iter().filter_map(|node| match &node.content {
            Content::Mapping(children) => Some(children.chunks(2)),
            _ => None,
        });
        let entry = mappings.flatten().find(|entry| {
            tree.sources[entry[1]].style == Style::Block
                && matches!(tree.content(entry[1]), Content::Mapping(_)) == is_mapping
        })?;
        let (key, value) = (tree.sources[entry[0]].entry, tree.sources[entry[1]].content.start);
        text.column(value).checked_sub(text.column(key))
    };
    let mapping = step(true).unwrap_or(2).max(1);
    Layout { newline: newline.unwrap_or("\n"), steps: [mapping, step(false).unwrap_or(mapping)] }
}

/// Walks the old nodes in the order of the text, beside the values that they are to have.
struct Editor<'a> {
    tree: &'a Tree<'a>,
    renderer: Renderer<'a>,
    splicer: Splicer<'a>,
    hidden: Hidden,
}

impl Editor<'_> {
    /// Gives a node the value `new`. `slot` says how its parent indents what is below the node's line.
    fn node(&mut self, node: NodeId, new: &Value, slot: Slot) -> Result<()> {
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

    /// Records that the nodes from `first` to the end of `last` leave the text.
    fn forget_anchors(&mut self, first: NodeId, last: NodeId) {
        for node in first..=self.tree.last_descendant(last) {
            self.renderer.anchors.set(node, State::Removed);
        }
    }

    /// Writes the first content of a document, after its comments.
    fn fill_empty_document(&mut self, new: &Value) -> Result<()> {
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
