//! The builder of a dynamic message, which is also the node of one that was built.

use std::any::Any;
use std::borrow::Cow;

use super::DynamicMessage;
use super::cell::Cell;
use super::cells::Cells;
use super::extras::ExtraFields;
use super::item::{Item, SHORT_TEXT};
use super::parse::ArenaParser;
use crate::descriptor::{Descriptor, FieldDescriptor, OneofDescriptor};
use crate::fast_path::Stop;
use crate::message::Decoder;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::Span;
use crate::message::storage::{
    Batch, END, Extras, Initialized, Internal, Slot, Storage, StorageMut, rank_or_end,
    unchecked_call,
};
use crate::message::value::{
    Builder, Message, MessageOrBuilder, MessageRef, ValueRef, format_as_message,
};
use crate::{Result, stack};

/// Below this many bytes, an arena costs more to set up than it saves.
const WORTH_AN_ARENA: usize = 64;

/// Builds a message of a type that is known only at run time. It behaves as a generated builder
/// does; [`BuilderExt`](crate::reflect::BuilderExt) has the methods.
#[derive(Clone)]
pub struct DynamicBuilder {
    descriptor: Descriptor,
    cells: Cells,
    extras: Option<Box<ExtraFields>>,
    /// While this is `false`, no cell has anything to free.
    cells_may_own: bool,
    initialized: Initialized,
}

impl DynamicBuilder {
    /// An empty builder.
    #[inline]
    pub fn new(message_type: &Descriptor) -> Self {
        Self::with(message_type, Cells::default())
    }

    /// An empty builder that is about to be written to.
    #[inline]
    pub(crate) fn with_cells(message_type: &Descriptor) -> Self {
        Self::with(message_type, Cells::new(message_type))
    }

    #[inline]
    fn with(message_type: &Descriptor, cells: Cells) -> Self {
        let (descriptor, initialized) = (message_type.clone(), Initialized::default());
        Self { descriptor, cells, extras: None, cells_may_own: false, initialized }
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
        if self.descriptor.may_lack_required() {
            self.as_message_ref().check_initialized()?;
        }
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
        self.cells_may_own = true;
        for field in self.descriptor.clone().fields_by_rank() {
            if self.get(field).is_none() {
                *self.cell(field.rank()) = Cell::One(Item::copy_of(ValueRef::unset(field, false)));
            }
        }
    }

    /// A builder whose fields stay in the arena until they are written to.
    pub(super) fn over(descriptor: &Descriptor, arena: &Arena, node: Span) -> Self {
        let mut builder = Self::new(descriptor);
        builder.cells_may_own = true;
        if node.len() < 4 {
            builder.cells.start_small(descriptor);
        }
        for (rank, records) in arena.runs(node) {
            *builder.field_cell(&descriptor.fields_by_rank()[rank]) =
                Cell::Arena(arena.clone(), records);
        }
        if let unknown @ [_, ..] = arena.unknown(node) {
            builder.extras.get_or_insert_default().put_unknown(unknown, true);
        }
        builder
    }

    /// The contents without the type.
    pub(super) fn into_parts(mut self) -> (Cells, Option<Box<ExtraFields>>) {
        (std::mem::take(&mut self.cells), self.extras.take())
    }

    #[inline]
    pub(super) fn field_cell(&mut self, field: &FieldDescriptor) -> &mut Cell {
        if self.ready_cell(field).is_none() {
            return self.uncommon_cell(field);
        }
        self.ready_cell(field).unwrap_or_else(|| unchecked_call())
    }

    /// The field's cell, if it exists already and the field is in no oneof.
    #[inline]
    fn ready_cell(&mut self, field: &FieldDescriptor) -> Option<&mut Cell> {
        let Cells::Dense(cells) = &mut self.cells else { return None };
        cells.get_mut(field.rank()).filter(|_| field.get_real_containing_oneof().is_none())
    }

    #[inline(never)]
    fn uncommon_cell(&mut self, field: &FieldDescriptor) -> &mut Cell {
        if let Some(oneof) = field.get_real_containing_oneof() {
            self.switch_oneof(oneof, field.rank());
        }
        self.cell(field.rank())
    }

    #[inline(never)]
    fn switch_oneof(&mut self, oneof: &OneofDescriptor, rank: usize) {
        let case = self.cell(self.descriptor.get_fields().len() + oneof.get_index());
        if let Cell::One(Item::Bits(latest)) =
            std::mem::replace(case, Cell::One(Item::Bits(rank as u64)))
            && latest != rank as u64
        {
            *self.cell(latest as usize) = Cell::Unset;
        }
    }

    #[inline]
    fn cell(&mut self, index: usize) -> &mut Cell {
        self.cells.get_or_insert(index, &self.descriptor)
    }

