//! Reading a stock message. `Storage` lends objects, so each child, list and map that is read gets
//! a small view, which its parent's view keeps.

use std::borrow::Cow;

use once_cell::sync::OnceCell;
use protobuf::MessageDyn;
use protobuf::reflect::{ReflectMapRef, ReflectRepeatedRef};

use super::binding::{Access, Binding};
use super::edit::borrowed_key;
use super::lend::{self, StockValue};
use super::sparse::Sparse;
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::message::dynamic::extras::encode_stock_unknown;
use crate::message::storage::{Entries, Extras, List, Storage};
use crate::message::value::key_order::java_order;
use crate::message::value::{Items, format_as_message};
use crate::reflect::{ListRef, MessageOrBuilder, MessageRef, ValueRef};

/// A rust-protobuf message, borrowed for reading. It is a [`MessageOrBuilder`].
pub struct StockMessage<'a>(View<'a>);

impl<'a> StockMessage<'a> {
    /// Wraps `message`, copying nothing. Fails only if protoc would refuse its schema.
    pub fn new(message: &'a dyn MessageDyn) -> Result<Self> {
        Ok(Self(View::new(Binding::of_message(message)?, message)))
    }
}

impl MessageOrBuilder for StockMessage<'_> {
    fn as_message_ref(&self) -> MessageRef<'_> {
        self.0.as_message_ref()
    }
}

format_as_message!(StockMessage<'_>);

pub(super) struct View<'a> {
    binding: &'static Binding,
    message: &'a dyn MessageDyn,
    /// By rank.
    children: Sparse<View<'a>>,
    lists: Sparse<ListView<'a>>,
    maps: Sparse<MapView<'a>>,
}

impl<'a> View<'a> {
    pub(super) fn new(binding: &'static Binding, message: &'a dyn MessageDyn) -> Self {
        Self {
            binding,
            message,
            children: Sparse::new(),
            lists: Sparse::new(),
            maps: Sparse::new(),
        }
    }

    pub(super) fn as_message_ref(&self) -> MessageRef<'_> {
        MessageRef::object(&self.binding.ours, self.binding.generated(self.message).unwrap_or(self))
    }
}

/// A value of the field as the contract shows it. A message's view is kept at `index` of `views`.
fn show<'v, 'a>(
    access: &Access,
    stored: StockValue<'a>,
    views: &'v Sparse<View<'a>>,
    index: usize,
) -> ValueRef<'v> {
    match stored {
        StockValue::Plain(value) => value,
        StockValue::Message(message) => {
            let view = views.get_or_init(index, || View::new(access.child(), message));
            ValueRef::Message(view.as_message_ref())
        }
    }
}

impl Storage for View<'_> {
    fn get<'a>(&'a self, field: &'a FieldDescriptor) -> Option<ValueRef<'a>> {
        let (access, rank) = (self.binding.find(field)?, field.rank());
        if field.is_map_field() {
            let map = Some(access.accessor.get_map(self.message)).filter(|map| !map.is_empty())?;
            let view = self.maps.get_or_init(rank, || MapView::new(access, map));
            ListRef::value(field, Items::Map(view))
        } else if field.is_repeated() {
            let list =
                Some(access.accessor.get_repeated(self.message)).filter(|it| !it.is_empty())?;
            let view = self.lists.get_or_init(rank, || ListView::new(access, list));
            ListRef::value(field, Items::Object(view))
        } else {
            let value = show(access, lend::singular(access, self.message)?, &self.children, rank);
            // rust-protobuf's dynamic messages keep a zero that has no presence.
            (!(field.drops_zero() && value == field.get_default_value())).then_some(value)
        }
    }

    fn unknown(&self) -> Cow<'_, [u8]> {
        encode_stock_unknown(self.message.unknown_fields_dyn()).into()
    }

    fn extras(&self) -> Option<&dyn Extras> {
        None
    }
}

struct ListView<'a> {
    access: &'static Access,
    list: ReflectRepeatedRef<'a>,
    elements: Sparse<View<'a>>,
}

impl<'a> ListView<'a> {
    fn new(access: &'static Access, list: ReflectRepeatedRef<'a>) -> Self {
        Self { access, list, elements: Sparse::new() }
    }
}

impl List for ListView<'_> {
    fn count(&self) -> usize {
        self.list.len()
    }

    fn element<'a>(&'a self, _: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        show(self.access, lend::element(self.access, &self.list, index), &self.elements, index)
    }
}

/// A `HashMap` has no order, so it is shown in that of deterministic serialization.
struct MapView<'a> {
    access: &'static Access,
    map: ReflectMapRef<'a>,
    sorted: OnceCell<Vec<(ValueRef<'a>, StockValue<'a>)>>,
    values: Sparse<View<'a>>,
    /// The first message looked up by key, so that a look-up between edits sorts nothing.
    first_found: OnceCell<View<'a>>,
}

impl<'a> MapView<'a> {
    fn new(access: &'static Access, map: ReflectMapRef<'a>) -> Self {
        let (sorted, first_found) = Default::default();
        Self { access, map, sorted, values: Sparse::new(), first_found }
    }

    fn sorted(&self) -> &[(ValueRef<'a>, StockValue<'a>)] {
        self.sorted.get_or_init(|| {
            let mut entries = lend::entries(self.access, &self.map);
            entries.sort_unstable_by(|(ours, _), (theirs, _)| java_order(*ours, *theirs));
            entries
        })
    }
}

impl Entries for MapView<'_> {
    fn count(&self) -> usize {
        self.map.len()
    }

    fn key<'a>(&'a self, _: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        self.sorted()[index].0
    }

    fn value<'a>(&'a self, _: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        show(self.access, self.sorted()[index].1, &self.values, index)
    }

    fn value_under<'a>(
        &'a self,
        value_field: &'a FieldDescriptor,
        key: ValueRef<'_>,
    ) -> Option<ValueRef<'a>> {
        let message = match lend::under_key(self.access, &self.map, borrowed_key(key))? {
            StockValue::Plain(value) => return Some(value),
            StockValue::Message(message) => message,
        };
        let first = self.first_found.get_or_init(|| View::new(self.access.child(), message));
        match std::ptr::addr_eq(first.message, message) {
            true => Some(ValueRef::Message(first.as_message_ref())),
            false => {
                let index = self.sorted().binary_search_by(|(found, _)| java_order(*found, key));
                Some(self.value(value_field, index.ok()?))
            }
        }
    }
}
