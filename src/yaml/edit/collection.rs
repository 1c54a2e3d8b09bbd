//! Edits the entries of a YAML mapping or sequence, and its merge keys.

use indexmap::IndexMap;

use super::anchors::State;
use super::editor::{Editor, Hidden};
use super::splice::{self, Item};
use super::value::{Entry, Value};
use crate::Result;
use crate::hash::{HashMap, HashSet, RandomState};
use crate::yaml::emit::Slot;
use crate::yaml::source::Style;
use crate::yaml::tree::{Content, NodeId};

/// An old entry: its key, if it is a mapping's, and its value.
type OldEntry = (Option<NodeId>, NodeId);

/// The entries that a mapping is to have, as far as its merge keys are concerned.
struct Merged<'e> {
    /// The names of all of them.
    names: HashSet<&'e str>,
    /// Those that came through a merge key, and that no merge key has supplied yet.
    pending: IndexMap<&'e str, Option<&'e Entry>, RandomState>,
}

impl<'a> Editor<'a> {
    /// Gives a collection the entries `new`.
    pub(super) fn collection(&mut self, node: NodeId, new: &[Entry]) -> Result<()> {
        let (tree, old) = (self.tree, self.old_entries(node));
        let (source, is_flow) = (&tree.sources[node], tree.sources[node].style != Style::Block);
        let column = if is_flow { 0 } else { self.splicer.column(source.content.start) };
        let entry_slot = if is_flow { Slot::Flow } else { Slot::Line(column) };
        let is_merge = |&(key, value): &OldEntry| {
            key.is_some_and(|key| tree.merge_sources(key, &value).is_some())
        };
        let last_merge = old.iter().rposition(is_merge);
        let (mut merged, leading, by_old) = self.distribute(&old, new, last_merge.is_some());

        // Entries are rendered in the order of the text, since an anchor's state depends on the place.
        let leading = leading.iter().map(|it| self.renderer.entry(it, entry_slot));
        let (leading, mut items) = (leading.collect::<Result<Vec<_>>>()?, Vec::new());
        for (index, (&(key, value), mut entries)) in old.iter().zip(by_old).enumerate() {
            let slot = match key {
                _ if is_flow => Slot::Flow,
                Some(_) => self.renderer.layout.under_key(column),
                None => Slot::Below([column + 2; 2]),
            };
            let first = key.unwrap_or(value);
            let own = entries.first().filter(|it| it.origin == Some(first));
            // A key without a colon has no place for a value.
            let own = own.filter(|it| {
                it.key == key.map(Value::Old)
                    && (key.is_none()
                        || tree.sources[value].has_indicator
                        || it.value == Value::Old(value))
            });
            let is_kept = if let Some(own) = own.copied() {
                entries.remove(0);
                self.entry((key, value), &own.value, slot).map(|()| true)?
            } else if key.is_some_and(|it| tree.is_ignored(it)) && self.hidden == Hidden::Keep {
                self.entry((key, value), &Value::Old(value), slot).map(|()| true)?
            } else if let Some(key) = key.filter(|_| is_merge(&(key, value))) {
                let overrides = self.merge((key, value), &mut merged, slot)?;
                let is_kept = overrides.is_some();
                let rest = merged.pending.values_mut().filter(|_| last_merge == Some(index));
                entries.splice(
                    ..0,
                    overrides.into_iter().flatten().chain(rest.flat_map(Option::take)),
                );
                is_kept
            } else {
                false
            };
            if !is_kept {
                self.forget_anchors(first, value);
            }
            let additions = entries.iter().map(|it| self.renderer.entry(it, entry_slot));
            let additions = additions.collect::<Result<_>>()?;
            items.push(Item { is_kept, additions, ..self.item((key, value)) });
        }
        if leading.is_empty() && items.iter().all(|it| it.is_kept && it.additions.is_empty()) {
            return Ok(());
        }
        let is_mapping = matches!(tree.content(node), Content::Mapping(_));
        match is_flow {
            true => self.splicer.flow(&source.content, (leading, items)),
            false => {
                self.splicer.block(source, (leading, items), if is_mapping { "{}" } else { "[]" })
            }
        }
        Ok(())
    }

    /// Replaces a block collection by `text`, which is one line.
    pub(super) fn collapse(&mut self, node: NodeId, text: &str) {
        let items = self.old_entries(node).into_iter().map(|it| self.item(it)).collect();
        self.splicer.block(&self.tree.sources[node], (Vec::new(), items), text);
    }

    fn old_entries(&self, node: NodeId) -> Vec<OldEntry> {
        match self.tree.content(node) {
            Content::Mapping(all) => all.chunks(2).map(|it| (Some(it[0]), it[1])).collect(),
            Content::Sequence(all) => all.iter().map(|&it| (None, it)).collect(),
            _ => Vec::new(),
        }
    }

