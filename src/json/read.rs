//! JSON's values, translated into the binary format.

use super::lexer::Lexer;
use super::read_member::Members;
use super::{Parser, binary_levels};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::reflect::Builder;
use crate::textual::{Depth, Encoder, Seen, Tail, Translate};
use crate::well_known::recognize::WellKnown;
use crate::{ErrorKind, Result, stack};

pub(super) struct Reader<'a, 'r> {
    pub(super) options: &'a Parser<'r>,
    pub(super) lexer: Lexer<'a>,
    pub(super) out: Encoder<'r>,
    pub(super) tail: Tail,
    /// The input from its first token on, once that has been checked.
    pub(super) text: &'a str,
    /// Where the `"@type"` of the `Any` that is being read starts, counted from the end of the
    /// input.
    pub(super) type_member: Option<usize>,
    /// The number of bytes that were left at the first sensitive field, or zero before one.
    pub(super) first_secret: usize,
    depth: Depth,
}

impl<'r> Translate<'r> for Reader<'_, 'r> {
    const KIND: ErrorKind = ErrorKind::InvalidProtocolBuffer;

    fn translate(&mut self, message_type: &Descriptor, seen: Seen) -> Result<()> {
        // The fast paths for numbers do not grow the buffer, so it must start with some capacity.
        self.out.bytes.appender(0);
        self.document(message_type, |reader| reader.ordinary(message_type, seen))
    }

    #[inline(never)]
    fn translate_into(
        &mut self,
        message_type: &Descriptor,
        builder: &mut impl Builder,
    ) -> Result<()> {
        self.document(message_type, |reader| {
            let rest = reader.object_into(message_type, builder, reader.lexer.rest);
            rest.map(|rest| reader.lexer.resume(rest))
        })
    }

    #[inline]
    fn stores_all_of(message_type: &Descriptor) -> bool {
        Members::of(message_type).is_flat
    }

    #[inline]
    fn encoder(&mut self) -> &mut Encoder<'r> {
        &mut self.out
    }

    #[inline]
    fn input(&self) -> &[u8] {
        self.lexer.input
    }
}

impl<'a, 'r> Reader<'a, 'r> {
    #[inline]
    pub(super) fn new(options: &'a Parser<'r>, json: &'a [u8]) -> Self {
        Self {
            options,
            lexer: Lexer::with_dialect(json, options.dialect),
            out: Encoder::new(options.extensions, binary_levels(options.recursion_limit)),
            tail: Tail::new(),
            text: "",
            type_member: None,
            first_secret: 0,
            depth: Depth::root(options.recursion_limit),
        }
    }

    /// Reads all the input, with `ordinary` unless the type has a special form.
    #[inline]
    fn document(
        &mut self,
        message_type: &Descriptor,
        ordinary: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.tail.fill(self.lexer.input);
        self.text = self.lexer.checked_text()?;
        let read = match WellKnown::of(message_type) {
            Some(kind) => {
                self.well_known(kind, message_type).inspect_err(|_| self.out.bytes.truncate(0))
            }
            None => ordinary(self),
        };
        let error = match (read, self.lexer.rest) {
            (Ok(()), []) => return Ok(()),
            (Ok(()), _) => self.lexer.expected("the end of the input"),
            (Err(error), _) => error,
        };
        Err(if self.first_secret > 0 { error.without_stray_input() } else { error })
    }

    /// Whether a sensitive field comes before `place`. If its value is quoted badly, the tail of that
    /// value is read as further names and tokens, so an error must not repeat those.
    pub(super) fn follows_secret(&self, place: &[u8]) -> bool {
        place.len() < self.first_secret
    }

    pub(super) fn message(&mut self, message_type: &Descriptor) -> Result<()> {
        match WellKnown::of(message_type) {
            Some(kind) => self.well_known(kind, message_type),
            None => self.ordinary(message_type, Seen::default()),
        }
    }

    /// Reads a message that has no special form.
    pub(super) fn ordinary(&mut self, message_type: &Descriptor, seen: Seen) -> Result<()> {
        self.object(message_type, seen, self.lexer.rest).map(|rest| self.lexer.resume(rest))
    }

    /// Has `read` go on at `rest` with the lexer, and gives the input that it leaves.
    #[inline]
    pub(super) fn by_lexer(
        &mut self,
        rest: &'a [u8],
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<&'a [u8]> {
        self.lexer.resume(rest);
        read(self).map(|()| self.lexer.rest)
    }

    /// Whether the input is a value of `field` that is ignored.
    pub(super) fn skips_scalar(mut self, field: &FieldDescriptor) -> bool {
        self.tail.fill(self.lexer.input);
        self.out.bytes.appender(0);
        matches!(self.scalar(field), Ok(false))
    }

    pub(super) fn skip_value(&mut self) -> Result<()> {
        self.lexer.skip_value(self.options.bracket_depth())
    }

    /// Reads one value. Gives `false` if that was an unknown enum value, and is ignored.
    #[inline]
    pub(super) fn value(&mut self, field: &FieldDescriptor) -> Result<bool> {
        let Some(message_type) = field.get_message_type() else { return self.scalar(field) };
        let open = self.out.open(field);
        self.nested(self.lexer.rest, |reader| reader.message(message_type))?;
        self.out.close(field, open);
        Ok(true)
    }

    /// Reads the message at `place`, one level further down.
    #[inline]
    pub(super) fn nested<T>(
        &mut self,
        place: &[u8],
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.depth;
        self.depth = outer.deeper().map_err(|error| self.lexer.locate(place, error))?;
        let result = stack::descend_at(outer.level, || read(self));
        self.depth.level = outer.level;
        result
    }
}
