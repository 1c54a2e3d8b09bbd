//! The builder of a dynamic message, which is also the node of one that was built.

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::DynamicMessage;
use super::arena::{Arena, Span};
use super::cell::Cell;
use super::freeze::freeze;
use super::item::Item;
use crate::binary::Decoder;
use crate::descriptor::{Descriptor, FieldDescriptor, OneofDescriptor};
use crate::reflect::extras::Extras;
use crate::reflect::message_ref::Source;
use crate::reflect::seam::{Slot, Storage, StorageMut};
use crate::reflect::{
    Builder, Message, MessageOrBuilder, MessageRef, ValueRef, format_as_message, merge,
};
use crate::{Result, stack};

/// A type with more fields than this keeps only the cells that are in use, so that a message costs
/// memory for what it holds, not for what its type declares.
const DENSE_FIELDS: usize = 32;

/// Below this many bytes, an arena costs more to set up than it saves.
const WORTH_AN_ARENA: usize = 64;

/// Builds a message of a type that is known only at run time. It behaves as a generated builder
/// does; [`BuilderExt`](crate::reflect::BuilderExt) has the methods.
#[derive(Clone)]
pub struct DynamicBuilder {
    descriptor: Descriptor,
    cells: Cells,
    extras: Option<Box<Extras>>,
}

/// A cell for each field by rank, then one for each oneof with the rank of its latest member.
#[derive(Clone)]
enum Cells {
    /// Empty until the first write.
    Dense(Box<[Cell]>),
    Sparse(BTreeMap<usize, Cell>),
}

impl Default for Cells {
    fn default() -> Self {
        Self::Dense(Box::default())
    }
}

impl DynamicBuilder {
    /// An empty builder.
    #[inline]
    pub fn new(message_type: &Descriptor) -> Self {
        Self { descriptor: message_type.clone(), cells: Cells::default(), extras: None }
    }

    /// The contents as a message. Fails if a required field is not set. The builder stays usable,
    /// and the two share what neither changes.
    pub fn build(&self) -> Result<DynamicMessage> {
        self.clone().into_message()
    }

    /// The contents as a message, whether or not the required fields are set.
    #[doc(alias = "buildPartial")]
    pub fn build_partial(&self) -> DynamicMessage {
        self.clone().into_partial_message()
    }

    /// Like [`build`](Self::build), but moves the contents.
    #[inline]
    pub fn into_message(self) -> Result<DynamicMessage> {
        self.as_message_ref().check_initialized()?;
        Ok(self.into_partial_message())
    }

    /// Like [`build_partial`](Self::build_partial), but moves the contents.
    #[inline]
    pub fn into_partial_message(mut self) -> DynamicMessage {
        if self.descriptor.is_map_entry() {
            self.complete_entry();
        }
        DynamicMessage::built(self)
    }

    /// A map's entry always has its key and its value, as in Java.
    #[cold]
    fn complete_entry(&mut self) {
        for field in self.descriptor.clone().fields_by_rank() {
            if self.get(field).is_none() {
                *self.cell(field.rank()) = Cell::One(Item::copy_of(ValueRef::unset(field, false)));
            }
        }
    }

    /// A builder whose fields stay in the arena until they are written to.
    pub(super) fn over(descriptor: &Descriptor, arena: &Arc<Arena>, node: Span) -> Self {
        let mut builder = Self::new(descriptor);
        let mut rest = node;
        let mut start = rest.start;
        while let Some((field, _)) = arena.next_field(&mut rest, descriptor.fields_by_rank()) {
            let records = Span { start, len: rest.start - start };
            *builder.field_cell(field) = Cell::Frozen(arena.clone(), records);
            start = rest.start;
        }
        if let unknown @ [_, ..] = arena.unknown(node) {
            builder.extras.get_or_insert_default().put_unknown(unknown, true);
        }
        builder
    }

    #[inline(always)]
    fn field_cell(&mut self, field: &FieldDescriptor) -> &mut Cell {
        if let Some(oneof) = field.get_real_containing_oneof() {
            self.switch_oneof(oneof, field.rank());
        }
        self.cell(field.rank())
    }

    fn switch_oneof(&mut self, oneof: &OneofDescriptor, rank: usize) {
        let case = self.cell(self.descriptor.get_fields().len() + oneof.get_index());
        if let Cell::One(Item::Bits(latest)) =
            std::mem::replace(case, Cell::One(Item::Bits(rank as u64)))
            && latest != rank as u64
        {
            *self.cell(latest as usize) = Cell::Unset;
        }
    }

    #[inline(always)]
    fn cell(&mut self, index: usize) -> &mut Cell {
        if self.is_untouched() {
            self.make_cells();
        }
        match &mut self.cells {
            Cells::Dense(cells) => &mut cells[index],
            Cells::Sparse(cells) => sparse_cell(cells, index),
        }
    }

