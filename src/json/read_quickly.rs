//! The quick routes: a small function for each kind of field, which reads its usual spelling.
//!
//! One function for all kinds would spend most of its time choosing, and moving values to and from
//! the stack.

use super::escape::SPECIAL;
use super::member::Member;
use super::read::Reader;
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::readable::{Plain, Seen, part};
use crate::well_known::shape::Shape;
use crate::wire::WireType;
use crate::wire::scalar::wire_type_of;

/// Reads the value of a member of this type, and gives the input after it. `None` means either that
/// nothing has changed and the value is left to the lexer, or that the reader has a `failure`.
pub(super) type Route =
    for<'a> fn(&mut Reader<'a, '_>, &Member, &Descriptor, &'a [u8]) -> Option<&'a [u8]>;

pub(super) const NO_ROUTE: Route = |_, _, _, _| None;

/// A field's route, with the wire type that it writes.
pub(super) fn route_of(field: &FieldDescriptor) -> (WireType, Route) {
    macro_rules! numbers {
        ($($type:ident)*) => {
            match field.get_type() {
                $(FieldType::$type => (
                    number::<{ FieldType::$type.index() }>,
                    numbers::<{ FieldType::$type.index() }>,
                ),)*
                _ => (NO_ROUTE, NO_ROUTE),
            }
        };
    }
    let is_ordinary = |child| Shape::of(child).is_none() && !field.is_map_field();
    let (one, list): (Route, Route) = match field.get_type() {
        FieldType::String => (string, strings),
        FieldType::Message if is_ordinary(field.message_type()) => (message, messages),
        _ => numbers! {
            Int32 Int64 Uint32 Uint64 Sint32 Sint64 Fixed32 Fixed64 Sfixed32 Sfixed64 Float Double Bool
        },
    };
    match field.is_repeated() {
        true => (WireType::LengthDelimited, list),
        false => (wire_type_of(field.get_type()), one),
    }
}

/// Room for a tag, a length and a window's worth of text.
const ROOM: usize = 64;

fn number<'a, const TYPE: usize>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    _: &Descriptor,
    rest: &'a [u8],
) -> Option<&'a [u8]> {
    let plain = const { Plain::new(FieldType::at(TYPE)).unwrap() };
    let (word, len) = plain.read(reader.tail.window(rest), true)?;
    let (rest, mut pen) = (rest.get(len..)?, reader.out.bytes.ready_pen(ROOM)?);
    member.tag.write(&mut pen);
    plain.write(&mut pen, word);
    Some(rest)
}

fn numbers<'a, const TYPE: usize>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    _: &Descriptor,
    rest: &'a [u8],
) -> Option<&'a [u8]> {
    let plain = const { Plain::new(FieldType::at(TYPE)).unwrap() };
    reader.out.plain_list(&plain, member.tag, &reader.tail, rest, true)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn string<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    _: &Descriptor,
    rest: &'a [u8],
) -> Option<&'a [u8]> {
    let text = Some(reader.tail.window(rest)).filter(|text| text[0] == b'"')?;
    let inside = part::<48>(text, 1);
    if let Some(len) = SPECIAL.first_among(inside)
        && inside[len] == b'"'
        && let Some(rest) = rest.get(len + 2..)
        && let Some(mut pen) = reader.out.bytes.ready_pen(ROOM)
    {
        member.tag.write(&mut pen);
        pen.byte(len as u8);
        pen.padded(inside, len);
        return Some(rest);
    }
    any_string(reader, member, rest)
}

/// Reads a string that is long or has escapes.
#[inline(never)]
fn any_string<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    rest: &'a [u8],
) -> Option<&'a [u8]> {
    let (before, open) = (reader.out.bytes.len(), reader.out.open_tagged(member.tag));
    reader.lexer.rest = rest;
    if reader.lexer.append_string("a string", &mut reader.out.bytes).is_err() {
        reader.out.bytes.truncate(before);
        return None;
    }
    reader.out.close_delimited(open);
    Some(reader.lexer.rest)
}

fn strings<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Option<&'a [u8]> {
    list(reader, member, owner, rest, string)
}

fn message<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Option<&'a [u8]> {
    rest.strip_prefix(b"{")?;
    let (child, open) = (member.field(owner).message_type(), reader.out.open_tagged(member.tag));
    let rest = reader.nested(
        rest,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |reader| reader.object(child, Seen::default(), rest),
    );
    let rest = rest.map_err(|error| reader.failure = Some(error)).ok()?;
    reader.out.close_delimited(open);
    Some(rest)
}

fn messages<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Option<&'a [u8]> {
    list(reader, member, owner, rest, message)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn list<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
    element: Route,
) -> Option<&'a [u8]> {
    rest.strip_prefix(b"[")?;
    let rest = reader.elements(
        || member.field(owner),
        rest,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |reader, rest| element(reader, member, owner, rest),
    );
    rest.map_err(|error| reader.failure = Some(error)).ok()
}
