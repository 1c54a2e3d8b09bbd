//! The members of a message's object and the elements of its arrays.
//!
//! Each step takes the rest of the input and gives what it leaves, which so stays in registers. Only
//! a value that its quick route refuses goes through the lexer.

use std::slice::Iter;

use super::lexer::{Next, after_member, after_opening};
use super::member::Member;
use super::read::Reader;
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::readable::{Label, Seen, Tail, skip_blanks, unknown_name};
use crate::well_known::shape::{Shape, is_null_value};
use crate::wire::rarely;

impl<'a, 'r> Reader<'a, 'r> {
    /// Reads an ordinary message that has the fields in `seen` already.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn object(
        &mut self,
        owner: &Descriptor,
        mut seen: Seen,
        rest: &'a [u8],
    ) -> Result<&'a [u8]> {
        let mut place = match after_opening(rest, *b"{}") {
            Some(Next::Member(place)) => place,
            Some(Next::End(rest)) => return Ok(rest),
            None => return Err(self.lexer.expected_at(rest, "an object")),
        };
        let mut ahead = Member::all_of(owner).iter();
        loop {
            let complete = self.out.bytes.len();
            let rest = match guess(&mut ahead, &self.tail, &mut place) {
                Some(member) => {
                    let rest = &place[member.label.len()..];
                    let rest = if let [b' ', rest @ ..] = rest {
                        rarely();
                        rest
                    } else {
                        rest
                    };
                    self.member(member, owner, &mut seen, place.len(), rest)
                }
                None => self.named_member(owner, &mut seen, place).map(|(next, rest)| {
                    ahead = next.map_or(ahead.clone(), <[_]>::iter);
                    rest
                }),
            };
            let rest = rest.inspect_err(|_| self.out.bytes.truncate(complete))?;
            place = match after_member(rest, b'}') {
                Some(Next::Member(place)) => place,
                Some(Next::End(rest)) => return Ok(rest),
                None => return Err(self.lexer.expected_more(rest, b'}')),
            };
        }
    }

    /// Reads a member whose name has to be looked up. If it is a declared field, also gives those
    /// that follow it.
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
                Ok((None, self.any_member(field, seen, place.len(), rest)?))
            }
            Some(field) => {
                let members = &Member::all_of(owner)[field.rank()..];
                Ok((Some(&members[1..]), self.member(&members[0], owner, seen, place.len(), rest)?))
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
        let field = (owner.find_field_by_json_name(name))
            .or_else(|| owner.find_field_by_name(name))
            .or_else(|| {
                let name = name.strip_prefix('[')?.strip_suffix(']')?;
                self.options.extensions?.find_by_printed_name(owner, name)
            });
        if field.is_some() || self.options.ignore_unknown {
            return Ok(field);
        }
        let names = owner.get_fields().iter().flat_map(|it| [it.get_json_name(), it.get_name()]);
        Err(self
            .lexer
            .fail(place, unknown_name(owner.get_full_name(), "field", name.as_bytes(), names)))
    }

    /// Reads the value of a member whose name started with so much input `left`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn member(
        &mut self,
        member: &Member,
        owner: &Descriptor,
        seen: &mut Seen,
        left: usize,
        rest: &'a [u8],
    ) -> Result<&'a [u8]> {
        if seen.allows(member.mark)
            && let Some(rest) = (member.route)(self, member, owner, rest)
        {
            seen.mark(member.mark);
            return Ok(rest);
        }
        self.any_member(member.field(owner), seen, left, rest)
    }

    #[inline(never)]
    fn any_member(
        &mut self,
        field: &FieldDescriptor,
        seen: &mut Seen,
        left: usize,
        rest: &'a [u8],
    ) -> Result<&'a [u8]> {
        if let Some(error) = self.failure.take() {
            return Err(if field.is_repeated() { error } else { error.within_field(field, None) });
        }
        if let Some(rest) = skip_blanks(rest).strip_prefix(b"null")
            && !can_be_null(field)
            && !seen.has(field)
        {
            return Ok(rest);
        }
        let place = &self.lexer.input[self.lexer.input.len() - left..];
        seen.record(field).map_err(|problem| self.lexer.fail(place, problem))?;
        self.by_lexer(rest, |reader| match field.is_repeated() {
            true => reader.repeated(field),
            false => reader.value(field).map(drop).map_err(|error| error.within_field(field, None)),
        })
    }

    /// Reads a list or a map.
    pub(super) fn repeated(&mut self, field: &FieldDescriptor) -> Result<()> {
        if field.is_map_field() {
            return self.map(field);
        }
        self.elements(|| field, self.lexer.rest, |_, _| None).map(|rest| self.lexer.resume(rest))
    }

    /// Reads an array, and tries a quick `route` for each element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn elements<'f>(
        &mut self,
        field: impl Fn() -> &'f FieldDescriptor,
        rest: &'a [u8],
        route: impl Fn(&mut Self, &'a [u8]) -> Option<&'a [u8]>,
    ) -> Result<&'a [u8]> {
        let mut next = after_opening(rest, *b"[]")
            .ok_or_else(|| self.lexer.expected_at(rest, "an array").within_field(field(), None))?;
        let mut index = 0;
        loop {
            let place = match next {
                Next::Member(place) => skip_blanks(place),
                Next::End(rest) => return Ok(rest),
            };
            let rest = match route(self, place) {
                Some(rest) => rest,
                None => self.any_element(field(), index, place)?,
            };
            next = after_member(rest, b']')
                .ok_or_else(|| self.lexer.expected_more(rest, b']').within_field(field(), None))?;
            index += 1;
        }
    }

    #[inline(never)]
    fn any_element(
        &mut self,
        field: &FieldDescriptor,
        index: usize,
        place: &'a [u8],
    ) -> Result<&'a [u8]> {
        let rest = match self.failure.take() {
            Some(error) => Err(error),
            None => self.by_lexer(place, |reader| reader.value(field).map(drop)),
        };
        rest.map_err(|error| error.within_field(field, Some(index)))
    }
}

/// Finds among the next few members the one whose label is at `place`, once that is past any blanks.
#[cfg_attr(not(debug_assertions), inline(always))]
fn guess<'m>(ahead: &mut Iter<'m, Member>, tail: &Tail, place: &mut &[u8]) -> Option<&'m Member> {
    if ahead.as_slice().first()?.label.starts(tail.window(place)) {
        return ahead.next();
    }
    *place = skip_blanks(place);
    let text = tail.window(place);
    ahead.take(Label::GUESSES).find(|member| member.label.starts(text))
}

/// Whether `null` is a value of the field, rather than its absence.
fn can_be_null(field: &FieldDescriptor) -> bool {
    !field.is_repeated()
        && (field.get_enum_type().is_some_and(is_null_value)
            || field.get_message_type().and_then(Shape::of) == Some(Shape::Value))
}
