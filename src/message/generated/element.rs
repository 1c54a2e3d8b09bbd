//! The Rust types of a generated message's single values.

use std::any::Any;

use bytes::Bytes;
use protobuf::EnumOrUnknown;

use super::accessor_table::builder_of;
use super::{GeneratedMessage, ProtocolMessageEnum};
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::{List, Storage, unchecked_call};
use crate::message::value::{Builder, Input, Items, ListRef, MessageRef, ValueRef};
use crate::wire::scalar::Number;

/// A singular value, an element, a map's key or value, or a oneof's enum.
pub trait Element: Clone + Send + Sync {
    /// The value, borrowed.
    fn view<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a>;

    /// The value of an input that has been checked.
    fn take(field: &FieldDescriptor, input: Input<'_>) -> Result<Self>;

    /// The number with these bits.
    #[inline]
    fn with_bits(_: &FieldDescriptor, _bits: u64) -> Self {
        unchecked_call()
    }

    /// The string with this text.
    #[inline]
    fn with_text(_: &FieldDescriptor, _text: &str) -> Self {
        unchecked_call()
    }

    /// The number or string that `value` stands for.
    #[inline]
    fn with_scalar(field: &FieldDescriptor, value: impl Scalar) -> Self {
        value.into_element(field)
    }

    /// An empty message.
    fn empty(_: &FieldDescriptor) -> Self {
        unchecked_call()
    }

    /// This message, or `None` for any other value.
    #[inline]
    fn as_storage(&self) -> Option<&dyn Storage> {
        None
    }

    /// The builder of this message.
    fn as_child(&mut self) -> &mut dyn Builder {
        unchecked_call()
    }

    /// Whether this is a value of the field with this rank. Only a oneof's may not be.
    #[inline]
    fn is_of(&self, _rank: usize) -> bool {
        true
    }

    /// See `Slot::extend`.
    #[inline]
    fn extend(_elements: &mut Vec<Self>, _list: ListRef<'_>) -> bool {
        false
    }

    /// A list of these, borrowed.
    #[inline]
    fn list<'a>(list: &'a Vec<Self>, field: &'a FieldDescriptor) -> ListRef<'a> {
        ListRef { field, items: Items::Object(list) }
    }
}

/// A number's bits, or a string's text.
pub trait Scalar {
    /// The value as a type that is not a oneof's enum.
    fn into_element<T: Element>(self, field: &FieldDescriptor) -> T;
}

impl Scalar for u64 {
    #[inline]
    fn into_element<T: Element>(self, field: &FieldDescriptor) -> T {
        T::with_bits(field, self)
    }
}

impl Scalar for &str {
    #[inline]
    fn into_element<T: Element>(self, field: &FieldDescriptor) -> T {
        T::with_text(field, self)
    }
}

impl<T: Element> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn element<'a>(&'a self, field: &'a FieldDescriptor, index: usize) -> ValueRef<'a> {
        self[index].view(field)
    }

    fn generated(&self, index: usize) -> Option<&dyn Storage> {
        self[index].as_storage()
    }
}

fn number<T: Number>(input: &Input<'_>) -> T {
    T::from_bits(input.singular().bits().unwrap_or_else(|| unchecked_call()))
}

macro_rules! numbers {
    ($($type:ty: $variant:ident $(, $items:ident)?;)*) => {$(
        impl Element for $type {
            #[inline]
            fn view<'a>(&'a self, _: &'a FieldDescriptor) -> ValueRef<'a> {
                ValueRef::$variant(*self)
            }

            fn take(_: &FieldDescriptor, input: Input<'_>) -> Result<Self> {
                Ok(number(&input))
            }

            #[inline]
            fn with_bits(_: &FieldDescriptor, bits: u64) -> Self {
                Number::from_bits(bits)
            }

            $(
                fn extend(elements: &mut Vec<Self>, list: ListRef<'_>) -> bool {
                    list.as_slice_of().map(|it| elements.extend_from_slice(it)).is_some()
                }

                #[inline]
                fn list<'a>(list: &'a Vec<Self>, field: &'a FieldDescriptor) -> ListRef<'a> {
                    ListRef { field, items: Items::$items(bytemuck::cast_slice(list)) }
                }
            )?
        }
    )*};
}

numbers! {
    bool: Bool;
    i32: I32, Narrow;
    u32: U32, Narrow;
    f32: F32, Narrow;
    i64: I64, Wide;
    u64: U64, Wide;
    f64: F64, Wide;
}

