//! JSON's objects and arrays, translated into the binary format.

use super::lexer::Lexer;
use super::write::labels;
use super::{Parser, binary_levels};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::readable::{Depth, Encoder, Label, Seen, Source, quote, unknown_name};
use crate::well_known::shape::{Shape, is_null_value};
use crate::wire::scalar::Encoding;
use crate::{ErrorKind, Result, stack};

pub(super) struct Reader<'a, 'r> {
    pub(super) options: &'a Parser<'r>,
    pub(super) lexer: Lexer<'a>,
    pub(super) out: Encoder<'r>,
    depth: Depth,
}

impl<'r> Source<'r> for Reader<'_, 'r> {
    const KIND: ErrorKind = ErrorKind::InvalidProtocolBuffer;

    fn translate(&mut self, message_type: &Descriptor, mut seen: Seen) -> Result<()> {
        self.lexer.check_utf8()?;
        match Shape::of(message_type) {
            Some(shape) => {
                self.well_known(shape, message_type).inspect_err(|_| self.out.bytes.truncate(0))?
            }
            None => self.object(message_type, &mut seen, None)?,
        }
        if self.lexer.rest.is_empty() {
            Ok(())
        } else {
            Err(self.lexer.expected("the end of the input"))
        }
    }

    fn encoder(&mut self) -> &mut Encoder<'r> {
        &mut self.out
    }
}

impl<'a, 'r> Reader<'a, 'r> {
    #[inline]
    pub(super) fn new(options: &'a Parser<'r>, json: &'a [u8]) -> Self {
        Self {
            options,
            lexer: Lexer::new(json),
            out: Encoder::new(options.extensions, binary_levels(options.recursion_limit)),
            depth: Depth::root(options.recursion_limit),
        }
    }

    #[inline(always)]
    pub(super) fn message(&mut self, message_type: &Descriptor) -> Result<()> {
        match Shape::of(message_type) {
            Some(shape) => self.well_known(shape, message_type),
            None => self.object(message_type, &mut Seen::default(), None),
        }
    }

    /// Reads an ordinary message. In an `Any`, the member at `type_member` is not its own.
    pub(super) fn object(
        &mut self,
        message_type: &Descriptor,
        seen: &mut Seen,
        type_member: Option<&[u8]>,
    ) -> Result<()> {
        let (labels, by_rank) = (labels(message_type), message_type.fields_by_rank());
        let (mut members, mut next_rank) = (self.lexer.object()?, 0);
        while self.lexer.has_next(&mut members)? {
            let place = self.lexer.rest;
            let field = if type_member.is_some_and(|other| other.len() == place.len()) {
                self.lexer.key()?;
                None
            } else if let Some((rank, len)) = Label::guess(labels, next_rank, place, |_| true) {
                self.lexer.advance(len);
                next_rank = rank + 1;
                Some(&by_rank[rank])
            } else {
                let field = self.find_field(message_type)?;
                next_rank = field
                    .map_or(next_rank, |field| field.rank().saturating_add(1).min(by_rank.len()));
                field
            };
            let Some(field) = field else {
                self.skip_value()?;
                continue;
            };
            let complete = self.out.bytes.len();
            self.member(field, seen, place).inspect_err(|_| self.out.bytes.truncate(complete))?;
        }
        Ok(())
    }

    pub(super) fn skip_value(&mut self) -> Result<()> {
        self.lexer.skip_value(self.options.bracket_depth())
    }

    /// Takes a member's name, and gives its field unless that is unknown and to be ignored.
    #[inline(never)]
    fn find_field<'d>(&mut self, owner: &'d Descriptor) -> Result<Option<&'d FieldDescriptor>>
    where
        'r: 'd,
    {
        let (place, name) = (self.lexer.rest, &*self.lexer.key()?);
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

    /// Reads the value of a field whose name started at `place`.
    #[inline(always)]
    fn member(&mut self, field: &FieldDescriptor, seen: &mut Seen, place: &[u8]) -> Result<()> {
        let means_unset = self.lexer.rest.starts_with(b"null") && !can_be_null(field);
        if means_unset && !seen.has(field) {
            self.lexer.advance(4);
            return Ok(());
        }
        seen.record(field).map_err(|problem| self.lexer.fail(place, problem))?;
        match field.is_repeated() {
            true => self.repeated(field),
            false => {
                self.value(field).map(drop).map_err(|error| error.within(field.path_step(None)))
            }
        }
    }

    /// Reads a list or a map.
    #[inline(always)]
    pub(super) fn repeated(&mut self, field: &FieldDescriptor) -> Result<()> {
        if let Some(rest) = self.out.plain_list(field, self.lexer.rest, true) {
            self.lexer.resume(rest);
            return Ok(());
        }
        self.any_repeated(field)
    }

    fn any_repeated(&mut self, field: &FieldDescriptor) -> Result<()> {
        if field.is_map_field() {
            return self.map(field);
        }
        let within = |error: crate::Error, index| error.within(field.path_step(index));
        let mut elements = self.lexer.array().map_err(|error| within(error, None))?;
        let packed = Encoding::of(field.get_type())
            .map(|encoding| (encoding, self.out.open_delimited(field.get_number())));
        while self.lexer.has_next(&mut elements).map_err(|error| within(error, None))? {
            let element = match packed {
                Some((encoding, _)) => self.number(field).map(|bits| {
                    bits.into_iter().for_each(|bits| self.out.packed_number(encoding, bits));
                }),
                None => self.value(field).map(drop),
            };
            element.map_err(|error| within(error, Some(elements.count - 1)))?;
        }
        if let Some((_, open)) = packed {
            self.out.close_delimited(open);
        }
        Ok(())
    }

    fn map(&mut self, field: &FieldDescriptor) -> Result<()> {
        let (key_field, value_field) = field.entry_fields();
        let within = |error: crate::Error| error.within(field.path_step(None));
        let mut entries = self.lexer.object().map_err(within)?;
        while self.lexer.has_next(&mut entries).map_err(within)? {
            let (place, before) = (self.lexer.rest, self.out.bytes.len());
            let key = self.lexer.key().map_err(within)?;
            let open = self.out.open_delimited(field.get_number());
            let entry = self.map_key(key_field, &key, place).and_then(|()| self.value(value_field));
            match entry
                .map_err(|error| error.within(format!("{}[{}]", field.get_name(), quote(&*key))))?
            {
                true => self.out.close_delimited(open),
                false => self.out.bytes.truncate(before),
            }
        }
        Ok(())
    }

    /// Reads one value. Gives `false` if that was an unknown enum value, and is ignored.
    #[inline(always)]
    pub(super) fn value(&mut self, field: &FieldDescriptor) -> Result<bool> {
        let Some(message_type) = field.get_message_type() else { return self.scalar(field) };
        let open = self.out.open(field);
        self.nested(|reader| reader.message(message_type))?;
        self.out.close(field, open);
        Ok(true)
    }

    #[inline(always)]
    pub(super) fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.depth;
        self.depth = outer.deeper().map_err(|error| self.lexer.locate(self.lexer.rest, error))?;
        stack::descend_at(outer.level, || read(self))?;
        self.depth = outer;
        Ok(())
    }
}

/// Whether `null` is a value of the field, rather than its absence.
fn can_be_null(field: &FieldDescriptor) -> bool {
    !field.is_repeated()
        && (field.get_enum_type().is_some_and(is_null_value)
            || field.get_message_type().and_then(Shape::of) == Some(Shape::Value))
}
