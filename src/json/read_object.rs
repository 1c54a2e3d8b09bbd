//! The members of a message's object and the elements of its arrays.
//!
//! Each function takes the rest of the input and returns what it has not read, which keeps that
//! slice in registers. Only a value that its fast path declines goes through the lexer.

use std::slice::Iter;

use super::lexer::{Next, after_member, after_opening};
use super::read::Reader;
use super::read_member::{Member, Members};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::fast_path::Stop::{self, Declined};
use crate::fast_path::{Attempt, require};
use crate::reflect::Builder;
use crate::textual::{PaddedName, Seen, Tail, skip_blanks, unknown_name};
use crate::well_known::recognize::{WellKnown, is_null_value};
use crate::wire::rarely;
use crate::{Error, Result};

impl<'a, 'r> Reader<'a, 'r> {
    /// Reads an ordinary message that has the fields in `seen` already.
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

    /// [`object`](Self::object) for an empty builder, which gets its numbers and short strings
    /// directly.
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

    /// Reads an object, and tries `fast_path` for each member that comes as expected.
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

    /// Goes on with a member at which the first attempt has stopped. Its name is `left` bytes from
    /// the end of the input.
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

    /// Reads a member whose name has to be looked up. If it is a declared field, also gives those
    /// that follow it.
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

    /// Takes a member's name, and gives its field unless the member is to be passed over.
    fn find_field<'d>(&mut self, owner: &'d Descriptor) -> Result<Option<&'d FieldDescriptor>>
    where
        'r: 'd,
    {
        let (place, name) = (self.lexer.rest, &*self.lexer.key()?);
        if self.type_member == Some(place.len()) {
            return Ok(None);
        }
        let field = self.options.find_field(owner, name);
        if let Some(problem) =
            field.filter(|it| it.get_json_name() == name).and_then(super::clash::problem)
        {
            return Err(self.lexer.fail(place, problem));
        }
        if field.is_some_and(FieldDescriptor::is_sensitive) {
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

    /// Reads the `value` of a member whose name is at `place`, by its `fast_path` if that takes it.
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

    /// Reads a list or a map.
    pub(super) fn repeated(&mut self, field: &FieldDescriptor) -> Result<()> {
        let rest = match field.is_map_field() {
            true => self.entries(field, self.lexer.rest),
            false => self.elements(|| field, self.lexer.rest, |_, _| Err(Declined)),
        };
        rest.map(|rest| self.lexer.resume(rest))
    }

    /// Reads an array, and tries `fast_path` for each element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn elements<'f>(
        &mut self,
        field: impl Fn() -> &'f FieldDescriptor,
        rest: &'a [u8],
        fast_path: impl Fn(&mut Self, &'a [u8]) -> Attempt<&'a [u8]>,
    ) -> Result<&'a [u8]> {
        let mut next = after_opening(rest, *b"[]")
            .ok_or_else(|| self.lexer.expected_at(rest, "an array").within_value(field(), None))?;
        let mut index = 0;
        loop {
            let place = match next {
                Next::Member(place) => skip_blanks(place),
                Next::End(rest) => return Ok(rest),
            };
            let rest = match fast_path(self, place) {
                Ok(rest) => rest,
                Err(stop) => self.any_element(field(), index, place, stop)?,
            };
            next = after_member(rest, b']')
                .ok_or_else(|| self.lexer.expected_more(rest, b']').within_value(field(), None))?;
            index += 1;
        }
    }

    #[inline(never)]
    fn any_element(
        &mut self,
        field: &FieldDescriptor,
        index: usize,
        place: &'a [u8],
        stop: Stop,
    ) -> Result<&'a [u8]> {
        stop.or_fail()
            .and_then(|()| self.by_lexer(place, |reader| reader.value(field).map(drop)))
            .map_err(|error| error.within_value(field, Some(index)))
    }
}

/// Takes the one space that a printer puts after a colon.
#[inline]
fn skip_space(text: &[u8]) -> &[u8] {
    let [b' ', rest @ ..] = text else { return text };
    rarely();
    rest
}

/// Skips blanks, and looks for the name at `place` among the next few fields.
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
