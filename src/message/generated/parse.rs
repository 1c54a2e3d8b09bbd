//! The generated parser's steps: one for each shape of field. Each declines a value that is malformed
//! or needs a rule, and the reference parser then reads that one field.

use std::hash::Hash;

use bytes::Bytes;
use protobuf::MessageField;

use super::accessor_table::{builder_of, with_stack_for};
use super::capacity::{grow_within_limit, insert_and_reserve, reserve_for_run};
use super::codec::Decode;
use super::map::Map;
use super::{GeneratedBuilder, GeneratedMessage};
use crate::fast_path::Stop::{Declined, Failed};
use crate::fast_path::{Attempt, require};
use crate::message::value::MessageRef;
use crate::message::{Decoder, ParseOptions};
use crate::wire::{WireType, get_tag_field_number, read};
use crate::{Error, Result};

/// `shared` is `bytes` again, if fields may point into it.
#[inline]
pub(super) fn parse<M: GeneratedMessage>(
    bytes: &[u8],
    shared: Option<&Bytes>,
    options: ParseOptions<'_>,
) -> Result<M> {
    let mut message = M::default();
    parse_into(&mut message, bytes, shared, options)?;
    Ok(message)
}

/// [`parse`] for a message that has no children yet, but may have other values.
#[inline]
pub(crate) fn parse_into<M: GeneratedMessage>(
    message: &mut M,
    bytes: &[u8],
    shared: Option<&Bytes>,
    options: ParseOptions<'_>,
) -> Result<()> {
    let mut decoder = Decoder::new(bytes, options)?;
    if let Some(shared) = shared {
        decoder.borrow_from(shared);
    }
    merge(message, bytes, &mut decoder)?;
    if decoder.may_lack_required {
        options.check_required(message.as_message_ref())?;
    }
    Ok(())
}

#[inline]
fn merge<M: GeneratedMessage>(
    message: &mut M,
    body: &[u8],
    decoder: &mut Decoder<'_>,
) -> Result<()> {
    match with_stack_for::<M, _>(|| regular_fields(message, body, decoder))? {
        [] => {}
        rest => decoder.merge_as(builder_of(message), M::get_descriptor(), rest)?,
    }
    if message.lacks_required() {
        decoder.may_lack_required = true;
    }
    Ok(())
}

/// Merges leading fields, and gives the input from the first irregular one on.
#[inline(never)]
pub(super) fn regular_fields<'i, M: GeneratedMessage>(
    message: &mut M,
    mut input: &'i [u8],
    decoder: &mut Decoder<'_>,
) -> Result<&'i [u8]> {
    while !input.is_empty() {
        let start = input;
        let Some(tag) = read::tag(&mut input) else { return Ok(start) };
        match message.parse_field(tag, &mut input, decoder) {
            Ok(()) => {}
            Err(Declined) => return Ok(start),
            Err(Failed(error)) => return Err(locate(error, message.as_message_ref(), tag)),
        }
    }
    Ok(input)
}

/// Adds to a nested message's error the field that it was read for.
#[cold]
fn locate(error: Error, parent: MessageRef<'_>, tag: u32) -> Error {
    let Some(field) = parent.descriptor.find_field_by_number(get_tag_field_number(tag)) else {
        return error;
    };
    // An element is in its list by now, while an entry is put in only once it is whole.
    let index = parent.read(field).as_list().map(|list| match field.is_map_field() {
        true => list.len(),
        false => list.len().saturating_sub(1),
    });
    error.within_field(field, index)
}

/// Reads a field without presence.
#[inline]
pub fn parse_implicit<C: Decode<T>, T>(codec: C, input: &mut &[u8], field: &mut T) -> Attempt {
    *field = codec.read(input).ok_or(Declined)?;
    Ok(())
}

/// Reads a field with presence.
#[inline]
pub fn parse_optional<C: Decode<T>, T>(
    codec: C,
    input: &mut &[u8],
    field: &mut Option<T>,
) -> Attempt {
    *field = Some(codec.read(input).ok_or(Declined)?);
    Ok(())
}

/// Reads a oneof's member that is not a message.
#[inline]
pub fn parse_member<C: Decode<T>, T, O>(
    codec: C,
    input: &mut &[u8],
    oneof: &mut Option<O>,
    variant: impl FnOnce(T) -> O,
) -> Attempt {
    *oneof = Some(variant(codec.read(input).ok_or(Declined)?));
    Ok(())
}

/// Appends a number, a string or bytes that came with `tag`.
#[inline]
pub fn parse_repeated<C: Decode<T>, T>(
    codec: C,
    input: &mut &[u8],
    tag: u32,
    list: &mut Vec<T>,
) -> Attempt {
    let value = codec.read(input).ok_or(Declined)?;
    reserve_for_run(list, tag, input);
    list.push(value);
    Ok(())
}

/// Appends a packed run of numbers.
#[inline]
pub fn parse_packed<C: Decode<T>, T>(_: C, input: &mut &[u8], list: &mut Vec<T>) -> Attempt {
    read::delimited(input).and_then(|run| C::read_packed(run, list)).ok_or(Declined)
}

