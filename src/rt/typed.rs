//! The parts of the typed accessors that are the same for every field.

use std::fmt::Debug;
use std::ops::Deref;

use protobuf::{Enum, EnumOrUnknown};

use crate::message::algorithm::{check, store};
use crate::message::generated::whole_value::WholeValue;
use crate::message::storage::{Place, unchecked_call};
use crate::reflect::{
    BuilderExt, GeneratedBuilder, GeneratedMessage, MessageOrBuilder, OrBuilder, Unrecognized,
};
use crate::{Error, Result};

/// An open enum's value.
#[inline]
pub fn open<E: Enum>(number: EnumOrUnknown<E>) -> Result<E, Unrecognized> {
    number.enum_value().map_err(Unrecognized)
}

/// The bytes of `text`, a string that need not be UTF-8 in the field with this rank.
pub fn string_bytes<'a, M: GeneratedMessage>(
    message: &'a M,
    rank: usize,
    text: &'a str,
) -> &'a [u8] {
    let field = &M::get_descriptor().fields_by_rank()[rank];
    message.as_message_ref().raw_string(field, text).unwrap_or(text.as_bytes())
}

/// `BuilderExt::merge_from`, which knows the Rust type.
#[inline]
pub fn merge_from<B: GeneratedBuilder>(
    builder: &mut B,
    other: impl MessageOrBuilder,
) -> Result<&mut B> {
    match other.as_message_ref().downcast_ref() {
        Some(same) => builder.message_mut().merge_in(same, 0),
        None => _ = BuilderExt::merge_from(builder, other)?,
    }
    Ok(builder)
}

/// Sets a singular string from bytes, or appends to a repeated one.
pub fn put_string_bytes<B: GeneratedBuilder>(
    builder: &mut B,
    rank: usize,
    bytes: impl AsRef<[u8]>,
) -> Result<&mut B> {
    let field = &B::Message::get_descriptor().fields_by_rank()[rank];
    let place = if field.is_repeated() { Place::End } else { Place::Whole };
    store::set(builder, field, place, check::string_bytes(field, bytes.as_ref())?)?;
    Ok(builder)
}

/// Calls a setter with the message that `value` builds.
#[inline]
pub fn set_built<'b, B, M: GeneratedMessage>(
    builder: &'b mut B,
    value: &impl Deref<Target = M>,
    set: fn(&mut B, M) -> &mut B,
) -> Result<&'b mut B> {
    Ok(set(builder, initialized(&**value)?.clone()))
}

/// [`set_built`] for a setter that takes an index.
#[inline]
pub fn set_built_at<'b, B, M: GeneratedMessage>(
    builder: &'b mut B,
    index: usize,
    value: &impl Deref<Target = M>,
    set: fn(&mut B, usize, M) -> &mut B,
) -> Result<&'b mut B> {
    Ok(set(builder, index, initialized(&**value)?.clone()))
}

/// Merges a message into a builder of the same Rust type, which can hold all that it does.
pub fn merge_same<B: GeneratedBuilder>(target: &mut B, source: impl OrBuilder<B::Message>) {
    target.merge_from(source.typed()).unwrap_or_else(|_| unchecked_call());
}

/// The message, if it has its required fields.
#[inline]
pub fn initialized<M: MessageOrBuilder>(message: M) -> Result<M> {
    message.as_message_ref().check_initialized()?;
    Ok(message)
}

/// The error of `get_…_or_throw`.
#[cold]
pub fn missing_key(field: &str, key: &dyn Debug) -> Error {
    Error::illegal_argument(format!("there is no entry with the key {key:?}")).for_field(field)
}
