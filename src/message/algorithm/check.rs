//! The checks on a call's descriptors and indexes. They all run before anything is changed.

use crate::descriptor::{Descriptor, FieldDescriptor, JavaType, OneofDescriptor};
use crate::message::value::{Input, MessageRef, ValueRef};
use crate::wire::scalar::Number;
use crate::wire::utf8;
use crate::{Error, ErrorKind, Result};

/// Checks that `field` is a field or an extension of `message_type`.
#[inline]
pub(crate) fn field(message_type: &Descriptor, field: &FieldDescriptor) -> Result<()> {
    if field.get_containing_type() == message_type { Ok(()) } else { foreign(message_type, field) }
}

#[cold]
fn foreign(message_type: &Descriptor, field: &FieldDescriptor) -> Result<()> {
    let owner = field.get_containing_type();
    if field.is_custom_option_of(message_type) || owner.is_same_or_duplicate(message_type) {
        return Ok(());
    }
    let problem = format!("expected a field of {}", mismatch(message_type, owner, "one of "));
    Err(illegal(field, problem))
}

pub(crate) fn oneof(message_type: &Descriptor, oneof: &OneofDescriptor) -> Result<()> {
    let owner = oneof.get_containing_type();
    if owner == message_type {
        return Ok(());
    }
    let problem = format!("expected a oneof of {}", mismatch(message_type, owner, "one of "));
    Err(Error::illegal_argument(problem).for_field(oneof.get_full_name()))
}

pub(crate) fn message(expected: &Descriptor, message: MessageRef<'_>) -> Result<()> {
    let found = message.get_descriptor_for_type();
    if found == expected {
        return Ok(());
    }
    Err(Error::illegal_argument(format!("expected a {}", mismatch(expected, found, "a "))))
}

pub(crate) fn same_name(expected: &Descriptor, message: MessageRef<'_>) -> Result<()> {
    let (ours, theirs) = (message.descriptor.get_full_name(), expected.get_full_name());
    if ours == theirs {
        return Ok(());
    }
    Err(Error::illegal_argument(format!("cannot convert a {ours} to a {theirs}")))
}

fn mismatch(expected: &Descriptor, found: &Descriptor, article: &str) -> String {
    let (expected, found) = (expected.get_full_name(), found.get_full_name());
    if expected != found {
        return format!("{expected}, found {article}{found}");
    }
    format!(
        "{expected}, found {article}{found} from a different pool; descriptors match by identity, \
         so convert the message with `from_message`"
    )
}

#[cold]
pub(crate) fn illegal(field: &FieldDescriptor, problem: impl Into<String>) -> Error {
    Error::illegal_argument(problem).for_field(field.get_full_name())
}

#[cold]
pub(crate) fn unsupported(field: &FieldDescriptor, problem: impl Into<String>) -> Error {
    Error::unsupported(problem).for_field(field.get_full_name())
}

/// The error for a call on a field of the other shape. Java's class differs for an extension.
#[cold]
pub(crate) fn wrong_shape(field: &FieldDescriptor) -> Error {
    let problem = match field.is_repeated() {
        true => "expected a singular field, found a repeated one",
        false => "expected a repeated field, found a singular one",
    };
    if field.is_extension() { illegal(field, problem) } else { unsupported(field, problem) }
}

pub(crate) fn message_field(field: &FieldDescriptor) -> Result<&Descriptor> {
    let problem = || format!("expected a message field, found one of {}", type_name(field));
    field.get_message_type().ok_or_else(|| unsupported(field, problem()))
}

pub(crate) fn map_field(field: &FieldDescriptor) -> Result<()> {
    if field.is_map_field() { Ok(()) } else { Err(unsupported(field, "expected a map field")) }
}

#[inline]
pub(crate) fn index(field: &FieldDescriptor, index: usize, len: usize) -> Result<()> {
    if index < len { Ok(()) } else { Err(out_of_bounds(field, index, len)) }
}

#[cold]
pub(crate) fn out_of_bounds(field: &FieldDescriptor, index: usize, len: usize) -> Error {
    let problem = format!("index {index} is out of bounds for length {len}");
    Error::new(ErrorKind::IndexOutOfBounds, problem).for_field(field.get_full_name())
}

/// The bits of `value`, if it is a number that Java would hold in this class.
#[inline]
pub(crate) fn exact_number(expected: Option<JavaType>, value: ValueRef<'_>) -> Option<u64> {
    let (class, bits) = match value {
        ValueRef::Bool(flag) => (JavaType::Boolean, flag.bits()),
        ValueRef::I32(number) => (JavaType::Int, number.bits()),
        ValueRef::U32(number) => (JavaType::Int, number.bits()),
        ValueRef::I64(number) => (JavaType::Long, number.bits()),
        ValueRef::U64(number) => (JavaType::Long, number),
        ValueRef::F32(number) => (JavaType::Float, number.bits()),
        ValueRef::F64(number) => (JavaType::Double, number.bits()),
        _ => return None,
    };
    (Some(class) == expected).then_some(bits)
}

/// Checks the bytes of a string.
pub(crate) fn string_bytes(field: &FieldDescriptor, bytes: &[u8]) -> Result<Input<'static>> {
    match utf8::to_str(bytes) {
        Some(text) => Ok(Input::String(text.to_owned())),
        None if field.needs_utf8_check() => Err(illegal(field, "expected valid UTF-8")),
        None => Ok(Input::RawString(bytes.to_vec())),
    }
}

/// The type of one of the field's values, as a schema spells it.
pub(crate) fn type_name(field: &FieldDescriptor) -> String {
    match (field.get_message_type(), field.get_enum_type()) {
        (Some(message_type), _) => format!("message {}", message_type.get_full_name()),
        (_, Some(enum_type)) => format!("enum {}", enum_type.get_full_name()),
        _ => field.get_type().keyword().to_owned(),
    }
}
