//! The blocks of text that hold the fields of one message.

use super::draft::{Addition, Draft};
use super::outline::{Block, Extent, Item};
use super::style::Style;
use crate::textual::Patch;

/// The index of a block in a scope, and of an item in that block.
pub(super) type ItemIndex = (usize, usize);

/// The drafts for one message: first its own blocks, of which it has several if it is given in
/// parts, and then the blocks of its lists.
pub(super) struct Scope<'t> {
    text: &'t [u8],
    pub(super) drafts: Vec<Draft<'t>>,
    /// The number of drafts that are the message's own blocks.
    own: usize,
}

impl<'t> Scope<'t> {
    pub(super) fn new(
        text: &'t [u8],
        blocks: impl IntoIterator<Item = Block>,
        outer: &Style<'t>,
    ) -> Self {
        let drafts: Vec<_> = blocks.into_iter().map(|it| Draft::new(text, it, outer)).collect();
        Self { text, own: drafts.len(), drafts }
    }

    /// Adds a draft for the block that is the value at `place`, and returns its index. Returns
    /// `None` for a scalar.
    pub(super) fn open(&mut self, place: ItemIndex) -> Option<usize> {
        let block = Block::of_value(self.text, &self.item(place).value, self.style(place).is_json)?;
        self.drafts.push(Draft::new(self.text, block, self.style(place)));
        Some(self.drafts.len() - 1)
    }

    /// The items of the message's own blocks.
    pub(super) fn places(&self) -> Vec<ItemIndex> {
        (0..self.own).flat_map(|block| self.places_in(block)).collect()
    }

    pub(super) fn places_in(&self, block: usize) -> impl Iterator<Item = ItemIndex> + use<> {
        (0..self.end_of(block).1).map(move |index| (block, index))
    }

    pub(super) fn end_of(&self, block: usize) -> ItemIndex {
        (block, self.drafts[block].block.items.len())
    }

    /// The position for a new field: the end of the message's last block.
    pub(super) fn end(&self) -> ItemIndex {
        self.end_of(self.own - 1)
    }

    pub(super) fn item(&self, (block, index): ItemIndex) -> &Item {
        &self.drafts[block].block.items[index]
    }

    pub(super) fn name(&self, place: ItemIndex) -> &'t [u8] {
        &self.text[self.item(place).name.clone()]
    }

    pub(super) fn values(&self, places: &[ItemIndex]) -> Vec<Extent> {
        places.iter().map(|&place| self.item(place).value.clone()).collect()
    }

    pub(super) fn style(&self, (block, _): ItemIndex) -> &Style<'t> {
        &self.drafts[block].style
    }

    pub(super) fn remove(&mut self, places: impl IntoIterator<Item = ItemIndex>) {
        places.into_iter().for_each(|(block, index)| self.drafts[block].remove(index));
    }

    pub(super) fn insert(&mut self, (block, index): ItemIndex, addition: Addition) {
        self.drafts[block].insert(index, addition);
    }

    pub(super) fn finish(self, patches: &mut Vec<Patch>) {
        self.drafts.into_iter().for_each(|draft| draft.finish(patches));
    }
}