    #[inline(always)]
    fn is_untouched(&self) -> bool {
        matches!(&self.cells, Cells::Dense(cells) if cells.is_empty())
    }

    #[inline(never)]
    fn make_cells(&mut self) {
        let (fields, oneofs) = (self.descriptor.get_fields(), self.descriptor.get_real_oneofs());
        self.cells = match fields.len() {
            ..=DENSE_FIELDS => {
                Cells::Dense((0..fields.len() + oneofs.len()).map(|_| Cell::Unset).collect())
            }
            _ => Cells::Sparse(BTreeMap::new()),
        };
    }
}

#[inline(never)]
fn sparse_get(cells: &BTreeMap<usize, Cell>, index: usize) -> Option<&Cell> {
    cells.get(&index)
}

#[inline(never)]
fn sparse_cell(cells: &mut BTreeMap<usize, Cell>, index: usize) -> &mut Cell {
    cells.entry(index).or_default()
}

/// A builder that starts with the contents of any message. A dynamic one is shared, not copied.
impl From<MessageRef<'_>> for DynamicBuilder {
    fn from(message: MessageRef<'_>) -> Self {
        if let Source::Frozen(arena, node) = message.source {
            return Self::over(message.descriptor, arena, node);
        }
        if let Some(same) = message.storage().and_then(|it| it.as_any()?.downcast_ref::<Self>()) {
            return same.clone();
        }
        let mut builder = Self::new(message.descriptor);
        merge::merge(&mut builder, message).expect("a dynamic builder can hold any message");
        builder
    }
}

impl Drop for DynamicBuilder {
    #[inline]
    fn drop(&mut self) {
        match (&self.cells, &self.extras) {
            (Cells::Dense(cells), None) if cells.iter().all(Cell::is_leaf) => {}
            // The children are dropped here, where the stack can be watched.
            _ => stack::descend(|| drop((std::mem::take(&mut self.cells), self.extras.take()))),
        }
    }
}

impl MessageOrBuilder for DynamicBuilder {
    #[inline(always)]
    fn as_message_ref(&self) -> MessageRef<'_> {
        MessageRef::object(&self.descriptor, self)
    }
}

impl Builder for DynamicBuilder {}

format_as_message!(DynamicBuilder);

impl Storage for DynamicBuilder {
    fn present(&self, word: usize) -> u64 {
        match &self.cells {
            Cells::Dense(cells) => (cells.iter().rev())
                .fold(0, |bits, cell| bits << 1 | u64::from(!matches!(cell, Cell::Unset))),
            Cells::Sparse(cells) => (cells.range(64 * word..64 * (word + 1)))
                .fold(0, |bits, (index, _)| bits | 1 << (index % 64)),
        }
    }

    #[inline(always)]
    fn get<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        match &self.cells {
            Cells::Dense(cells) => cells.get(field.rank()),
            Cells::Sparse(cells) => sparse_get(cells, field.rank()),
        }?
        .get(field)
    }

    fn unknown(&self) -> Cow<'_, [u8]> {
        self.extras.as_deref().map_or(&[][..], Extras::unknown).into()
    }

    #[inline(always)]
    fn extras(&self) -> Option<&Extras> {
        self.extras.as_deref()
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl StorageMut for DynamicBuilder {
    #[inline(always)]
    fn as_builder(&mut self) -> &mut dyn Builder {
        self
    }

    #[inline(always)]
    fn slot(&mut self, field: &FieldDescriptor) -> &mut dyn Slot {
        self.field_cell(field)
    }

    fn extras_mut(&mut self) -> Option<&mut Extras> {
        Some(self.extras.get_or_insert_default())
    }

    fn put_unknown(&mut self, encoded: &[u8], replace: bool) -> Result<()> {
        self.extras.get_or_insert_default().put_unknown(encoded, replace);
        Ok(())
    }

    fn reset(&mut self) {
        (self.cells, self.extras) = Default::default();
    }

    fn into_boxed_message(self: Box<Self>) -> Box<dyn Message> {
        Box::new(self.into_partial_message())
    }

    fn parse_quickly<'i>(
        &mut self,
        input: &'i [u8],
        decoder: &mut Decoder<'_>,
    ) -> Result<&'i [u8]> {
        let is_empty = self.is_untouched() && self.extras.is_none();
        if !is_empty || input.len() < WORTH_AN_ARENA || !decoder.may_try_arena(input) {
            return Ok(input);
        }
        let mut arena = Arena::default();
        match freeze(&self.descriptor, input, &mut arena, decoder) {
            Ok(Some(root)) => {
                arena.input = decoder.shared_input(input);
                *self = Self::over(&self.descriptor, &Arc::new(arena), root);
                return Ok(&input[input.len()..]);
            }
            Ok(None) => decoder.note_irregular(input),
            // The fields before the fault must stay, and only the reference parser keeps them.
            Err(_) => decoder.note_failure(),
        }
        Ok(input)
    }
}
