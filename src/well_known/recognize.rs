//! Recognises the well-known types in any pool.

use crate::descriptor::{Descriptor, EnumDescriptor, FieldDescriptor, FieldType, cached};
use crate::reflect::{MessageRef, ValueRef};
use crate::{Error, Result};

/// A well-known type that has a form of its own in JSON.
///
/// ```
/// use protomirror::well_known::{Empty, Int32Value, WellKnown};
///
/// assert_eq!(WellKnown::of(Int32Value::get_descriptor()), Some(WellKnown::Wrapper));
/// assert_eq!(WellKnown::of(Empty::get_descriptor()), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WellKnown {
    /// `google.protobuf.Any`
    Any,
    /// `google.protobuf.Timestamp`
    Timestamp,
    /// `google.protobuf.Duration`
    Duration,
    /// `google.protobuf.FieldMask`
    FieldMask,
    /// `google.protobuf.Value`
    Value,
    /// `google.protobuf.Struct`
    Struct,
    /// `google.protobuf.ListValue`
    ListValue,
    /// One of the nine wrappers, such as `google.protobuf.Int32Value`. Its one field has the value.
    Wrapper,
}

impl WellKnown {
    /// Which well-known type a descriptor of any pool is. Its name and its fields must both be
    /// those of the real type, so a caller can rely on the fields. The answer is cached.
    #[inline]
    pub fn of(message_type: &Descriptor) -> Option<Self> {
        *message_type.cache().get_or_init(|| Self::recognise(message_type))
    }

    fn recognise(message_type: &Descriptor) -> Option<Self> {
        use FieldType as T;
        let (shape, types, repeated): (_, &[_], _) = match short_name(message_type)? {
            "Any" => (Self::Any, &[T::String, T::Bytes], false),
            "Timestamp" => (Self::Timestamp, &[T::Int64, T::Int32], false),
            "Duration" => (Self::Duration, &[T::Int64, T::Int32], false),
            "FieldMask" => (Self::FieldMask, &[T::String], true),
            "Value" => (
                Self::Value,
                &[T::Enum, T::Double, T::String, T::Bool, T::Message, T::Message],
                false,
            ),
            "Struct" => (Self::Struct, &[T::Message], true),
            "ListValue" => (Self::ListValue, &[T::Message], true),
            "DoubleValue" => (Self::Wrapper, &[T::Double], false),
            "FloatValue" => (Self::Wrapper, &[T::Float], false),
            "Int64Value" => (Self::Wrapper, &[T::Int64], false),
            "UInt64Value" => (Self::Wrapper, &[T::Uint64], false),
            "Int32Value" => (Self::Wrapper, &[T::Int32], false),
            "UInt32Value" => (Self::Wrapper, &[T::Uint32], false),
            "BoolValue" => (Self::Wrapper, &[T::Bool], false),
            "StringValue" => (Self::Wrapper, &[T::String], false),
            "BytesValue" => (Self::Wrapper, &[T::Bytes], false),
            _ => return None,
        };
        let fields = message_type.fields_by_rank();
        let found = fields.iter().map(|it| (it.get_number(), it.get_type(), it.is_repeated()));
        let expected = (1..).zip(types).map(|(number, &field_type)| (number, field_type, repeated));
        let in_one_oneof = |field: &FieldDescriptor| {
            field.get_real_containing_oneof().map(|oneof| oneof.get_index())
                == (shape == Self::Value).then_some(0)
        };
        let fits = found.eq(expected)
            && fields.iter().all(in_one_oneof)
            && !message_type.is_extendable()
            && refers_to_its_family(message_type);
        fits.then_some(shape)
    }
}

fn short_name(message_type: &Descriptor) -> Option<&str> {
    message_type.get_full_name().strip_prefix("google.protobuf.")
}

/// Whether the fields of a `Struct`, `ListValue` or `Value` name the types that they should.
fn refers_to_its_family(message_type: &Descriptor) -> bool {
    let holds =
        |field: &FieldDescriptor, name| field.get_message_type().and_then(short_name) == Some(name);
    match (message_type.get_name(), message_type.fields_by_rank()) {
        ("Struct", [fields]) => {
            fields.is_map_field()
                && fields.entry_fields().0.get_type() == FieldType::String
                && holds(fields.entry_fields().1, "Value")
        }
        ("ListValue", [values]) => holds(values, "Value"),
        ("Value", [null, .., object, list]) => {
            null.get_enum_type().is_some_and(is_null_value)
                && holds(object, "Struct")
                && holds(list, "ListValue")
        }
        _ => true,
    }
}

/// Whether this is the enum that stands for JSON's `null`.
#[inline]
pub(crate) fn is_null_value(enum_type: &EnumDescriptor) -> bool {
    enum_type.get_full_name() == "google.protobuf.NullValue"
        && matches!(enum_type.get_values(), [only] if only.get_number() == 0)
}

/// The value of field `number`, which the well-known type of `message` is known to have.
pub(crate) fn part(message: MessageRef<'_>, number: usize) -> ValueRef<'_> {
    message.read(&message.descriptor.fields_by_rank()[number - 1])
}

/// Fails unless `message` is the well-known type `expected`.
pub(crate) fn require(message: MessageRef<'_>, expected: WellKnown) -> Result<MessageRef<'_>> {
    if WellKnown::of(message.descriptor) == Some(expected) {
        return Ok(message);
    }
    let found = message.descriptor.get_full_name();
    Err(Error::illegal_argument(format!(
        "expected the well-known type {expected:?}, found a {found}"
    )))
}

/// The fields of a `Timestamp` or a `Duration`, whichever is `expected`.
pub(crate) fn seconds_and_nanos(
    message: MessageRef<'_>,
    expected: WellKnown,
) -> Result<(i64, i32)> {
    let message = require(message, expected)?;
    Ok((part(message, 1).try_into()?, part(message, 2).try_into()?))
}

/// The type URL and the value of a message of [`WellKnown::Any`].
pub(crate) fn any_parts(any: MessageRef<'_>) -> (&str, &[u8]) {
    if let Some(generated) = any.downcast_ref::<super::Any>() {
        return (&generated.type_url, &generated.value);
    }
    (part(any, 1).as_str().unwrap_or_default(), part(any, 2).as_bytes().unwrap_or_default())
}

cached!(WellKnown: Option<WellKnown>);