    /// Parses all of `input` into an arena, for an empty builder, or gives `false`.
    fn parse_into_arena(&mut self, input: &[u8], decoder: &mut Decoder<'_>) -> bool {
        let mut parser = ArenaParser::new(input, false, decoder);
        match parser.parse(&self.descriptor) {
            Ok(root) => {
                let data = parser.data;
                let arena = Arena::new(decoder.shared_input(input), data);
                *self = Self::over(&self.descriptor, &arena, root);
                return true;
            }
            Err(Stop::Declined) => decoder.note_irregular(input),
            // The fields before the fault must stay, and only the reference parser keeps them.
            Err(Stop::Failed(_)) => decoder.note_failure(),
        }
        false
    }
}

impl Drop for DynamicBuilder {
    #[inline]
    fn drop(&mut self) {
        if let (Cells::Dense(cells), None) = (&mut self.cells, &self.extras)
            && !self.cells_may_own
        {
            // No cell owns anything, so forgetting a drain frees the slice without a call for each.
            return std::mem::forget(Vec::from(std::mem::take(cells)).drain(..));
        }
        // The children are dropped here, where the stack can be watched.
        stack::descend(|| drop((std::mem::take(&mut self.cells), self.extras.take())));
    }
}

impl MessageOrBuilder for DynamicBuilder {
    #[inline]
    fn as_message_ref(&self) -> MessageRef<'_> {
        MessageRef::object(&self.descriptor, self)
    }
}

impl Builder for DynamicBuilder {}

format_as_message!(DynamicBuilder);

impl Storage for DynamicBuilder {
    fn read_fields<'a>(
        &'a self,
        by_rank: &'a [FieldDescriptor],
        rank: usize,
        batch: &mut Batch<'a>,
    ) -> usize {
        batch.clear();
        let last = self.cells.read(by_rank, rank, batch);
        last.map_or(END, |last| rank_or_end(by_rank, last + 1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        self.cells.get(field.rank())?.get(field)
    }

    fn unknown(&self) -> Cow<'_, [u8]> {
        self.extras.as_deref().map_or(&[][..], ExtraFields::unknown).into()
    }

    #[inline]
    fn extras(&self) -> Option<&dyn Extras> {
        Some(self.extras.as_deref()?)
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn initialized(&self) -> Option<&Initialized> {
        Some(&self.initialized)
    }
}

impl StorageMut for DynamicBuilder {
    #[inline]
    fn as_builder(&mut self) -> &mut dyn Builder {
        self
    }

    #[inline]
    fn slot(&mut self, _: Internal, field: &FieldDescriptor) -> &mut dyn Slot {
        self.cells_may_own = true;
        self.initialized.forget();
        self.field_cell(field)
    }

    #[inline]
    fn store_bits(&mut self, _: Internal, field: &FieldDescriptor, bits: u64) -> Result<()> {
        #[inline(never)]
        fn store_anywhere(builder: &mut DynamicBuilder, field: &FieldDescriptor, bits: u64) {
            let cell = builder.field_cell(field);
            if !cell.try_set_bits(bits) {
                *cell = Cell::One(Item::Bits(bits));
            }
        }
        if !self.ready_cell(field).is_some_and(|cell| cell.try_set_bits(bits)) {
            store_anywhere(self, field, bits);
        }
        Ok(())
    }

    #[inline]
    fn store_text(&mut self, _: Internal, field: &FieldDescriptor, text: &str) -> Result<()> {
        self.cells_may_own |= text.len() > SHORT_TEXT;
        self.field_cell(field).set_text(text);
        Ok(())
    }

    fn extras_mut(&mut self, _: Internal) -> Option<&mut dyn Extras> {
        self.initialized.forget();
        Some(&mut **self.extras.get_or_insert_default())
    }

    fn put_unknown(&mut self, _: Internal, encoded: &[u8], replace: bool) -> Result<()> {
        self.extras.get_or_insert_default().put_unknown(encoded, replace);
        Ok(())
    }

    fn reset(&mut self, _: Internal) {
        (self.cells, self.extras, self.initialized) = Default::default();
    }

    fn into_boxed_message(self: Box<Self>, _: Internal) -> Box<dyn Message> {
        Box::new(self.into_partial_message())
    }

    fn parse_fast<'i>(
        &mut self,
        _: Internal,
        input: &'i [u8],
        decoder: &mut Decoder<'_>,
    ) -> Result<&'i [u8]> {
        if input.is_empty() || !self.cells.is_untouched() {
            return Ok(input);
        }
        if self.extras.is_none()
            && input.len() >= WORTH_AN_ARENA
            && decoder.may_try_arena(input)
            && decoder.sharing(input, |decoder| self.parse_into_arena(input, decoder))
        {
            return Ok(&input[input.len()..]);
        }
        self.cells.start_small(&self.descriptor);
        Ok(input)
    }
}
