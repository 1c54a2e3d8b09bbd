//! Tracks which anchors an edit has changed, so that no alias changes along with its anchor.

use super::value::Value;
use crate::hash::HashMap;
use crate::yaml::tree::{Content, NodeId, Tree};

/// The state of an anchor, at the point in the text that the editor has reached.
#[derive(Clone, Default)]
pub(super) enum State {
    /// An alias gives the value that it gave before the edit.
    #[default]
    Intact,
    /// An alias gives this new value.
    Edited(Value),
    /// The anchor is no longer in the text.
    Removed,
}

/// An anchor that has at least one alias.
#[derive(Default)]
pub(super) struct Anchor {
    pub(super) state: State,
    pub(super) last_alias: NodeId,
    /// Whether an alias relies on the anchor's new value, so that the anchor must stay where it is.
    pub(super) is_pinned: bool,
    /// Whether no other anchor has its name, so that an alias finds it from anywhere after it.
    pub(super) is_unique: bool,
}

/// The anchors that have aliases, by their nodes.
pub(super) struct Anchors {
    pub(super) by_node: HashMap<NodeId, Anchor>,
    /// Whether any anchor has been edited or removed.
    pub(super) have_changed: bool,
}

impl Anchors {
    pub(super) fn new(tree: &Tree<'_>) -> Self {
        let (mut by_node, mut counts) = (HashMap::<_, Anchor>::default(), HashMap::default());
        for (id, node) in tree.nodes.iter().enumerate() {
            *counts.entry(tree.anchor(id)).or_insert(0_usize) += 1;
            if let Content::Alias(target) = node.content {
                by_node.entry(target).or_default().last_alias = id;
            }
        }
        by_node.iter_mut().for_each(|(&id, it)| it.is_unique = counts[&tree.anchor(id)] == 1);
        Self { by_node, have_changed: false }
    }

    pub(super) fn state(&self, node: NodeId) -> State {
        self.by_node.get(&node).map(|it| it.state.clone()).unwrap_or_default()
    }

    /// Records the state of a node's anchor, if it has one with aliases.
    pub(super) fn set(&mut self, node: NodeId, state: State) {
        if let Some(anchor) = self.by_node.get_mut(&node) {
            (anchor.state, self.have_changed) = (state, true);
        }
    }

    pub(super) fn pin(&mut self, node: NodeId) {
        self.by_node.entry(node).and_modify(|it| it.is_pinned = true);
    }
}

impl<'t> Tree<'t> {
    /// A node's anchor, with its `&`.
    pub(super) fn anchor(&self, node: NodeId) -> Option<&'t str> {
        self.sources[node].anchor.clone().map(|span| &self.text[span])
    }
}