    /// An old entry, as one that is to be removed.
    fn item(&self, (key, value): OldEntry) -> Item {
        let (tree, sources) = (self.tree, &self.tree.sources);
        Item {
            extent: sources[key.unwrap_or(value)].entry..sources[value].content.end,
            is_kept: false,
            keeps_blank_lines: splice::keeps_blank_lines(&sources[tree.last_descendant(value)]),
            additions: Vec::new(),
        }
    }

    /// Sorts the `new` entries into those that came through a merge key, those before the first old
    /// entry, and for each old entry, the one in its place and those that follow it.
    fn distribute<'e>(
        &self,
        old: &[OldEntry],
        new: &'e [Entry],
        has_merges: bool,
    ) -> (Merged<'e>, Vec<&'e Entry>, Vec<Vec<&'e Entry>>)
    where
        'a: 'e,
    {
        let indices: HashMap<_, _> = old.iter().map(|it| it.0.unwrap_or(it.1)).zip(0..).collect();
        let names = new.iter().filter(|_| has_merges).map(|it| self.name(it)).collect();
        let mut merged = Merged { names, pending: IndexMap::default() };
        let (mut leading, mut by_old, mut latest) = (Vec::new(), vec![Vec::new(); old.len()], None);
        for entry in new {
            match entry.origin.map(|it| indices.get(&it).copied()) {
                Some(Some(index)) => latest = Some(index),
                Some(None) if has_merges && matches!(entry.key, Some(Value::Old(_))) => {
                    merged.pending.insert(self.name(entry), Some(entry));
                    continue;
                }
                // A new key goes after the merge keys too, whose anchors it may need.
                _ if has_merges => latest = Some(old.len() - 1),
                _ => {}
            }
            latest.map_or(&mut leading, |it: usize| &mut by_old[it]).push(entry);
        }
        (merged, leading, by_old)
    }

    fn name<'e>(&self, entry: &'e Entry) -> &'e str
    where
        'a: 'e,
    {
        match &entry.key {
            Some(Value::Old(key)) => self.tree.scalar(*key).unwrap_or_default(),
            Some(Value::String(name)) => name,
            _ => "",
        }
    }

    fn entry(&mut self, (key, value): OldEntry, new: &Value, slot: Slot) -> Result<()> {
        key.map_or(Ok(()), |key| (self.edit_node)(self, key, &Value::Old(key), Slot::Flow))?;
        (self.edit_node)(self, value, new, slot)
    }

    /// Keeps a merge key if it supplies no name that the mapping is to lose. Then it returns the
    /// entries that must override what the merge key supplies. `None` says that the key has to go.
    fn merge<'e>(
        &mut self,
        (key, value): (NodeId, NodeId),
        merged: &mut Merged<'e>,
        slot: Slot,
    ) -> Result<Option<Vec<&'e Entry>>> {
        let tree = self.tree;
        let sources = tree.merge_sources(key, &value).unwrap_or_default();
        let is_list = matches!(tree.content(value), Content::Sequence(_));
        // A list that has an anchor must keep its value, and so must each alias in it.
        let is_shared = is_list && tree.anchor(tree.resolve(value)).is_some();
        let (mut supplied, mut edited) = (Vec::new(), Vec::new());
        for &source in sources {
            let (target, start) = (tree.resolve(source), supplied.len());
            match self.renderer.anchors.state(target) {
                State::Intact => supplied.extend(self.renderer.old_entries(target)?),
                State::Edited(ref new @ Value::Mapping(ref entries)) if !is_shared => {
                    self.renderer.expansion.spend(entries.len(), source)?;
                    supplied.extend(entries.iter().cloned());
                    edited.push((source, new.clone()));
                }
                _ => return Ok(None),
            }
            // A mapping that is written out here has been judged only through this merge key.
            let is_used = |it: &Entry| {
                let wanted = merged.pending.get(self.name(it)).copied().flatten();
                wanted.is_some_and(|wanted| wanted.value == it.value)
            };
            let is_inline = target == source && tree.resolve(value) == value;
            if is_inline && self.hidden == Hidden::Remove && !supplied[start..].iter().all(is_used)
            {
                return Ok(None);
            }
        }
        if !supplied.iter().all(|it| merged.names.contains(self.name(it))) {
            return Ok(None);
        }
        let edited: HashMap<_, _> = edited.into_iter().collect();
        let new_value = |node| edited.get(&node).cloned().unwrap_or(Value::Old(node));
        let element = |&it: &NodeId| Entry { value: new_value(it), ..Entry::unchanged(None, it) };
        let new = match is_list && !edited.is_empty() {
            true => Value::Sequence(sources.iter().map(element).collect()),
            false => new_value(value),
        };
        self.entry((Some(key), value), &new, slot)?;
        let overrides = supplied.iter().filter_map(|it| {
            let wanted = merged.pending.get_mut(self.name(it))?.take()?;
            (wanted.value != it.value).then_some(wanted)
        });
        Ok(Some(overrides.collect()))
    }
}
