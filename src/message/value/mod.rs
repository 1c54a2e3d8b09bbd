//! The value of a field, borrowed and owned.

mod boxed_builder;
mod fields;
mod input;
pub(crate) mod key_order;
mod list;
mod map;
mod message_ref;
mod number;
mod owned;
mod traits;
mod unknown_field;
mod unknown_set;

use crate::Error;
use crate::descriptor::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FieldType,
};

pub use fields::Fields;
pub use input::Input;
pub(crate) use list::{Items, Numbers};
pub use list::{ListIter, ListRef};
pub use map::{MapIter, MapRef};
pub use message_ref::MessageRef;
pub(crate) use message_ref::{Source, has_generated_child};
pub(crate) use number::NumberKind;
pub use owned::Value;
pub(crate) use traits::format_as_message;
pub use traits::{Builder, Message, MessageOrBuilder, Owned, UntypedBuilder, UntypedMessage};
pub use unknown_field::{Field, FieldBuilder};
pub use unknown_set::{UnknownFieldSet, UnknownFieldSetBuilder};

/// A value borrowed from a message: what Java's `getField` returns as an `Object`.
///
/// Equality is that of messages: NaN equals NaN, and `-0.0` differs from `0.0`.
#[derive(Clone, Copy, Debug)]
// `NumberKind::value` relies on this layout, and on the order of the numbers.
#[repr(u64)]
pub enum ValueRef<'a> {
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
    /// A `string`. Where a proto2 string is not UTF-8, this shows U+FFFD.
    String(&'a str),
    /// A `bytes` value.
    Bytes(&'a [u8]),
    /// An enum's type and number. In an open enum the number may have no name.
    Enum(&'a EnumDescriptor, i32),
    /// A message or a group.
    Message(MessageRef<'a>),
    /// A repeated field. A map is a list of entry messages.
    List(ListRef<'a>),
}

macro_rules! casts {
    ($($name:ident: $variant:ident($type:ty);)*) => {
        impl<'a> ValueRef<'a> {$(
            #[doc = concat!("The value, if it is a [`ValueRef::", stringify!($variant), "`].")]
            #[inline]
            pub fn $name(self) -> Option<$type> {
                if let Self::$variant(value) = self { Some(value) } else { None }
            }
        )*}

        $(
            /// Fails for a value of another Rust type. Java's `(Integer)` and `(Long)` take unsigned
            /// fields too, as [`ValueRef::to_java_int`] and [`ValueRef::to_java_long`] do.
            impl<'a> TryFrom<ValueRef<'a>> for $type {
                type Error = Error;

                fn try_from(value: ValueRef<'a>) -> Result<Self, Error> {
                    value.$name().ok_or_else(|| wrong_cast(stringify!($variant), value))
                }
            }
        )*
    };
}

casts! {
    as_bool: Bool(bool);
    as_i32: I32(i32);
    as_i64: I64(i64);
    as_u32: U32(u32);
    as_u64: U64(u64);
    as_f32: F32(f32);
    as_f64: F64(f64);
    as_str: String(&'a str);
    as_bytes: Bytes(&'a [u8]);
    as_message: Message(MessageRef<'a>);
    as_list: List(ListRef<'a>);
}

/// Java's `(EnumValueDescriptor) value`.
impl TryFrom<ValueRef<'_>> for EnumValueDescriptor {
    type Error = Error;

    fn try_from(value: ValueRef<'_>) -> Result<Self, Error> {
        value.as_enum().ok_or_else(|| wrong_cast("enum", value))
    }
}

impl<'a> ValueRef<'a> {
    /// Java's `(Integer) value`, for every field whose Java type is `Int`. As in Java, a `uint32` or
    /// a `fixed32` from 2³¹ up is negative, and a setter takes that number back.
    #[doc(alias = "intValue", alias = "Integer")]
    #[inline]
    pub fn to_java_int(self) -> Result<i32, Error> {
        self.as_u32().map_or_else(|| self.try_into(), |number| Ok(number.cast_signed()))
    }

    /// Java's `(Long) value`, for every field whose Java type is `Long`. As in Java, a `uint64` or a
    /// `fixed64` from 2⁶³ up is negative, and a setter takes that number back.
    #[doc(alias = "longValue", alias = "Long")]
    #[inline]
    pub fn to_java_long(self) -> Result<i64, Error> {
        self.as_u64().map_or_else(|| self.try_into(), |number| Ok(number.cast_signed()))
    }

    /// The enum value, named or not, if this is a [`ValueRef::Enum`].
    pub fn as_enum(self) -> Option<EnumValueDescriptor> {
        let Self::Enum(enum_type, number) = self else { return None };
        Some(enum_type.find_value_by_number_creating_if_unknown(number))
    }

    /// What an unset field reads as. A message is of its generated type if `generated` allows.
    pub(crate) fn unset(field: &'a FieldDescriptor, generated: bool) -> Self {
        match field.get_type() {
            _ if field.is_repeated() => Self::List(ListRef::empty(field)),
            FieldType::String => Self::String(field.default_str()),
            FieldType::Bytes => Self::Bytes(field.default_bytes()),
            FieldType::Message | FieldType::Group => {
                Self::Message(MessageRef::empty(field.message_type(), generated))
            }
            _ => Self::from_bits(field, field.default_bits()),
        }
    }
}

/// Wraps the result of a call that is not inlined, in a `match` whose other arms are. Without it
/// the compiler puts every arm's value in memory, and reading one back stalls.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn in_registers<T: Copy>(result: T) -> T {
    *std::hint::black_box(&result)
}

impl Descriptor {
    /// The empty message of this type: the generated one, if the descriptor is a generated type's.
    pub fn get_default_instance(&self) -> MessageRef<'_> {
        MessageRef::empty(self, true)
    }
}

impl FieldDescriptor {
    /// What the field reads as while it is unset: its declared default, else zero, the first enum
    /// value, an empty message or an empty list.
    #[doc(alias = "getDefaultValue")]
    pub fn get_default_value(&self) -> ValueRef<'_> {
        ValueRef::unset(self, true)
    }
}

#[cold]
fn wrong_cast(variant: &str, found: ValueRef<'_>) -> Error {
    let (expected, found) = (variant.to_lowercase(), value_name(Some(found)));
    let advice = match (&*expected, &*found) {
        ("i32", "u32") => "; Java's cast is `to_java_int`",
        ("i64", "u64") => "; Java's cast is `to_java_long`",
        _ => "",
    };
    Error::illegal_argument(format!("expected {expected}, found {found}{advice}"))
}

/// The kind of a value, for an error. `None` stands for a list.
pub(crate) fn value_name(value: Option<ValueRef<'_>>) -> String {
    let name = match value {
        Some(ValueRef::Bool(_)) => "bool",
        Some(ValueRef::I32(_)) => "i32",
        Some(ValueRef::I64(_)) => "i64",
        Some(ValueRef::U32(_)) => "u32",
        Some(ValueRef::U64(_)) => "u64",
        Some(ValueRef::F32(_)) => "f32",
        Some(ValueRef::F64(_)) => "f64",
        Some(ValueRef::String(_)) => "string",
        Some(ValueRef::Bytes(_)) => "bytes",
        Some(ValueRef::Enum(enum_type, _)) => return format!("enum {}", enum_type.get_full_name()),
        Some(ValueRef::Message(message)) => {
            return format!("message {}", message.get_descriptor_for_type().get_full_name());
        }
        Some(ValueRef::List(_)) | None => "a list",
    };
    name.to_owned()
}
