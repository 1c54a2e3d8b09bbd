//! The JSON parser, which translates JSON to the binary format in one pass.
//!
//! Each module uses only those that are declared before it. The grammar is recursive, so the lower ones
//! read a child message through the function that [`Reader::new`] is given.

mod options;

mod reader;

mod scalar;

mod member;

mod values;

mod fast;

mod store;

mod object;

mod well_known;

use std::io::Read;

use self::object::Members;
pub use self::options::Parser;
pub(crate) use self::options::read_key;
use self::reader::Reader;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::dynamic::DynamicMessage;
use crate::reflect::{Builder, GeneratedMessage};
use crate::textual::{Encoder, Seen, Translate};
use crate::well_known::recognize::WellKnown;
use crate::wire::{MAX_MESSAGE_SIZE, frame};
use crate::{ErrorKind, Result};
#[cfg(feature = "query")]
pub(crate) use scalar::decode_base64;

impl<'r> Parser<'r> {
    /// Merges JSON into a builder. As in Java, a field that the builder has already is an error.
    ///
    /// The top-level fields before a fault stay, and required fields are not checked until `build`.
    pub fn merge(&self, json: impl AsRef<[u8]>, builder: &mut dyn Builder) -> Result<()> {
        let seen = Seen::of(builder.as_message_ref());
        self.reader(json.as_ref()).merge_into(builder, seen)
    }

    /// Merges in all that the reader has.
    #[doc(alias = "merge")]
    pub fn merge_from_reader(
        &self,
        mut reader: impl Read,
        builder: &mut dyn Builder,
    ) -> Result<()> {
        self.merge(frame::read_all(&mut reader, MAX_MESSAGE_SIZE)?, builder)
    }

    /// Parses a generated message. Fails if a required field is missing.
    pub fn parse<M: GeneratedMessage>(&self, json: impl AsRef<[u8]>) -> Result<M> {
        self.reader(json.as_ref()).parse_generated()
    }

    /// Parses a dynamic message. Fails if a required field is missing.
    pub fn parse_dynamic(
        &self,
        message_type: &Descriptor,
        json: impl AsRef<[u8]>,
    ) -> Result<DynamicMessage> {
        self.reader(json.as_ref()).parse_dynamic(message_type)
    }

    /// Whether `field` is an enum's, and this parser ignores the `value` as one that the enum lacks.
    pub(crate) fn skips_enum_value(&self, field: &FieldDescriptor, value: &[u8]) -> bool {
        field.get_enum_type().is_some() && self.reader(value).skips_scalar(field)
    }

    #[inline]
    fn reader<'a>(&'a self, json: &'a [u8]) -> Reader<'a, 'r> {
        Reader::new(self, json, Reader::message)
    }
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

impl Reader<'_, '_> {
    /// Reads the whole input as the root message. `ordinary` reads that message unless its type has
    /// a special form.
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

    /// Whether the input is a value of `field` that the parser ignores.
    fn skips_scalar(mut self, field: &FieldDescriptor) -> bool {
        self.tail.fill(self.lexer.input);
        self.out.bytes.appender(0);
        matches!(self.scalar(field), Ok(false))
    }
}
