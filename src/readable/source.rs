//! The way from text or JSON to a message.

use super::{Encoder, Seen};
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{Builder, GeneratedMessage};
use crate::{ErrorKind, Result, binary};

/// Text or JSON, which a parser can put in the binary format.
pub(crate) trait Source<'r> {
    /// The kind of error that the format gives for bad input.
    const KIND: ErrorKind;

    /// Reads a message that has the fields in `seen` already. After a fault, the encoder holds only
    /// the fields that were complete.
    fn translate(&mut self, message_type: &Descriptor, seen: Seen) -> Result<()>;

    fn encoder(&mut self) -> &mut Encoder<'r>;

    /// As in Java, the fields before a fault are merged.
    fn merge_into(&mut self, builder: &mut dyn Builder, seen: Seen) -> Result<()> {
        let outcome = self.translate(builder.as_message_ref().descriptor, seen);
        let encoder = self.encoder();
        let merged = binary::merge_bytes(builder, &encoder.bytes, encoder.options());
        outcome.and(merged).map_err(|error| match error.kind() {
            ErrorKind::InvalidProtocolBuffer => error.with_kind(Self::KIND),
            _ => error,
        })
    }

    #[inline]
    fn parse_generated<M: GeneratedMessage>(&mut self) -> Result<M> {
        self.parse(M::get_descriptor(), |it| M::parse_from_with(&*it.bytes, it.options()))
    }

    #[inline]
    fn parse_dynamic(&mut self, message_type: &Descriptor) -> Result<DynamicMessage> {
        self.parse(message_type, |it| {
            DynamicMessage::parse_from_with(message_type, it.bytes.take(), it.options())
        })
    }

    #[inline]
    fn parse<M>(
        &mut self,
        message_type: &Descriptor,
        decode: impl FnOnce(&mut Encoder<'r>) -> Result<M>,
    ) -> Result<M> {
        self.translate(message_type, Seen::default())
            .map_err(|error| error.with_kind(Self::KIND))?;
        decode(self.encoder()).map_err(|error| match error.missing_fields() {
            [] => error.with_kind(Self::KIND),
            _ => error.with_kind(ErrorKind::UninitializedMessage),
        })
    }
}
