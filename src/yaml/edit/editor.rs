//! The state of one edit of a YAML document.

use super::anchors::State;
use super::render::Renderer;
use super::splice::Splicer;
use super::value::Value;
use crate::Result;
use crate::yaml::emit::Slot;
use crate::yaml::tree::{NodeId, Tree};

/// The treatment of text that is not part of the message: `!ignore` entries, and the values of a
/// merge key that the mapping overrides.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hidden {
    Keep,
    Remove,
}

/// Walks the old nodes in the order of the text, beside the values that they are to have.
pub(super) struct Editor<'a> {
    pub(super) tree: &'a Tree<'a>,
    pub(super) renderer: Renderer<'a>,
    pub(super) splicer: Splicer<'a>,
    pub(super) hidden: Hidden,
    /// Edits a child node. It is a pointer so that the code for collections need not import its caller.
    pub(super) edit_node: fn(&mut Self, NodeId, &Value, Slot) -> Result<()>,
}

impl Editor<'_> {
    /// Records that the nodes from `first` to the end of `last` leave the text.
    pub(super) fn forget_anchors(&mut self, first: NodeId, last: NodeId) {
        for node in first..=self.tree.last_descendant(last) {
            self.renderer.anchors.set(node, State::Removed);
        }
    }
}
