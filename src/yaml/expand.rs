//! Follows aliases and merge keys, within limits on the size and the depth of what they expand to.

use super::tree::{Content, LocalTag, NodeId, Tree};
use crate::hash::HashSet;
use crate::wire::MAX_MESSAGE_SIZE;
use crate::{Refusal, Result, stack};

/// Aliases may make a document this many times as large, and this many bytes more.
const GROWTH: (usize, usize) = (16, 16 << 20);

/// An entry of a mapping, which may have come through a merge key.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) name: &'a str,
    pub(super) key: NodeId,
    pub(super) value: NodeId,
}

/// A walk over a tree that goes through its aliases, with the budget that is left for it.
pub(super) struct Expansion<'a> {
    pub(super) tree: &'a Tree<'a>,
    bytes: usize,
    levels: u32,
}

impl<'a> Expansion<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, recursion_limit: u32) -> Self {
        let bytes = tree.text.len().saturating_mul(GROWTH.0).saturating_add(GROWTH.1);
        // A level of messages takes up to two: a sequence and a mapping.
        let levels = recursion_limit.saturating_add(2).saturating_mul(2);
        Self { tree, bytes: bytes.min(MAX_MESSAGE_SIZE), levels }
    }

    /// A mapping's own members, and then those that its merge keys add. It leaves out the entries
    /// whose key has the tag `!ignore`.
    pub(super) fn members(&mut self, node: NodeId) -> Result<Vec<Member<'a>>> {
        let tree = self.tree;
        let Content::Mapping(children) = tree.content(node) else {
            return Err(tree.fail(node, "expected a mapping to merge"));
        };
        self.spend(children.len() + 1, node)?;
        let (mut members, mut sources) = (Vec::new(), Vec::new());
        for &[key, value] in children.as_chunks().0.iter().filter(|it| !tree.is_ignored(it[0])) {
            tree.check_tag(key)?;
            let not_scalar = || tree.fail(key, "expected a key that is a string or a number");
            match tree.merge_sources(key, &value) {
                Some(more) => sources.extend(more),
                None => members.push(Member {
                    name: tree.scalar(key).ok_or_else(not_scalar)?,
                    key,
                    value,
                }),
            }
        }
        let mut names = HashSet::default();
        if !sources.is_empty() {
            self.spend(members.iter().map(|it| it.name.len()).sum(), node)?;
            names.extend(members.iter().map(|it| it.name));
        }
        for source in sources {
            tree.check_tag(source)?;
            let added = Self::nested(self, |it| it, node, |this| this.members(source))?;
            self.spend(added.iter().map(|it| it.name.len() + 1).sum(), node)?;
            members.extend(added.into_iter().filter(|it| names.insert(it.name)));
        }
        Ok(members)
    }

    /// Runs `work` one level further down. `expansion` finds the budget inside the `walker`.
    pub(super) fn nested<W, T>(
        walker: &mut W,
        expansion: fn(&mut W) -> &mut Self,
        node: NodeId,
        work: impl FnOnce(&mut W) -> Result<T>,
    ) -> Result<T> {
        let Self { tree, levels, .. } = expansion(walker);
        let too_deep = || tree.fail(node, "the document is nested past the recursion limit");
        *levels = levels
            .checked_sub(1)
            .ok_or_else(|| too_deep().with_refusal(Refusal::RecursionLimit))?;
        let result = stack::descend(|| work(walker));
        expansion(walker).levels += 1;
        result
    }

    /// Charges for bytes that are read or written at `node`.
    pub(super) fn spend(&mut self, bytes: usize, node: NodeId) -> Result<()> {
        let too_large =
            || self.tree.fail(node, "aliases make the document over 16 times as large, and 16 MiB");
        self.bytes = self.bytes.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }
}

impl Tree<'_> {
    pub(super) fn is_ignored(&self, key: NodeId) -> bool {
        self.nodes[self.resolve(key)].local_tag == Some(LocalTag::Ignore)
    }

    pub(super) fn check_tag(&self, node: NodeId) -> Result<()> {
        match self.nodes[self.resolve(node)].local_tag {
            Some(_) => Err(self.fail(node, "a tag of this kind has no meaning in protobuf")),
            None => Ok(()),
        }
    }

    /// The mappings that an entry merges in, if its key is `<<`.
    pub(super) fn merge_sources<'s>(
        &'s self,
        key: NodeId,
        value: &'s NodeId,
    ) -> Option<&'s [NodeId]> {
        let sources = match self.content(*value) {
            Content::Sequence(all) => all,
            _ => std::slice::from_ref(value),
        };
        let is_merge = matches!(self.content(key), Content::Plain(name) if name == "<<");
        (is_merge && !self.is_ignored(key)).then_some(sources)
    }
}
