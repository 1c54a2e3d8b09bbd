//! Stores values that have been checked, by the rules that hold for every storage: a zero without
//! presence is no value, an extension lives in the extras, and so do a string's raw bytes.
//!
//! The parsers call these directly, because what they read has the field's type by construction.

use super::{check, raw_strings};
use crate::Result;
use crate::descriptor::{FieldDescriptor, FieldType, JavaType};
use crate::message::storage::{INTERNAL, Place, Slot};
use crate::message::value::{Builder, Input, ListRef, MessageRef, ValueRef};

#[inline]
fn slot<'b, B: Builder + ?Sized>(
    builder: &'b mut B,
    field: &FieldDescriptor,
) -> Result<&'b mut dyn Slot> {
    if field.is_extension() {
        extension_slot(builder.as_builder(), field)
    } else {
        Ok(builder.slot(INTERNAL, field))
    }
}

fn extension_slot<'b>(
    builder: &'b mut dyn Builder,
    field: &FieldDescriptor,
) -> Result<&'b mut dyn Slot> {
    match builder.extras_mut(INTERNAL) {
        Some(extras) => Ok(extras.extension_slot(field)),
        None => Err(check::unsupported(field, "this storage cannot hold extensions")),
    }
}

/// Sets a singular number that is no extension.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn set_declared_bits<B: Builder + ?Sized>(
    builder: &mut B,
    field: &FieldDescriptor,
    bits: u64,
) -> Result<()> {
    if bits == 0 && field.drops_zero() {
        return remove(builder.as_builder(), field, Place::Whole);
    }
    builder.store_bits(INTERNAL, field, bits)
}

/// Sets a singular number.
#[inline]
pub(crate) fn set_bits(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    bits: u64,
) -> Result<()> {
    match field.is_extension() {
        true => set(builder, field, Place::Whole, Input::Ref(ValueRef::from_bits(field, bits))),
        false => set_declared_bits(builder, field, bits),
    }
}

/// Whether `text` can be stored as it is: it is not the zero value, and replaces no raw bytes.
#[inline]
pub(crate) fn is_plain_text<B: Builder + ?Sized>(
    builder: &B,
    field: &FieldDescriptor,
    text: &str,
) -> bool {
    field.singular_class() == Some(JavaType::String)
        && !text.is_empty()
        && builder.as_message_ref().extras().is_none()
}

/// Sets a field, an element or a map's value.
#[inline]
pub(crate) fn set(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    place: Place<'_>,
    value: Input<'_>,
) -> Result<()> {
    if is_zero(&value) && field.drops_zero() {
        remove(builder, field, place)
    } else if field.get_type() == FieldType::String && !field.needs_utf8_check() {
        set_unchecked_string(builder, field, place, value)
    } else {
        slot(builder, field)?.set(field, place, value)
    }
}

#[inline]
fn is_zero(value: &Input<'_>) -> bool {
    match value {
        Input::Message(_) => false,
        _ => value.peek().is_some_and(|value| {
            matches!(value, ValueRef::String("") | ValueRef::Bytes([])) || value.bits() == Some(0)
        }),
    }
}

/// Sets strings that may be any bytes: the field gets their lossy text, the extras the bytes.
fn set_unchecked_string(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    place: Place<'_>,
    mut value: Input<'_>,
) -> Result<()> {
    let mut raw = Vec::new();
    for (index, value) in value.elements_mut().iter_mut().enumerate() {
        if let Input::RawString(bytes) = value {
            let bytes = std::mem::take(bytes);
            *value = Input::String(raw_strings::lossy_text(&bytes));
            raw.push((index, bytes));
        }
    }
    if !raw.is_empty() && builder.extras_mut(INTERNAL).is_none() {
        let problem = "this storage cannot hold a string that is not UTF-8";
        return Err(check::unsupported(field, problem));
    }
    raw_strings::forget(builder, field, place);
    slot(builder, field)?.set(field, place, value)?;
    for (index, bytes) in raw {
        let index = match place {
            Place::At(index) => index,
            Place::End => len(builder, field) - 1,
            _ => index,
        };
        raw_strings::keep(builder, field, index, bytes);
    }
    Ok(())
}

/// Adds all of `list`, which is borrowed from `source`, in one step, or gives `false`.
#[inline]
pub(crate) fn extend(builder: &mut dyn Builder, source: MessageRef<'_>, list: ListRef<'_>) -> bool {
    !list.field.is_extension()
        && !source.has_raw_strings()
        && builder.slot(INTERNAL, list.field).extend(list)
}

/// Unsets a field, or removes an element or a map's entry.
pub(crate) fn remove(
    builder: &mut dyn Builder,
    field: &FieldDescriptor,
    place: Place<'_>,
) -> Result<()> {
    // Asking for the slot of an unset oneof member would drop the member that is set.
    if builder.as_message_ref().get(field).is_none() {
        return Ok(());
    }
    raw_strings::forget(builder, field, place);
    slot(builder, field)?.remove(field, place)
}

/// The builder of the message at `place`, which is made if there is none.
#[inline]
pub(crate) fn child<'b>(
    builder: &'b mut dyn Builder,
    field: &FieldDescriptor,
    place: Place<'_>,
) -> Result<&'b mut dyn Builder> {
    slot(builder, field)?.child(field, place)
}

/// The number of elements in a repeated field.
pub(crate) fn len(builder: &dyn Builder, field: &FieldDescriptor) -> usize {
    builder.as_message_ref().get(field).and_then(ValueRef::as_list).map_or(0, ListRef::len)
}
