//! Reads the object of an ordinary message, by a table of its type's fields.
//!
//! Each function takes the rest of the input and returns the part that it has not read, which keeps
//! that slice in registers. Only a value that its fast path declines goes through the lexer.

use std::slice::Iter;

use super::fast::{self, list, unless_failed};
use super::member::{FastPath, Member, Store};
use super::reader::Reader;
use crate::descriptor::field_type::wire_type_of;
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType, cached};
use crate::fast_path::Stop::{self, Declined};
use crate::fast_path::{Attempt, require};
use crate::json::lexer::{Next, after_member, after_opening};
use crate::json::names::{self, padded_json_name};
use crate::reflect::Builder;
use crate::textual::{Mark, PaddedName, Seen, Tag, Tail, skip_blanks, unknown_name};
use crate::well_known::recognize::{WellKnown, is_null_value};
use crate::wire::{WireType, rarely};
use crate::{Error, Result};

/// The parser's table for a message type, with an entry for each field.
pub(crate) struct Members {
    pub(super) by_rank: Box<[Member]>,
    /// Whether every field can be put straight into a builder.
    pub(super) is_flat: bool,
}

impl Members {
    #[inline]
    pub(super) fn of(message_type: &Descriptor) -> &Self {
        message_type.cache().get_or_init(|| Self::new(message_type))
    }

    fn new(message_type: &Descriptor) -> Self {
        let by_rank: Box<[_]> = message_type.fields_by_rank().iter().map(Member::new).collect();
        let is_stored = |member: &Member| member.store.is_some() && member.mark.is_in_first_word();
        let is_flat = WellKnown::of(message_type).is_none() && by_rank.iter().all(is_stored);
        Self { by_rank, is_flat }
    }
}

cached!(JsonReader: Members);

impl Member {
    fn new(field: &FieldDescriptor) -> Self {
        let [one, list]: [FastPath; 2] = match field.get_type() {
            FieldType::Message if field.is_map_field() => [map; 2],
            FieldType::Message if WellKnown::of(field.message_type()).is_none() => {
                [message, messages]
            }
            other => fast::of(other),
        };
        let (wire_type, fast_path) = match field.is_repeated() {
            true => (WireType::LengthDelimited, list),
            false => (wire_type_of(field.get_type()), one),
        };
        Self {
            // Inside an `Any`, "@type" is not the field's name. A sensitive field takes the slow
            // path too, where the reader notes it.
            padded_name: padded_json_name(field)
                .filter(|_| field.get_json_name() != "@type" && !field.is_sensitive())
                .unwrap_or(PaddedName::NEVER),
            mark: Mark::of(field),
            rank: field.rank(),
            tag: Tag::new(field.get_number(), wire_type),
            fast_path,
            store: Store::of(field),
        }
    }
}

