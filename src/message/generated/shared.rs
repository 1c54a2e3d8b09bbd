//! A generated field that clones share until one of them changes it.

use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use protobuf::MessageField;

use super::element::Scalar;
use super::map::Map;
use super::struct_field::StructField;
use crate::descriptor::FieldDescriptor;
use crate::message::storage::{Initialized, Place, Slot};
use crate::message::value::{Builder, Input, ListRef, MessageOrBuilder, MessageRef, ValueRef};
use crate::{Result, stack};

/// The type of a field that the generator's `shared` option has chosen: a counted, copy-on-write
/// pointer to the type that the field would otherwise have.
///
/// It dereferences to that type, and converts from it. A clone copies nothing, and the first edit
/// after one copies this field alone. An absent or empty value is not allocated.
pub struct Shared<T>(ManuallyDrop<Option<Arc<Node<T>>>>);

#[derive(Clone, Default)]
struct Node<T> {
    value: T,
    initialized: Initialized,
    /// Set for a value that is never shared, such as strings whose raw bytes are found by address.
    is_pinned: bool,
}

/// A field's type that has an empty value.
pub trait Emptiable: Clone + Default + 'static {
    /// That value.
    const EMPTY: &'static Self;

    /// Whether this is that value.
    fn is_empty_value(&self) -> bool;
}

macro_rules! emptiable {
    ($([$($generics:tt)*] $type:ty = $empty:expr, |$value:ident| $is_empty:expr;)*) => {$(
        impl<$($generics)*> Emptiable for $type {
            const EMPTY: &'static Self = &$empty;

            #[inline]
            fn is_empty_value(&self) -> bool {
                let $value = self;
                $is_empty
            }
        }
    )*};
}

emptiable! {
    [] String = String::new(), |text| text.is_empty();
    [T: Clone + 'static] Vec<T> = Vec::new(), |list| list.is_empty();
    [T: Clone + 'static] Option<T> = None, |value| value.is_none();
    [M: Clone + 'static] MessageField<M> = MessageField(None), |child| child.is_none();
    [K: Clone + 'static, V: Clone + 'static] Map<K, V> = Map::new(), |map| map.iter().len() == 0;
}

impl<T> Shared<T> {
    /// The absent or empty value.
    pub const fn new() -> Self {
        Self(ManuallyDrop::new(None))
    }

    /// Whether the two are one value in memory. Two absent ones are.
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        this.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl<T: Emptiable> Shared<T> {
    /// The value: moved if nothing else shares it, else copied.
    pub fn into_inner(mut this: Self) -> T {
        this.0.take().map_or_else(T::default, |node| Arc::unwrap_or_clone(node).value)
    }

    #[inline]
    fn node_mut(&mut self) -> &mut Node<T> {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

/// Where the result of a check of the field's required fields is remembered.
#[inline]
pub fn initialized_in<T>(field: &Shared<T>) -> Option<&Initialized> {
    Some(&field.0.as_ref()?.initialized)
}

/// As in [`Map`], dropping by hand hides the value from rustc's drop check.
impl<T> Drop for Shared<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(node) = self.0.take() {
            stack::descend(|| drop(node));
        }
    }
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for Shared<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self(ManuallyDrop::new(self.0.as_ref().map(|node| match node.is_pinned {
            true => Arc::new(Node::clone(node)),
            false => Arc::clone(node),
        })))
    }
}

impl<T: Emptiable> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        let is_set = !value.is_empty_value();
        let node =
            || Arc::new(Node { value, initialized: Initialized::default(), is_pinned: false });
        Self(ManuallyDrop::new(is_set.then(node)))
    }
}

impl<T: Emptiable> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().map_or(T::EMPTY, |node| &node.value)
    }
}

impl<T: Emptiable> DerefMut for Shared<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        let node = self.node_mut();
        node.initialized.forget();
        &mut node.value
    }
}

impl<T: Emptiable + fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: Emptiable + PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Emptiable + Eq> Eq for Shared<T> {}

impl<'a, T: Clone + 'static> IntoIterator for &'a Shared<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, K: Clone + 'static, V: Clone + 'static> IntoIterator for &'a Shared<Map<K, V>> {
    type Item = (&'a K, &'a V);
    type IntoIter = super::map::Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<M: super::GeneratedMessage> MessageOrBuilder for Shared<MessageField<M>> {
    fn as_message_ref(&self) -> MessageRef<'_> {
        MessageField::as_message_ref(self)
    }
}

impl<T: Emptiable + StructField> StructField for Shared<T> {
    #[inline]
    fn is_set(&self, rank: usize) -> bool {
        T::is_set(self, rank)
    }

    #[inline]
    fn view_value<'a>(&'a self, field: &'a FieldDescriptor) -> ValueRef<'a> {
        T::view_value(self, field)
    }

    fn set_scalar(&mut self, field: &FieldDescriptor, value: impl Scalar) {
        let mut fresh = T::default();
        fresh.set_scalar(field, value);
        *self = fresh.into();
    }
}

/// An edit of the whole field starts afresh, so that what it replaces is not copied first.
impl<T: Emptiable + Slot> Slot for Shared<T> {
    fn set(&mut self, field: &FieldDescriptor, place: Place<'_>, value: Input<'_>) -> Result<()> {
        let Place::Whole = place else { return T::set(self, field, place, value) };
        let mut fresh = T::default();
        fresh.set(field, place, value).map(|()| *self = fresh.into())
    }

    fn remove(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<()> {
        let Place::Whole = place else { return T::remove(self, field, place) };
        *self = Self::new();
        Ok(())
    }

    fn child(&mut self, field: &FieldDescriptor, place: Place<'_>) -> Result<&mut dyn Builder> {
        T::child(self, field, place)
    }

    fn extend(&mut self, list: ListRef<'_>) -> bool {
        T::extend(self, list)
    }

    fn pin(&mut self) {
        self.node_mut().is_pinned = true;
    }
}