/// Merges in a singular message.
#[inline]
pub fn parse_child<M: GeneratedMessage>(
    input: &mut &[u8],
    decoder: &mut Decoder<'_>,
    field: &mut MessageField<M>,
) -> Attempt {
    let (body, is_set) = (nested_body(input, decoder)?, field.is_some());
    Ok(merge_nested::<M>(field.0.get_or_insert_default(), is_set, body, decoder)?)
}

/// Merges in a oneof's message, which `child` makes the member that is set.
#[inline]
pub fn parse_child_member<M: GeneratedMessage, B: GeneratedBuilder>(
    input: &mut &[u8],
    decoder: &mut Decoder<'_>,
    is_set: bool,
    parent: &mut M,
    child: impl FnOnce(&mut M::Builder) -> &mut B,
) -> Attempt {
    let body = nested_body(input, decoder)?;
    Ok(merge_nested(child(builder_of(parent)).message_mut(), is_set, body, decoder)?)
}

/// Appends a message that came with `tag`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn parse_element<M: GeneratedMessage>(
    input: &mut &[u8],
    decoder: &mut Decoder<'_>,
    tag: u32,
    list: &mut Vec<M>,
) -> Attempt {
    let body = nested_body(input, decoder)?;
    if list.len() == list.capacity() {
        grow_within_limit(list, (tag, body, input), decoder)?;
    }
    Ok(merge_nested(push_default(list), true, body, decoder)?)
}

/// The bytes of a message or an entry, if the recursion limit allows one.
#[inline]
fn nested_body<'i>(input: &mut &'i [u8], decoder: &Decoder<'_>) -> Attempt<&'i [u8]> {
    require(decoder.levels_left() > 0)?;
    read::delimited(input).ok_or(Declined)
}

/// Not inlined, so that there is one copy for each type, however many fields have it.
#[inline(never)]
fn merge_nested<M: GeneratedMessage>(
    message: &mut M,
    is_charged: bool,
    body: &[u8],
    decoder: &mut Decoder<'_>,
) -> Result<()> {
    decoder.nested(body, |decoder| {
        decoder.charge(if is_charged { 0 } else { size_of::<M>() }, body)?;
        merge(message, body, decoder)
    })
}

/// Appends an empty message, and gives it.
#[inline]
pub fn push_default<M: Default>(list: &mut Vec<M>) -> &mut M {
    let index = list.len();
    list.resize_with(index + 1, M::default);
    &mut list[index]
}

/// Reads a map's entry that came with `tag`: a key and then a value, either of which may be missing.
#[inline]
pub fn parse_entry<
    C: Decode<K>,
    D: Decode<V>,
    K: Default + Hash + Eq + 'static,
    V: Default + 'static,
>(
    (codec, value_codec): (C, D),
    input: &mut &[u8],
    decoder: &Decoder<'_>,
    tag: u32,
    map: &mut Map<K, V>,
) -> Attempt {
    let mut entry = nested_body(input, decoder)?;
    let key = entry_part(&mut entry, C::WIRE_TYPE.tag(1), |it| codec.read(it))?;
    let value = entry_part(&mut entry, D::WIRE_TYPE.tag(2), |it| value_codec.read(it))?;
    require(entry.is_empty())?;
    insert_and_reserve(map, (key, value), tag, input);
    Ok(())
}

/// [`parse_entry`] for a value that is a message. The whole entry is checked first, so that no
/// message is parsed and then declined.
#[inline]
pub fn parse_message_entry<C: Decode<K>, K: Default + Hash + Eq + 'static, M: GeneratedMessage>(
    codec: C,
    input: &mut &[u8],
    decoder: &mut Decoder<'_>,
    tag: u32,
    map: &mut Map<K, M>,
) -> Attempt {
    let (start, mut entry) = (*input, nested_body(input, decoder)?);
    let key = entry_part(&mut entry, C::WIRE_TYPE.tag(1), |it| codec.read(it))?;
    let value_tag = WireType::LengthDelimited.tag(2);
    let body = entry_part(&mut entry, value_tag, |it| read::delimited(it).map(Some))?;
    require(entry.is_empty())?;
    // Twice, for the map's spare capacity.
    decoder.charge(2 * size_of::<M>(), start)?;
    let mut message = M::default();
    decoder.may_lack_required |= M::HAS_REQUIRED && body.is_none();
    if let Some(body) = body {
        let parse = |it: &mut Decoder<'_>| it.nested(body, |it| merge(&mut message, body, it));
        decoder.nested(body, parse).map_err(|error| error.within("value"))?;
    }
    insert_and_reserve(map, (key, message), tag, input);
    Ok(())
}

#[inline]
fn entry_part<'i, T: Default>(
    entry: &mut &'i [u8],
    tag: u32,
    read: impl FnOnce(&mut &'i [u8]) -> Option<T>,
) -> Attempt<T> {
    match entry.split_first() {
        Some((&first, rest)) if u32::from(first) == tag => {
            *entry = rest;
            read(entry).ok_or(Declined)
        }
        _ => Ok(T::default()),
    }
}
