//! The parser's fast paths: a small function for each kind of field, for its usual spelling.
//!
//! One function for all kinds would spend most of its time choosing, and moving values to and from
//! the stack. Those for maps and ordinary messages are with the code that reads an object.

use super::member::{FastPath, Member};
use super::reader::Reader;
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::fast_path::Stop::Declined;
use crate::fast_path::{Attempt, require};
use crate::json::escape::SPECIAL;
use crate::json::lexer::{Next, after_member, after_opening};
use crate::textual::{EnumNames, NumberFormat, Window, part, skip_blanks};

/// Evaluates `$make` for a number or `bool` type, with the constant `$index` bound to the type's
/// index. For any other type it is `None`.
macro_rules! by_number_type {
    ($field_type:expr, $index:ident => $make:expr) => {
        by_number_type!($field_type, $index => $make; Int32 Int64 Uint32 Uint64 Sint32 Sint64
            Fixed32 Fixed64 Sfixed32 Sfixed64 Float Double Bool)
    };
    ($field_type:expr, $index:ident => $make:expr; $($type:ident)*) => {
        match $field_type {
            $(FieldType::$type => {
                const $index: usize = FieldType::$type.index();
                Some($make)
            })*
            _ => None,
        }
    };
}
pub(super) use by_number_type;

/// The fast paths for one value of a type and for a list. A message type must have a special form.
pub(super) fn of(field_type: FieldType) -> [FastPath; 2] {
    match field_type {
        FieldType::String => [string, strings],
        FieldType::Enum => [enum_value, enum_values],
        FieldType::Message => [special, specials],
        other => by_number_type!(other, TYPE => [number::<TYPE>, numbers::<TYPE>])
            .unwrap_or([|_, _, _, _| Err(Declined); 2]),
    }
}

/// The most bytes that a tag, a length and a short string take.
const MEMBER_LEN: usize = 64;

/// The longest string that is checked in one window: three blocks of 16 bytes, plus the quotes.
const SHORT_STRING: usize = 48;

#[inline]
pub(super) const fn number_format<const TYPE: usize>() -> NumberFormat {
    const { NumberFormat::new(FieldType::at(TYPE)).unwrap() }
}

fn number<'a, const TYPE: usize>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    _: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    let (word, len) =
        number_format::<TYPE>().read(reader.tail.window(rest), true).ok_or(Declined)?;
    let rest = rest.get(len..).ok_or(Declined)?;
    let mut appender = reader.out.bytes.try_appender(MEMBER_LEN).ok_or(Declined)?;
    member.tag.write(&mut appender);
    number_format::<TYPE>().write(&mut appender, word);
    Ok(rest)
}

fn numbers<'a, const TYPE: usize>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    _: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    reader
        .out
        .fast_numbers(&number_format::<TYPE>(), member.tag, &reader.tail, rest, true)
        .ok_or(Declined)
}

/// The length of the string that starts `text`, or `None` if it is long or has escapes.
#[inline]
fn short_string_len(text: &Window) -> Option<usize> {
    let len = SPECIAL.first_among(part::<SHORT_STRING>(text, 1))?;
    (text[0] == b'"' && text[1 + len] == b'"').then_some(len)
}

/// Takes the short string without escapes that starts `rest`, and returns it with the input after
/// it.
#[inline]
pub(super) fn short_string<'a>(
    reader: &Reader<'a, '_>,
    rest: &'a [u8],
) -> Option<(&'a str, &'a [u8])> {
    let (start, len) =
        (reader.text.len() - rest.len() + 1, short_string_len(reader.tail.window(rest))?);
    Some((reader.text.get(start..start + len)?, rest.get(len + 2..)?))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn string<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    _: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    let text = reader.tail.window(rest);
    if let Some(len) = short_string_len(text)
        && let Some(rest) = rest.get(len + 2..)
        && let Some(mut appender) = reader.out.bytes.try_appender(MEMBER_LEN)
    {
        member.tag.write(&mut appender);
        appender.byte(len as u8);
        appender.padded(part::<SHORT_STRING>(text, 1), len);
        return Ok(rest);
    }
    any_string(reader, member, rest)
}

#[inline(never)]
fn any_string<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    require(rest.starts_with(b"\""))?;
    reader.lexer.rest = rest;
    let (start, open) = (reader.out.bytes.len(), reader.out.open_tagged(member.tag));
    let read = reader.lexer.append_string("a string", &mut reader.out.bytes);
    unless_failed(reader, start, read)?;
    reader.out.close_delimited(open);
    Ok(reader.lexer.rest)
}

fn strings<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    list(reader, member, owner, rest, string)
}

/// Takes the enum value's name that starts `rest`, and returns its number with the input after it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn named_number<'a>(
    reader: &Reader<'a, '_>,
    field: &FieldDescriptor,
    rest: &'a [u8],
) -> Option<(i32, &'a [u8])> {
    let (enum_type, text) = (field.get_enum_type()?, reader.tail.window(rest));
    let len = short_string_len(text)?;
    Some((EnumNames::of(enum_type).number(part(text, 1), len)?, rest.get(len + 2..)?))
}

fn enum_value<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    let (number, rest) = named_number(reader, member.field(owner), rest).ok_or(Declined)?;
    let mut appender = reader.out.bytes.try_appender(MEMBER_LEN).ok_or(Declined)?;
    member.tag.write(&mut appender);
    appender.loose_varint(number as u64);
    Ok(rest)
}

/// The fast path for a list of enum values, all given by name. It writes them as a packed run.
fn enum_values<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    let (field, mut next) = (member.field(owner), after_opening(rest, *b"[]").ok_or(Declined)?);
    let (start, open) = (reader.out.bytes.len(), reader.out.open_tagged(member.tag));
    loop {
        let element = match next {
            Next::Member(place) => named_number(reader, field, skip_blanks(place)),
            Next::End(rest) => {
                reader.out.close_delimited(open);
                return Ok(rest);
            }
        };
        let Some((number, later)) = element.and_then(|it| Some((it.0, after_member(it.1, b']')?)))
        else {
            reader.out.bytes.truncate(start);
            return Err(Declined);
        };
        reader.out.bytes.appender(MEMBER_LEN).loose_varint(number as u64);
        next = later;
    }
}

/// The fast path for a well-known type that has a special form.
fn special<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    // The meaning of `null` depends on the field, so the general code reads it.
    require(!matches!(rest, [0..=b' ' | b'n', ..]))?;
    reader.lexer.rest = rest;
    let (start, open) = (reader.out.bytes.len(), reader.out.open_tagged(member.tag));
    let read = reader.nested(rest, |reader| reader.child(member.field(owner).message_type()));
    unless_failed(reader, start, read)?;
    reader.out.close_delimited(open);
    Ok(reader.lexer.rest)
}

fn specials<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    list(reader, member, owner, rest, special)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn list<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
    element: FastPath,
) -> Attempt<&'a [u8]> {
    require(rest.starts_with(b"["))?;
    let start = reader.out.bytes.len();
    let rest = reader.elements(
        || member.field(owner),
        rest,
        |reader, rest| element(reader, member, owner, rest),
    );
    unless_failed(reader, start, rest)
}

/// Passes `result` on. If it is an error, the output from `start` on is dropped.
#[inline]
pub(super) fn unless_failed<T>(
    reader: &mut Reader<'_, '_>,
    start: usize,
    result: Result<T>,
) -> Attempt<T> {
    Ok(result.inspect_err(|_| reader.out.bytes.truncate(start))?)
}