impl<'a, 'r> Reader<'a, 'r> {
    /// Reads the object of an ordinary message. The fields in `seen` are set already, so giving one
    /// is an error.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn object(
        &mut self,
        owner: &Descriptor,
        seen: Seen,
        rest: &'a [u8],
    ) -> Result<&'a [u8]> {
        self.members(owner, seen, rest, |reader, member, value| {
            (member.fast_path)(reader, member, owner, value)
        })
    }

    /// Like [`object`](Self::object), but stores numbers and short strings straight into an empty
    /// builder.
    #[inline]
    pub(super) fn object_into(
        &mut self,
        owner: &Descriptor,
        builder: &mut impl Builder,
        rest: &'a [u8],
    ) -> Result<&'a [u8]> {
        self.members(owner, Seen::default(), rest, |reader, member, value| match member.store {
            Some(store) => store.apply(reader, builder, member.field(owner), value).ok_or(Declined),
            None => (member.fast_path)(reader, member, owner, value),
        })
    }

    /// Reads an object's members, trying `fast_path` for each that comes in the order of field
    /// numbers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn members(
        &mut self,
        owner: &Descriptor,
        mut seen: Seen,
        rest: &'a [u8],
        mut fast_path: impl FnMut(&mut Self, &Member, &'a [u8]) -> Attempt<&'a [u8]>,
    ) -> Result<&'a [u8]> {
        let mut place = match after_opening(rest, *b"{}") {
            Some(Next::Member(place)) => place,
            Some(Next::End(rest)) => return Ok(rest),
            None => return Err(self.lexer.expected_at(rest, "an object")),
        };
        let mut ahead = Members::of(owner).by_rank.iter();
        loop {
            let rest = if let Some(member) = guess(&mut ahead, &self.tail, &mut place) {
                let (left, value) = (place.len(), skip_space(&place[member.padded_name.len()..]));
                match require(seen.try_mark(member.mark)) {
                    Ok(()) => match fast_path(self, member, value) {
                        Ok(rest) => rest,
                        Err(stop) => {
                            seen.unmark(member.mark);
                            self.guessed_member(member, owner, &mut seen, left, stop)?
                        }
                    },
                    Err(stop) => self.guessed_member(member, owner, &mut seen, left, stop)?,
                }
            } else {
                let (later, rest) = self.named_member(owner, &mut seen, place)?;
                ahead = later.map_or(ahead, <[_]>::iter);
                rest
            };
            place = match after_member(rest, b'}') {
                Some(Next::Member(place)) => place,
                Some(Next::End(rest)) => return Ok(rest),
                None => return Err(self.lexer.expected_more(rest, b'}')),
            };
        }
    }

    /// Finishes a member whose name was guessed right, but whose fast path stopped. Its name is
    /// `left` bytes from the end of the input.
    #[cold]
    #[inline(never)]
    fn guessed_member(
        &mut self,
        member: &Member,
        owner: &Descriptor,
        seen: &mut Seen,
        left: usize,
        stop: Stop,
    ) -> Result<&'a [u8]> {
        let place = &self.lexer.input[self.lexer.input.len() - left..];
        let value = skip_blanks(&place[member.padded_name.len()..]);
        let fast_path = |reader: &mut Self| {
            stop.or_fail()?;
            (member.fast_path)(reader, member, owner, value)
        };
        self.member(member.field(owner), seen, place, value, fast_path)
    }

    /// Reads a member whose name must be looked up. For a declared field, it also returns the
    /// fields after that one, as the next guesses.
    #[cold]
    #[inline(never)]
    fn named_member<'d>(
        &mut self,
        owner: &'d Descriptor,
        seen: &mut Seen,
        place: &'a [u8],
    ) -> Result<(Option<&'d [Member]>, &'a [u8])> {
        self.lexer.resume(place);
        let (place, field, rest) = (self.lexer.rest, self.find_field(owner)?, self.lexer.rest);
        match field {
            None => self.skip_value().map(|()| (None, self.lexer.rest)),
            Some(field) if field.is_extension() => {
                Ok((None, self.member(field, seen, place, rest, |_| Err(Declined))?))
            }
            Some(field) => {
                let (member, later) = Members::of(owner).by_rank[field.rank()..].split_at(1);
                let fast_path =
                    |reader: &mut Self| (member[0].fast_path)(reader, &member[0], owner, rest);
                Ok((Some(later), self.member(field, seen, place, rest, fast_path)?))
            }
        }
    }

    /// Takes a member's name and returns its field, or `None` if the member is to be skipped.
    fn find_field<'d>(&mut self, owner: &'d Descriptor) -> Result<Option<&'d FieldDescriptor>>
    where
        'r: 'd,
    {
        let place = self.lexer.rest;
        // An extension may be sensitive, and a fault in its name leaves no way to tell.
        let is_extension = place.starts_with(b"\"[");
        let name =
            &*self.lexer.key().map_err(|it| if is_extension { it.redacted() } else { it })?;
        if self.type_member == Some(place.len()) {
            return Ok(None);
        }
        let field = self.options.find_field(owner, name);
        if let Some(problem) = field.filter(|it| it.get_json_name() == name).and_then(names::clash)
        {
            return Err(self.lexer.fail(place, problem));
        }
        // An extension that is not known may be sensitive too.
        if field.map_or(name.starts_with('['), FieldDescriptor::is_sensitive) {
            self.first_secret = self.first_secret.max(place.len());
        }
        if field.is_some() || self.options.ignore_unknown {
            return Ok(field);
        }
        let names = owner.get_fields().iter().flat_map(|it| [it.get_json_name(), it.get_name()]);
        let problem = unknown_name(owner.get_full_name(), "field", name.as_bytes(), names);
        let error = self.lexer.fail(place, problem);
        Err(if self.follows_secret(place) { error.redacted() } else { error })
    }

    /// Reads the `value` of the member whose name is at `place`: by `fast_path`, or with the lexer
    /// if that declines.
    #[inline]
    fn member(
        &mut self,
        field: &FieldDescriptor,
        seen: &mut Seen,
        place: &[u8],
        value: &'a [u8],
        fast_path: impl FnOnce(&mut Self) -> Attempt<&'a [u8]>,
    ) -> Result<&'a [u8]> {
        if let Some(rest) = value.strip_prefix(b"null")
            && !can_be_null(field)
            && !seen.has(field)
        {
            return Ok(rest);
        }
        seen.record(field).map_err(|problem| self.lexer.fail(place, problem))?;
        let start = self.out.bytes.len();
        let rest = fast_path(self).or_else(|stop| {
            stop.or_fail()?;
            self.by_lexer(value, |reader| match field.is_repeated() {
                true => reader.repeated(field),
                false => reader.value(field).map(drop),
            })
        });
        rest.map_err(|error: Error| {
            self.out.bytes.truncate(start);
            if field.is_repeated() { error } else { error.within_value(field, None) }
        })
    }

    fn map(&mut self, field: &FieldDescriptor, rest: &'a [u8]) -> Result<&'a [u8]> {
        self.entries(field, &Members::of(field.message_type()).by_rank, fast::string, rest)
    }

    /// Reads a list or a map.
    pub(super) fn repeated(&mut self, field: &FieldDescriptor) -> Result<()> {
        let rest = match field.is_map_field() {
            true => self.map(field, self.lexer.rest),
            false => self.elements(|| field, self.lexer.rest, |_, _| Err(Declined)),
        };
        rest.map(|rest| self.lexer.resume(rest))
    }
}

