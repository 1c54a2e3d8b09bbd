//! Reads the values of a field: a single one, the elements of an array, or the entries of a map.

use super::member::Member;
use super::reader::Reader;
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::fast_path::Attempt;
use crate::fast_path::Stop::{self, Declined};
use crate::json::lexer::{Next, after_member, after_opening};
use crate::textual::{NumberFormat, Tag, skip_blanks};
use crate::wire::WireType;
use crate::wire::read::MAX_VARINT_LEN;

impl<'a> Reader<'a, '_> {
    /// Reads one value of `field`. Returns `false` if it is an unknown enum value, which is
    /// ignored.
    #[inline]
    pub(super) fn value(&mut self, field: &FieldDescriptor) -> Result<bool> {
        let Some(message_type) = field.get_message_type() else { return self.scalar(field) };
        let open = self.out.open(field);
        self.nested(self.lexer.rest, |reader| reader.child(message_type))?;
        self.out.close(field, open);
        Ok(true)
    }

    /// Reads an array, trying `fast_path` for each element first.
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

    /// Reads with the lexer an element that its fast path declined, or adds its index to that
    /// path's error.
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

    /// Reads a map, trying the fast paths for each entry. `members` are the entry type's key and value,
    /// and `string_key` is the fast path for a string.
    pub(super) fn entries(
        &mut self,
        field: &FieldDescriptor,
        members: &[Member],
        string_key: impl Fn(&mut Self, &Member, &Descriptor, &'a [u8]) -> Attempt<&'a [u8]>,
        rest: &'a [u8],
    ) -> Result<&'a [u8]> {
        let mut next = after_opening(rest, *b"{}")
            .ok_or_else(|| self.lexer.expected_at(rest, "an object").within_value(field, None))?;
        let (entry_type, tag) =
            (field.message_type(), Tag::new(field.get_number(), WireType::LengthDelimited));
        let format = NumberFormat::of(field.entry_fields().0.get_type());
        let (key, value) = (&members[0], &members[1]);
        loop {
            let place = match next {
                Next::Member(place) => skip_blanks(place),
                Next::End(rest) => return Ok(rest),
            };
            let (start, open) = (self.out.bytes.len(), self.out.open_tagged(tag));
            let rest = match format {
                None => string_key(self, key, entry_type, place),
                Some(format) => self.integer_key(key, format, place),
            };
            let rest = rest.and_then(|it| it.strip_prefix(b":").map(skip_blanks).ok_or(Declined));
            let rest = match rest.and_then(|rest| (value.fast_path)(self, value, entry_type, rest))
            {
                Ok(rest) => {
                    self.out.close_delimited(open);
                    rest
                }
                Err(stop) => {
                    self.out.bytes.truncate(start);
                    self.any_entry(field, place, stop)?
                }
            };
            next = after_member(rest, b'}')
                .ok_or_else(|| self.lexer.expected_more(rest, b'}').within_value(field, None))?;
        }
    }

    /// The fast path for a map's key that is an integer. It returns the input after the key.
    #[inline]
    fn integer_key(
        &mut self,
        key: &Member,
        format: &NumberFormat,
        place: &'a [u8],
    ) -> Attempt<&'a [u8]> {
        let (word, len) = format.read_key(self.tail.window(place)).ok_or(Declined)?;
        let mut appender = self.out.bytes.appender(1 + MAX_VARINT_LEN);
        key.tag.write(&mut appender);
        format.write(&mut appender, word);
        place.get(len..).ok_or(Declined)
    }

    /// Reads with the lexer an entry that its fast paths declined, or adds its key to their error.
    #[inline(never)]
    fn any_entry(
        &mut self,
        field: &FieldDescriptor,
        place: &'a [u8],
        stop: Stop,
    ) -> Result<&'a [u8]> {
        let (key_field, value_field) = field.entry_fields();
        self.lexer.rest = place;
        let key = self.lexer.key().map_err(|error| error.within_value(field, None))?;
        let (start, open) = (self.out.bytes.len(), self.out.open_delimited(field.get_number()));
        let is_kept = stop
            .or_fail()
            .and_then(|()| self.map_key(key_field, &key, place))
            .and_then(|()| self.value(value_field))
            .map_err(|error| match self.follows_secret(place) {
                true => error.redacted().within_value(field, None),
                false => error.within_entry(field, key.as_bytes()),
            })?;
        match is_kept {
            true => self.out.close_delimited(open),
            false => self.out.bytes.truncate(start),
        }
        Ok(self.lexer.rest)
    }
}
