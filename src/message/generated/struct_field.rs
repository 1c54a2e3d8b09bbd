//! The Rust types of a generated message's fields, as storage.

use protobuf::{EnumOrUnknown, MessageField};

use super::ProtocolMessageEnum;
use super::element::{Element, Scalar};
use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::{Batch, Place, Slot, unchecked_call};
use crate::message::value::{Builder, Input, ListRef, ValueRef};
use crate::wire::scalar::Number;

/// A struct field, for the fast paths. [`Slot`] has the other edits.
pub trait StructField {
    /// Whether the field with this rank is set. A oneof's members share one struct field.
    fn is_set(&self, rank: usize) -> bool;

    /// Its value, if it is set.
    fn view_value<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a>;

    /// Stores a singular number or string.
    #[inline]
    fn set_scalar(&mut self, _: &FieldDescriptor, _: impl Scalar) {
        unchecked_call()
    }
}

/// A field without presence is the bare value.
macro_rules! implicit {
    ($([$($generics:tt)*] $type:ty: |$value:ident| $is_set:expr;)*) => {$(
        impl<$($generics)*> StructField for $type {
            #[inline]
            fn is_set(&self, _: usize) -> bool {
                let $value = self;
                $is_set
            }

            #[inline]
            fn view_value<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
                self.view(field)
            }

            #[inline]
            fn set_scalar(&mut self, field: &FieldDescriptor, value: impl Scalar) {
                *self = Element::with_scalar(field, value);
            }
        }

        impl<$($generics)*> Slot for $type {
            fn set(&mut self, field: &FieldDescriptor, _: Place<'_>, value: Input<'_>) -> Result<()> {
                Element::take(field, value).map(|value| *self = value)
            }

            fn remove(&mut self, _: &FieldDescriptor, _: Place<'_>) -> Result<()> {
                *self = Self::default();
                Ok(())
            }

            fn child(&mut self, _: &FieldDescriptor, _: Place<'_>) -> Result<&mut dyn Builder> {
                unchecked_call()
            }
        }
    )*};
}

implicit! {
    [] bool: |flag| *flag;
    [] i32: |number| *number != 0;
    [] u32: |number| *number != 0;
    [] i64: |number| *number != 0;
    [] u64: |number| *number != 0;
    [] f32: |number| number.bits() != 0;
    [] f64: |number| number.bits() != 0;
    [E: ProtocolMessageEnum] EnumOrUnknown<E>: |number| number.value() != 0;
    [] String: |text| !text.is_empty();
    [] Vec<u8>: |bytes| !bytes.is_empty();
    [] bytes::Bytes: |bytes| !bytes.is_empty();
}

impl<T: Element> StructField for Option<T> {
    #[inline]
    fn is_set(&self, rank: usize) -> bool {
        self.as_ref().is_some_and(|value| value.is_of(rank))
    }

    #[inline]
    fn view_value<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        self.as_ref().unwrap_or_else(|| unchecked_call()).view(field)
    }

    #[inline]
    fn set_scalar(&mut self, field: &FieldDescriptor, value: impl Scalar) {
        *self = Some(T::with_scalar(field, value));
    }
}

impl<T: Element> Slot for Option<T> {
    fn set(&mut self, field: &FieldDescriptor, _: Place<'_>, value: Input<'_>) -> Result<()> {
        T::take(field, value).map(|value| *self = Some(value))
    }

    fn remove(&mut self, _: &FieldDescriptor, _: Place<'_>) -> Result<()> {
        *self = None;
        Ok(())
    }

    fn child(&mut self, field: &FieldDescriptor, _: Place<'_>) -> Result<&mut dyn Builder> {
        self.take_if(|other| !other.is_of(field.rank()));
        Ok(self.get_or_insert_with(|| T::empty(field)).as_child())
    }
}

impl<M: Element> StructField for MessageField<M> {
    #[inline]
    fn is_set(&self, _: usize) -> bool {
        self.is_some()
    }

    #[inline]
    fn view_value<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        self.as_ref().unwrap_or_else(|| unchecked_call()).view(field)
    }
}

impl<M: Element> Slot for MessageField<M> {
    fn set(&mut self, field: &FieldDescriptor, _: Place<'_>, value: Input<'_>) -> Result<()> {
        M::take(field, value).map(|message| *self = Self::some(message))
    }

    fn remove(&mut self, _: &FieldDescriptor, _: Place<'_>) -> Result<()> {
        self.clear();
        Ok(())
    }

    fn child(&mut self, field: &FieldDescriptor, _: Place<'_>) -> Result<&mut dyn Builder> {
        Ok(self.0.get_or_insert_with(|| Box::new(M::empty(field))).as_child())
    }
}

impl<T: Element> StructField for Vec<T> {
    #[inline]
    fn is_set(&self, _: usize) -> bool {
        !self.is_empty()
    }

    #[inline]
    fn view_value<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        ValueRef::List(T::list(self, field))
    }
}

impl<T: Element> Slot for Vec<T> {
    fn set(&mut self, field: &FieldDescriptor, place: Place<'_>, value: Input<'_>) -> Result<()> {
        match (place, value) {
            (Place::At(index), value) => self[index] = T::take(field, value)?,
            (_, Input::List(elements)) => {
                let mut list = Self::with_capacity(elements.len());
                for element in elements {
                    list.push(T::take(field, element)?);
                }
                *self = list;
            }
            (_, value) => self.push(T::take(field, value)?),
        }
        Ok(())
    }

    fn remove(&mut self, _: &FieldDescriptor, place: Place<'_>) -> Result<()> {
        match place {
            Place::At(index) => drop(Vec::remove(self, index)),
            _ => self.clear(),
        }
        Ok(())
    }

    fn child(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<&mut dyn Builder> {
        let index = if let Place::At(index) = place { index } else { self.len() };
        if index == self.len() {
            self.push(T::empty(field));
        }
        Ok(self[index].as_child())
    }

    fn extend(&mut self, list: ListRef<'_>) -> bool {
        self.reserve(list.len());
        T::extend(self, list)
    }
}

/// Panics unless the last of these ascending ranks is in range.
#[inline]
pub fn check_ranks(by_rank: &[FieldDescriptor], ranks: &[usize]) {
    if ranks.last().is_some_and(|&last| last >= by_rank.len()) {
        unchecked_call();
    }
}

/// Adds a field to `batch`, if it is set.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_field<'a>(
    struct_field: &'a impl StructField,
    rank: usize,
    by_rank: &'a [FieldDescriptor],
    batch: &mut Batch<'a>,
) {
    // With the capacity checked first, the value is built in the batch and not copied there.
    if struct_field.is_set(rank) && !batch.is_full() {
        batch.push((&by_rank[rank], struct_field.view_value(&by_rank[rank])));
    }
}

/// A field's value, if it is set.
#[inline]
pub fn value_in<'a>(
    struct_field: &'a impl StructField,
    rank: usize,
    field: &'a FieldDescriptor,
) -> Option<ValueRef<'a>> {
    if struct_field.is_set(rank) { Some(struct_field.view_value(field)) } else { None }
}

/// Whether the field with this rank is set.
#[inline]
pub fn is_set(field: &impl StructField, rank: usize) -> bool {
    field.is_set(rank)
}
