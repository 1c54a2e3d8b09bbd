//! JSON's values, translated into the binary format.

use super::lexer::Lexer;
use super::{Parser, binary_levels};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::readable::{Depth, Encoder, Seen, Source, Tail, quote};
use crate::well_known::shape::Shape;
use crate::{Error, ErrorKind, Result, stack};

pub(super) struct Reader<'a, 'r> {
    pub(super) options: &'a Parser<'r>,
    pub(super) lexer: Lexer<'a>,
    pub(super) out: Encoder<'r>,
    pub(super) tail: Tail,
    /// How much input is left at the `"@type"` of the `Any` that is being read.
    pub(super) type_member: Option<usize>,
    /// The error of a quick route, on its way out.
    pub(super) failure: Option<Error>,
    depth: Depth,
}

impl<'r> Source<'r> for Reader<'_, 'r> {
    const KIND: ErrorKind = ErrorKind::InvalidProtocolBuffer;

    #[inline]
    fn translate(&mut self, message_type: &Descriptor, seen: Seen) -> Result<()> {
        self.tail.fill(self.lexer.input);
        self.lexer.check_utf8()?;
        match Shape::of(message_type) {
            Some(shape) => {
                self.well_known(shape, message_type).inspect_err(|_| self.out.bytes.truncate(0))?
            }
            None => self.ordinary(message_type, seen)?,
        }
        if self.lexer.rest.is_empty() {
            Ok(())
        } else {
            Err(self.lexer.expected("the end of the input"))
        }
    }

    #[inline]
    fn encoder(&mut self) -> &mut Encoder<'r> {
        &mut self.out
    }
}

impl<'a, 'r> Reader<'a, 'r> {
    #[inline(always)]
    pub(super) fn new(options: &'a Parser<'r>, json: &'a [u8]) -> Self {
        Self {
            options,
            lexer: Lexer::new(json),
            out: Encoder::new(options.extensions, binary_levels(options.recursion_limit)),
            tail: Tail::new(),
            type_member: None,
            failure: None,
            depth: Depth::root(options.recursion_limit),
        }
    }

    pub(super) fn message(&mut self, message_type: &Descriptor) -> Result<()> {
        match Shape::of(message_type) {
            Some(shape) => self.well_known(shape, message_type),
            None => self.ordinary(message_type, Seen::default()),
        }
    }

    /// Reads a message that has no special form.
    pub(super) fn ordinary(&mut self, message_type: &Descriptor, seen: Seen) -> Result<()> {
        self.object(message_type, seen, self.lexer.rest).map(|rest| self.lexer.resume(rest))
    }

    /// Has `read` go on at `rest` with the lexer, and gives what it leaves.
    #[inline(always)]
    pub(super) fn by_lexer(
        &mut self,
        rest: &'a [u8],
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<&'a [u8]> {
        self.lexer.resume(rest);
        read(self).map(|()| self.lexer.rest)
    }

    pub(super) fn skip_value(&mut self) -> Result<()> {
        self.lexer.skip_value(self.options.bracket_depth())
    }

    pub(super) fn map(&mut self, field: &FieldDescriptor) -> Result<()> {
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
        self.nested(self.lexer.rest, |reader| reader.message(message_type))?;
        self.out.close(field, open);
        Ok(true)
    }

    /// Reads the message at `place`, one level further down.
    #[inline(always)]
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
