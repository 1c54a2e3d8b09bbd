//! Reads the entries of a map's object.

use super::lexer::{Next, after_member, after_opening};
use super::read::Reader;
use super::read_fast;
use super::read_member::{Member, Members};
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::fast_path::Attempt;
use crate::fast_path::Stop::{self, Declined};
use crate::textual::{NumberFormat, Tag, skip_blanks};
use crate::wire::WireType;
use crate::wire::read::MAX_VARINT_LEN;

impl<'a> Reader<'a, '_> {
    /// Reads a map, and tries the fast paths for each entry.
    pub(super) fn entries(&mut self, field: &FieldDescriptor, rest: &'a [u8]) -> Result<&'a [u8]> {
        let mut next = after_opening(rest, *b"{}")
            .ok_or_else(|| self.lexer.expected_at(rest, "an object").within_value(field, None))?;
        let (entry_type, tag) =
            (field.message_type(), Tag::new(field.get_number(), WireType::LengthDelimited));
        let (members, format) =
            (&Members::of(entry_type).by_rank, NumberFormat::of(field.entry_fields().0.get_type()));
        let (key, value) = (&members[0], &members[1]);
        loop {
            let place = match next {
                Next::Member(place) => skip_blanks(place),
                Next::End(rest) => return Ok(rest),
            };
            let (start, open) = (self.out.bytes.len(), self.out.open_tagged(tag));
            let rest = self.fast_key(key, format, entry_type, place);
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

    /// Translates a key that is a string or an integer, and gives the input at its value.
    #[inline]
    fn fast_key(
        &mut self,
        key: &Member,
        format: Option<&NumberFormat>,
        entry_type: &Descriptor,
        place: &'a [u8],
    ) -> Attempt<&'a [u8]> {
        let rest = match format {
            None => read_fast::string(self, key, entry_type, place)?,
            Some(format) => {
                let (word, len) = format.read_key(self.tail.window(place)).ok_or(Declined)?;
                let mut appender = self.out.bytes.appender(1 + MAX_VARINT_LEN);
                key.tag.write(&mut appender);
                format.write(&mut appender, word);
                place.get(len..).ok_or(Declined)?
            }
        };
        rest.strip_prefix(b":").map(skip_blanks).ok_or(Declined)
    }

    /// Reads the entry at `place` with the lexer, or adds its key to the error of a fast path.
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