fn message<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    require(rest.starts_with(b"{"))?;
    let (start, open) = (reader.out.bytes.len(), reader.out.open_tagged(member.tag));
    let child = member.field(owner).message_type();
    let rest = reader.nested(rest, |reader| reader.object(child, Seen::default(), rest));
    let rest = unless_failed(reader, start, rest)?;
    reader.out.close_delimited(open);
    Ok(rest)
}

fn messages<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    list(reader, member, owner, rest, message)
}

fn map<'a>(
    reader: &mut Reader<'a, '_>,
    member: &Member,
    owner: &Descriptor,
    rest: &'a [u8],
) -> Attempt<&'a [u8]> {
    require(rest.starts_with(b"{"))?;
    let (start, rest) = (reader.out.bytes.len(), reader.map(member.field(owner), rest));
    unless_failed(reader, start, rest)
}

/// Takes the one space that a printer puts after a colon.
#[inline]
fn skip_space(text: &[u8]) -> &[u8] {
    let [b' ', rest @ ..] = text else { return text };
    rarely();
    rest
}

/// Skips white space, and matches the name at `place` against the next few fields in number order.
#[inline]
fn guess<'m>(ahead: &mut Iter<'m, Member>, tail: &Tail, place: &mut &[u8]) -> Option<&'m Member> {
    if ahead.as_slice().first()?.padded_name.starts(tail.window(place)) {
        return ahead.next();
    }
    rarely();
    *place = skip_blanks(place);
    let text = tail.window(place);
    ahead.take(PaddedName::GUESSES).find(|member| member.padded_name.starts(text))
}

/// Whether `null` is a value of the field, rather than its absence.
fn can_be_null(field: &FieldDescriptor) -> bool {
    !field.is_repeated()
        && (field.get_enum_type().is_some_and(is_null_value)
            || field.get_message_type().and_then(WellKnown::of) == Some(WellKnown::Value))
}
