//! Writes the new text of an edit: new values, and copies of old ones in the place of an alias.

use super::anchors::{Anchors, State};
use super::value::{Entry, Value};
use crate::yaml::emit::{self, Collection, EXACT_IN_DOUBLE, Emitter, Layout, Slot};
use crate::yaml::expand::Expansion;
use crate::yaml::source::Style;
use crate::yaml::tree::{Content, NodeId, Tree};
use crate::{Result, stack};

pub(super) struct Renderer<'a> {
    pub(super) tree: &'a Tree<'a>,
    pub(super) expansion: Expansion<'a>,
    pub(super) anchors: Anchors,
    pub(super) layout: Layout,
    /// Whether the document is written as JSON, which its new strings then are too.
    is_json: bool,
    emitter: Emitter,
}

impl<'a> Renderer<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, layout: Layout, recursion_limit: u32) -> Self {
        let starts_with = |node: NodeId, mark| {
            tree.sources.get(node).is_some_and(|it| tree.text[it.content.clone()].starts_with(mark))
        };
        let is_json = tree.roots.iter().any(|&it| starts_with(it, '{') && starts_with(it + 1, '"'));
        let (expansion, anchors) = (Expansion::new(tree, recursion_limit), Anchors::new(tree));
        Self { tree, expansion, anchors, layout, is_json, emitter: Emitter::new(layout) }
    }

    /// The text of a value that takes the place of the node `old`, in its style as far as possible.
    pub(super) fn value(
        &mut self,
        value: &Value,
        old: Option<NodeId>,
        anchor: Option<&str>,
        slot: Slot,
    ) -> Result<String> {
        let slot = anchor.map_or(slot, |anchor| self.emitter.anchor(slot, anchor));
        match value {
            Value::Old(node) => self.copy(self.tree.resolve(*node), slot)?,
            _ => self.write(value, old, slot)?,
        }
        Ok(std::mem::take(&mut self.emitter.out))
    }

    /// The text of one entry, without the separator before it.
    pub(super) fn entry(&mut self, entry: &Entry, slot: Slot) -> Result<String> {
        self.write_entry(entry, &mut Collection::new(entry.key.is_some(), slot))?;
        Ok(std::mem::take(&mut self.emitter.out))
    }

    /// The entries that a collection had before the edit, with those of its merge keys.
    pub(super) fn old_entries(&mut self, node: NodeId) -> Result<Vec<Entry>> {
        Ok(match self.tree.content(node) {
            Content::Sequence(all) => all.iter().map(|&it| Entry::unchanged(None, it)).collect(),
            _ => (self.expansion.members(node)?.iter())
                .map(|it| Entry::unchanged(Some(it.key), it.value))
                .collect(),
        })
    }

    fn write(&mut self, value: &Value, old: Option<NodeId>, slot: Slot) -> Result<()> {
        let (tree, old) = (self.tree, old.map(|it| self.tree.resolve(it)));
        let spelling = old.map_or("", |it| &tree.text[tree.sources[it].content.clone()]);
        let text = match value {
            Value::Old(node) => return self.refer_to(tree.resolve(*node), slot),
            Value::String(text) => self.string(text, spelling, slot == Slot::Flow),
            Value::Literal(json) => literal(json, spelling),
            Value::Mapping(entries) | Value::Sequence(entries) => {
                let is_flow = old.is_some_and(|it| tree.last_descendant(it) > it)
                    && spelling.starts_with(['{', '[']);
                let is_mapping = matches!(value, Value::Mapping(_));
                return self.collection(entries, (is_mapping, is_flow), slot);
            }
        };
        self.emitter.scalar(slot, &text);
        Ok(())
    }

    fn collection(
        &mut self,
        entries: &[Entry],
        (is_mapping, is_flow): (bool, bool),
        slot: Slot,
    ) -> Result<()> {
        let mut collection = self.emitter.open(slot, is_mapping, is_flow);
        for entry in entries {
            stack::descend(|| self.write_entry(entry, &mut collection))?;
        }
        self.emitter.close(collection);
        Ok(())
    }

    fn write_entry(&mut self, entry: &Entry, collection: &mut Collection) -> Result<()> {
        let slot = match &entry.key {
            None => self.emitter.element(collection),
            Some(key) => {
                let key = match key {
                    Value::Old(key) if self.tree.scalar(*key) == Some("") => {
                        emit::double_quoted("")
                    }
                    Value::Old(key) => self.old_scalar(self.tree.resolve(*key), true)?,
                    Value::String(name) => self.string(name, "", true),
                    _ => unreachable!("a key is a string"),
                };
                self.emitter.key(collection, &key)
            }
        };
        // The value of a key is the node that follows it.
        let old = entry.origin.map(|it| entry.key.as_ref().map_or(it, |_| it + 1));
        self.write(&entry.value, old, slot)
    }

    /// Writes an old value inside a copy: as an alias if its anchor still gives it, or else in full.
    fn refer_to(&mut self, node: NodeId, slot: Slot) -> Result<()> {
        let anchor = self.anchors.by_node.get(&node);
        let is_usable = anchor.is_some_and(|it| it.is_unique && matches!(it.state, State::Intact));
        let Some(name) = self.tree.anchor(node).filter(|_| is_usable) else {
            return self.copy(node, slot);
        };
        self.emitter.scalar(slot, &name.replacen('&', "*", 1));
        self.expansion.spend(name.len(), node)
    }

    /// Writes the old value of a node in full, without its comments and `!ignore` entries.
    fn copy(&mut self, node: NodeId, slot: Slot) -> Result<()> {
        let (tree, source) = (self.tree, &self.tree.sources[node]);
        if let Slot::Line(column) | Slot::Below([column, _]) = slot {
            self.expansion.spend(column, node)?;
        }
        let tag = source.tag.clone().filter(|_| tree.nodes[node].local_tag.is_some());
        let slot = tag.map_or(slot, |tag| self.emitter.anchor(slot, &tree.text[tag]));
        if tree.scalar(node).is_some() {
            let text = self.old_scalar(node, slot == Slot::Flow)?;
            self.emitter.scalar(slot, &text);
            return Ok(());
        }
        let entries = self.old_entries(node)?;
        let kind =
            (matches!(tree.content(node), Content::Mapping(_)), source.style != Style::Block);
        let write = |this: &mut Self| this.collection(&entries, kind, slot);
        Expansion::nested(self, |it| &mut it.expansion, node, write)
    }

    /// Spells an old scalar on one line, so that a field of any type reads it as before.
    fn old_scalar(&mut self, node: NodeId, in_flow: bool) -> Result<String> {
        let (tree, source) = (self.tree, &self.tree.sources[node]);
        let (spelling, text) =
            (&tree.text[source.content.clone()], tree.scalar(node).unwrap_or(""));
        self.expansion.spend(spelling.len() + 1, node)?;
        let is_quoted = spelling.starts_with(['"', '\'']);
        let is_portable = source.style == Style::Inline
            && !spelling.contains(['\n', '\r'])
            && (is_quoted || !(in_flow && spelling.contains([',', '[', ']', '{', '}', '?'])));
        Ok(match (tree.content(node), source.tag.clone()) {
            (Content::Plain(_), _) if text.is_empty() => "null".to_owned(),
            (_, None) if is_portable => spelling.to_owned(),
            (Content::Plain(_), Some(tag)) if tree.nodes[node].local_tag.is_none() => {
                format!("{} {}", &tree.text[tag], emit::double_quoted(text))
            }
            _ => emit::double_quoted(text),
        })
    }

    /// Spells a new string with the quotes of the `old` spelling, or with none if it needs none.
    fn string(&self, text: &str, old: &str, in_flow: bool) -> String {
        match old.chars().next() {
            Some('\'') if !text.contains(emit::needs_escape) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            Some('"' | '\'') => emit::double_quoted(text),
            _ if self.is_json => emit::double_quoted(text),
            _ if is_plain(text, old) && !(in_flow && text.contains(':')) => text.to_owned(),
            _ => emit::string(text),
        }
    }
}

