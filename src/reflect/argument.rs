//! Checks the values that a caller passes, and gives them their field's own type.

use crate::descriptor::{Descriptor, FieldDescriptor, FieldType, GenericDescriptor};
use crate::error::REDACTED;
use crate::message::ParseOptions;
use crate::message::algorithm::check::{self, exact_number, illegal, string_bytes, type_name};
use crate::message::storage::unchecked_call;
use crate::message::value::{Input, Message, MessageRef, ValueRef, value_name};
use crate::wire::scalar::Number;
use crate::{Error, ErrorKind, Result};

/// Java's widening conversions, which its generated builders apply to declared fields only.
fn widened_number(field: &FieldDescriptor, value: ValueRef<'_>) -> Option<u64> {
    use {FieldType as T, ValueRef as V};
    let (integer, is_narrow) = match value {
        _ if field.is_extension() => return None,
        V::F32(number) if field.get_type() == T::Double => return Some(f64::from(number).bits()),
        V::I32(number) => (i128::from(number), true),
        V::U32(number) => (number.into(), true),
        V::I64(number) => (number.into(), false),
        V::U64(number) => (number.into(), false),
        _ => return None,
    };
    match field.get_type() {
        T::Int64 | T::Sint64 | T::Sfixed64 | T::Uint64 | T::Fixed64 if is_narrow => {
            Some(integer as u64)
        }
        T::Float => Some((integer as f32).bits()),
        T::Double => Some((integer as f64).bits()),
        _ => None,
    }
}

/// Checks one value or element, and gives it the field's own type.
pub(crate) fn element<'a>(field: &'a FieldDescriptor, input: Input<'a>) -> Result<Input<'a>> {
    let Some(value) = input.peek() else { return Err(wrong_type(field, None)) };
    match (field.get_type(), value) {
        (FieldType::String, ValueRef::String(_)) | (FieldType::Bytes, ValueRef::Bytes(_)) => {}
        // Java's reflection has a bytes form only for singular declared strings.
        (FieldType::String, ValueRef::Bytes(bytes))
            if !field.is_extension() && !field.is_repeated() =>
        {
            return string_bytes(field, bytes);
        }
        (FieldType::Message | FieldType::Group, ValueRef::Message(found)) => {
            let copy = message_or_copy(field.message_type(), found);
            if let Some(copy) = copy.map_err(|error| error.for_field(field.get_full_name()))? {
                return Ok(Input::Message(copy));
            }
        }
        (_, ValueRef::Enum(found, number))
            if field
                .get_enum_type()
                .is_some_and(|it| it == found || are_copies(it.into(), found.into())) =>
        {
            if !field.holds_enum_number(number) {
                let number =
                    if field.is_sensitive() { REDACTED.into() } else { number.to_string() };
                let problem =
                    format!("{number} is not in the closed enum {}", found.get_full_name());
                // Java indexes the enum's values with the unknown one's index, which is -1.
                return Err(illegal(field, problem).with_kind(ErrorKind::IndexOutOfBounds));
            }
            return Ok(Input::Ref(ValueRef::enum_value(field, number)));
        }
        _ => {
            let bits = exact_number(Some(field.get_java_type()), value)
                .or_else(|| widened_number(field, value));
            let bits = bits.ok_or_else(|| wrong_type(field, Some(value)))?;
            return Ok(Input::Ref(ValueRef::from_bits(field, bits)));
        }
    }
    Ok(input)
}

/// Checks a map's key, which is always a plain value.
pub(crate) fn key<'a>(field: &'a FieldDescriptor, key: Input<'a>) -> Result<Input<'a>> {
    element(field.entry_fields().0, key)
}

/// Checks an entry message and takes it apart.
pub(crate) fn entry<'a>(
    field: &'a FieldDescriptor,
    input: Input<'a>,
) -> Result<(Input<'a>, Input<'a>)> {
    let (key, value) = field.entry_fields();
    Ok(match element(field, input)? {
        Input::Ref(ValueRef::Message(entry)) => {
            (Input::Ref(entry.read(key)), Input::Ref(entry.read(value)))
        }
        owned => {
            let ValueRef::Message(entry) = owned.singular() else { unchecked_call() };
            (entry.read(key).to_value().into(), entry.read(value).to_value().into())
        }
    })
}

/// Checks a value for the whole field.
pub(crate) fn whole<'a>(field: &'a FieldDescriptor, input: Input<'a>) -> Result<Input<'a>> {
    if !field.is_repeated() {
        return element(field, input);
    }
    let elements = match input {
        Input::List(elements) => elements,
        Input::Ref(ValueRef::List(list)) => list.iter().map(Input::Ref).collect(),
        _ => {
            let (expected, found) = (type_name(field), value_name(input.peek()));
            return Err(illegal(field, format!("expected a list of {expected}, found {found}")));
        }
    };
    let elements = elements.into_iter();
    match field.is_map_field() {
        true => elements.map(|one| entry(field, one)).collect::<Result<_>>().map(Input::Entries),
        false => elements.map(|one| element(field, one)).collect::<Result<_>>().map(Input::List),
    }
}

#[cold]
fn wrong_type(field: &FieldDescriptor, found: Option<ValueRef<'_>>) -> Error {
    let (expected, found) = (type_name(field), value_name(found));
    let pool = if expected == found { " from a different pool" } else { "" };
    illegal(field, format!("expected {expected}, found {found}{pool}"))
}

/// Like [`check::message`], but takes another pool's copy of one of protobuf's own types, and gives the
/// message as an `expected` then. A set made with `--include_imports` has such copies.
#[inline]
pub(crate) fn message_or_copy(
    expected: &Descriptor,
    found: MessageRef<'_>,
) -> Result<Option<Box<dyn Message>>> {
    if found.descriptor == expected {
        return Ok(None);
    }
    if !are_copies(expected.into(), found.descriptor.into()) {
        return check::message(expected, found).map(|()| None);
    }
    Ok(Some(Box::new(found.convert_to(expected, ParseOptions::for_conversion())?)))
}

#[cold]
fn are_copies(one: GenericDescriptor<'_>, other: GenericDescriptor<'_>) -> bool {
    let is_builtin =
        |it: GenericDescriptor<'_>| it.get_file().get_name().starts_with("google/protobuf/");
    one.get_full_name() == other.get_full_name() && is_builtin(one) && is_builtin(other)
}