impl<E: ProtocolMessageEnum> Element for EnumOrUnknown<E> {
    #[inline]
    fn view<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        ValueRef::enum_value(field, self.value())
    }

    #[inline]
    fn list<'a>(list: &'a Vec<Self>, field: &'a FieldDescriptor) -> ListRef<'a> {
        ListRef { field, items: Items::Narrow(enum_numbers(list)) }
    }

    fn extend(elements: &mut Vec<Self>, list: ListRef<'_>) -> bool {
        let numbers = list.as_slice_of().map(|it| it.iter().copied().map(Self::from_i32));
        numbers.map(|it| Extend::extend(elements, it)).is_some()
    }

    fn take(_: &FieldDescriptor, input: Input<'_>) -> Result<Self> {
        Ok(number(&input))
    }

    #[inline]
    fn with_bits(_: &FieldDescriptor, bits: u64) -> Self {
        Number::from_bits(bits)
    }
}

#[inline]
pub(super) fn enum_numbers<E>(list: &[EnumOrUnknown<E>]) -> &[u32] {
    const {
        assert!(
            size_of::<EnumOrUnknown<E>>() == 4
                && align_of::<EnumOrUnknown<E>>() == align_of::<u32>()
        )
    };
    // SAFETY: in the pinned rust-protobuf, `EnumOrUnknown` is a transparent wrapper of an `i32`.
    // As a slice the list is walked seven times as fast as by a virtual call for each element.
    unsafe { std::slice::from_raw_parts(list.as_ptr().cast(), list.len()) }
}

impl Element for String {
    #[inline]
    fn view<'a>(&'a self, _: &'a FieldDescriptor) -> ValueRef<'a> {
        ValueRef::String(self)
    }

    #[inline]
    fn take(_: &FieldDescriptor, input: Input<'_>) -> Result<Self> {
        match input {
            Input::String(text) => Ok(text),
            Input::Ref(ValueRef::String(text)) => Ok(text.to_owned()),
            _ => unchecked_call(),
        }
    }

    #[inline]
    fn with_text(_: &FieldDescriptor, text: &str) -> Self {
        text.to_owned()
    }

    #[inline]
    fn list<'a>(list: &'a Vec<Self>, field: &'a FieldDescriptor) -> ListRef<'a> {
        ListRef { field, items: Items::Strings(list) }
    }
}

impl Element for Vec<u8> {
    #[inline]
    fn view<'a>(&'a self, _: &'a FieldDescriptor) -> ValueRef<'a> {
        ValueRef::Bytes(self)
    }

    #[inline]
    fn take(_: &FieldDescriptor, input: Input<'_>) -> Result<Self> {
        match input {
            Input::Bytes(bytes) => Ok(bytes),
            Input::Ref(ValueRef::Bytes(bytes)) => Ok(bytes.to_vec()),
            _ => unchecked_call(),
        }
    }

    #[inline]
    fn list<'a>(list: &'a Vec<Self>, field: &'a FieldDescriptor) -> ListRef<'a> {
        ListRef { field, items: Items::Bytes(list) }
    }
}

impl Element for Bytes {
    #[inline]
    fn view<'a>(&'a self, _: &'a FieldDescriptor) -> ValueRef<'a> {
        ValueRef::Bytes(self)
    }

    fn take(field: &FieldDescriptor, input: Input<'_>) -> Result<Self> {
        Vec::take(field, input).map(Self::from)
    }
}

impl<M: GeneratedMessage> Element for M {
    #[inline]
    fn view<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        ValueRef::Message(MessageRef::object(field.message_type(), self))
    }

    /// Moves an owned `M`, and copies any other message.
    fn take(_: &FieldDescriptor, mut input: Input<'_>) -> Result<Self> {
        if let Input::Message(message) = &mut input
            && let Some(same) = (&mut **message as &mut dyn Any).downcast_mut()
        {
            return Ok(std::mem::take(same));
        }
        M::from_message(input.singular().as_message().unwrap_or_else(|| unchecked_call()))
    }

    fn empty(_: &FieldDescriptor) -> Self {
        Self::default()
    }

    #[inline]
    fn as_storage(&self) -> Option<&dyn Storage> {
        Some(self)
    }

    fn as_child(&mut self) -> &mut dyn Builder {
        builder_of(self)
    }
}

/// [`Element::take`] for a oneof's member of the type `T`, which `variant` may hold in a box.
pub fn take_member<T: Element, V: From<T>, O>(
    field: &FieldDescriptor,
    input: Input<'_>,
    variant: fn(V) -> O,
) -> Result<O> {
    T::take(field, input).map(|value| variant(value.into()))
}
