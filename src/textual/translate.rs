//! Turns a parser's translation to the binary format into a message, or merges it into a builder.

use super::{Encoder, Seen};
use crate::descriptor::Descriptor;
use crate::dynamic::{DynamicBuilder, DynamicMessage};
use crate::message::binary;
use crate::reflect::{Builder, GeneratedMessage, ParseOptions};
use crate::{Error, ErrorKind, Result, rt};

/// A parser of the text format or JSON, which translates its input to the binary format.
pub(crate) trait Translate<'r> {
    /// The kind of error that the format gives for bad input.
    const KIND: ErrorKind;

    /// Translates the input as a message in which the fields in `seen` are set already. After a
    /// fault, the encoder holds only the fields that were complete.
    fn translate(&mut self, message_type: &Descriptor, seen: Seen) -> Result<()>;

    /// Translates the input for an empty builder, into which a parser may store some values
    /// directly.
    fn translate_into(&mut self, message_type: &Descriptor, _: &mut impl Builder) -> Result<()> {
        self.translate(message_type, Seen::default())
    }

    /// Whether [`translate_into`](Self::translate_into) can store every field of this type
    /// directly.
    fn stores_all_of(_: &Descriptor) -> bool {
        false
    }

    fn encoder(&mut self) -> &mut Encoder<'r>;

    fn input(&self) -> &[u8];

    #[inline]
    fn check_size(&self) -> Result<()> {
        ParseOptions::new().check_size(self.input().len()).map_err(Self::fault)
    }

    /// Merges the input into a builder. As in Java, the fields before a fault are merged too.
    fn merge_into(&mut self, builder: &mut dyn Builder, seen: Seen) -> Result<()> {
        self.check_size()?;
        let message_type = builder.as_message_ref().descriptor;
        let outcome = self.translate(message_type, seen).map_err(|it| it.within_type(message_type));
        let encoder = self.encoder();
        let merged = binary::merge_bytes(builder, &encoder.bytes, encoder.options());
        outcome.and(merged).map_err(|error| match error.kind() {
            ErrorKind::InvalidProtocolBuffer => error.with_kind(Self::KIND),
            _ => error,
        })
    }

    #[inline]
    fn parse_generated<M: GeneratedMessage>(&mut self) -> Result<M> {
        self.check_size()?;
        let mut message = M::default();
        self.translate_into(M::get_descriptor(), rt::builder_of(&mut message))
            .map_err(|error| Self::fault(error.within_type(M::get_descriptor())))?;
        let encoder = self.encoder();
        if !encoder.bytes.is_empty() || M::HAS_REQUIRED {
            rt::parse_into(&mut message, &encoder.bytes, None, encoder.options())
                .map_err(Self::fault)?;
        }
        Ok(message)
    }

    #[inline]
    fn parse_dynamic(&mut self, message_type: &Descriptor) -> Result<DynamicMessage> {
        self.check_size()?;
        let bad_input = |error: Error| Self::fault(error.within_type(message_type));
        if !Self::stores_all_of(message_type) {
            self.translate(message_type, Seen::default()).map_err(bad_input)?;
            let encoder = self.encoder();
            let (bytes, options) = (encoder.bytes.take(), encoder.options());
            return DynamicMessage::parse_from_with(message_type, bytes, options)
                .map_err(Self::fault);
        }
        let mut builder = DynamicBuilder::with_cells(message_type);
        self.translate_into(message_type, &mut builder).map_err(bad_input)?;
        let encoder = self.encoder();
        if !encoder.bytes.is_empty() {
            binary::merge_bytes(&mut builder, &encoder.bytes, encoder.options())
                .map_err(Self::fault)?;
        }
        builder.into_message()
    }

    /// Sets the kind of a parse error: the format's own, unless required fields are missing.
    #[cold]
    fn fault(error: Error) -> Error {
        match error.missing_fields() {
            [] => error.with_kind(Self::KIND),
            _ => error.with_kind(ErrorKind::UninitializedMessage),
        }
    }
}