/// Whether a string can go without quotes in the forms that people write so and the printer does
/// not: a URL, `0.25s`, `10.0.0.1`, or a time in the place of an `old` one that had none.
fn is_plain(text: &str, old: &str) -> bool {
    let is_decimal = |it: &str| it.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_time = |it: &str| it.get(4..5) == Some("-") && it.get(10..11) == Some("T");
    let is_text = match text.chars().next() {
        Some('0'..='9') => {
            text.strip_suffix('s').is_some_and(is_decimal)
                || (is_decimal(text) && text.matches('.').count() == 3)
                || (is_time(text) && is_time(old))
        }
        first => first.is_some_and(|it| it.is_alphabetic() || it == '/') && !emit::is_keyword(text),
    };
    is_text
        && text.chars().all(|it| it.is_alphanumeric() || "_-./:@=+".contains(it))
        && !text.ends_with(':')
}

/// Spells a number, a bool or null. A float keeps its point if the `old` spelling had one. An integer
/// that a double would round gets quotes, unless the old spelling was a bare number too.
fn literal(json: &str, old: &str) -> String {
    let is_long = json.parse::<i128>().is_ok_and(|it| it.unsigned_abs() > EXACT_IN_DOUBLE as u128);
    match old.parse::<f64>() {
        Ok(_) if old.contains('.') && json.ends_with(".0") => json.to_owned(),
        Err(_) if is_long => emit::double_quoted(json),
        _ => emit::number(json),
    }
}
