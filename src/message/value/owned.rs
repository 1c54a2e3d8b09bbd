//! The value of a field, owned.

use std::hash::{Hash, Hasher};

use bytes::Bytes;

use super::{Message, ValueRef};
use crate::descriptor::{EnumDescriptor, EnumValueDescriptor};

/// A value that outlives the message it came from. The variants are those of [`ValueRef`].
#[derive(Clone, Debug)]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An `int32`, `sint32` or `sfixed32`.
    I32(i32),
    /// An `int64`, `sint64` or `sfixed64`.
    I64(i64),
    /// A `uint32` or `fixed32`.
    U32(u32),
    /// A `uint64` or `fixed64`.
    U64(u64),
    /// A `float`.
    F32(f32),
    /// A `double`.
    F64(f64),
    /// A `string`.
    String(String),
    /// A `bytes` value.
    Bytes(Bytes),
    /// An enum's type and number.
    Enum(EnumDescriptor, i32),
    /// A message or a group.
    Message(Box<dyn Message>),
    /// A repeated field's elements, or a map's entry messages.
    List(Vec<Value>),
}

impl Value {
    /// The value borrowed, or `None` for a list, which is no field's until it is set.
    pub fn as_singular(&self) -> Option<ValueRef<'_>> {
        Some(match self {
            Self::Bool(value) => ValueRef::Bool(*value),
            Self::I32(value) => ValueRef::I32(*value),
            Self::I64(value) => ValueRef::I64(*value),
            Self::U32(value) => ValueRef::U32(*value),
            Self::U64(value) => ValueRef::U64(*value),
            Self::F32(value) => ValueRef::F32(*value),
            Self::F64(value) => ValueRef::F64(*value),
            Self::String(text) => ValueRef::String(text),
            Self::Bytes(bytes) => ValueRef::Bytes(bytes),
            Self::Enum(enum_type, number) => ValueRef::Enum(enum_type, *number),
            Self::Message(message) => ValueRef::Message(message.as_message_ref()),
            Self::List(_) => return None,
        })
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(ours), Self::List(theirs)) => ours == theirs,
            _ => self.as_singular() == other.as_singular(),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::List(list) => list.hash(state),
            _ => self.as_singular().hash(state),
        }
    }
}

macro_rules! conversions {
    ($($type:ty: |$value:ident| $converted:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Self {
                $converted
            }
        }
    )*};
}

conversions! {
    bool: |flag| Self::Bool(flag);
    i32: |number| Self::I32(number);
    i64: |number| Self::I64(number);
    u32: |number| Self::U32(number);
    u64: |number| Self::U64(number);
    f32: |number| Self::F32(number);
    f64: |number| Self::F64(number);
    String: |text| Self::String(text);
    &str: |text| Self::String(text.to_owned());
    Bytes: |bytes| Self::Bytes(bytes);
    Vec<u8>: |bytes| Self::Bytes(bytes.into());
    &[u8]: |bytes| Self::Bytes(Bytes::copy_from_slice(bytes));
    EnumValueDescriptor: |value| Self::from(&value);
    &EnumValueDescriptor: |value| Self::Enum(value.get_type().clone(), value.get_number());
}

impl<M: Message> From<M> for Value {
    fn from(message: M) -> Self {
        // A box that is boxed again would hide its message from `downcast`.
        match (Box::new(message) as Box<dyn std::any::Any>).downcast::<Box<dyn Message>>() {
            Ok(boxed) => Self::Message(*boxed),
            Err(other) => Self::Message(other.downcast::<M>().expect("it was an `M`")),
        }
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(elements: Vec<T>) -> Self {
        elements.into_iter().collect()
    }
}

/// A list.
impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self::List(elements.into_iter().map(Into::into).collect())
    }
}
