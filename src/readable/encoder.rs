//! Writes the binary format front to back, as a parser meets the values.

use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::dynamic::DynamicMessage;
use crate::reflect::{
    Builder, ExtensionRegistry, GeneratedMessage, MessageOrBuilder, ParseOptions,
};
use crate::wire::WireType;
use crate::wire::raw::{self, RawValue, append_varint};
use crate::wire::scalar::Encoding;
use crate::{Error, ErrorKind, Result, binary};

/// The fields read so far, encoded, with what it takes to decode them.
pub(crate) struct Encoder<'r> {
    pub(crate) bytes: Vec<u8>,
    registry: Option<&'r ExtensionRegistry>,
    /// Where there is no registry, the extensions that were found some other way.
    found: Option<ExtensionRegistry>,
    recursion_limit: u32,
}

/// Where the contents of a message or of a length-delimited value start.
#[must_use]
pub(crate) struct Open(pub(crate) usize);

impl<'r> Encoder<'r> {
    pub(crate) fn new(
        input_len: usize,
        registry: Option<&'r ExtensionRegistry>,
        recursion_limit: u32,
    ) -> Self {
        let bytes = Vec::with_capacity((input_len / 2).min(1 << 20) + 16);
        Self { bytes, registry, found: None, recursion_limit }
    }

    /// Makes sure that `extension` is decoded as a field.
    pub(crate) fn note_extension(&mut self, extension: &FieldDescriptor) -> Result<()> {
        if self.registry.is_none() {
            self.found.get_or_insert_default().add(extension)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn tag(&mut self, number: u32, wire_type: WireType) {
        append_varint(wire_type.tag(number).into(), &mut self.bytes);
    }

    /// Writes a field of a numeric, bool or enum type.
    #[inline(always)]
    pub(crate) fn number(&mut self, field: &FieldDescriptor, bits: u64) {
        let encoding = Encoding::of(field.get_type()).unwrap_or(Encoding::Int64);
        self.tag(field.get_number(), encoding.wire_type());
        self.packed_number(encoding, bits);
    }

    #[inline(always)]
    pub(crate) fn packed_number(&mut self, encoding: Encoding, bits: u64) {
        match encoding {
            Encoding::Fixed32 => self.bytes.extend_from_slice(&(bits as u32).to_le_bytes()),
            Encoding::Fixed64 => self.bytes.extend_from_slice(&bits.to_le_bytes()),
            _ => append_varint(encoding.encode(bits), &mut self.bytes),
        }
    }

    #[inline(always)]
    pub(crate) fn delimited(&mut self, number: u32, value: &[u8]) {
        self.tag(number, WireType::LengthDelimited);
        append_varint(value.len() as u64, &mut self.bytes);
        self.bytes.extend_from_slice(value);
    }

    /// Starts a value whose length is not yet known, guessing that one byte will hold it.
    #[inline(always)]
    pub(crate) fn open_delimited(&mut self, number: u32) -> Open {
        self.tag(number, WireType::LengthDelimited);
        self.bytes.push(0);
        Open(self.bytes.len())
    }

    #[inline(always)]
    pub(crate) fn close_delimited(&mut self, Open(start): Open) {
        match self.bytes.len() - start {
            len @ ..0x80 => self.bytes[start - 1] = len as u8,
            len => self.widen_length(start, len),
        }
    }

    /// Moves a long value up to make room for its length. A byte moves once for each level above.
    fn widen_length(&mut self, start: usize, len: usize) {
        let end = self.bytes.len();
        append_varint(len as u64, &mut self.bytes);
        let mut length = [0; 10];
        let length = &mut length[..self.bytes.len() - end];
        length.copy_from_slice(&self.bytes[end..]);
        self.bytes.copy_within(start..end, start - 1 + length.len());
        self.bytes[start - 1..][..length.len()].copy_from_slice(length);
        self.bytes.pop();
    }

    /// Starts a value of a message or group field.
    #[inline(always)]
    pub(crate) fn open(&mut self, field: &FieldDescriptor) -> Open {
        if is_message_set_item(field) {
            self.tag(binary::message_set::ITEM.0, WireType::StartGroup);
            let type_id = RawValue::Varint(field.get_number().into());
            type_id.append(binary::message_set::TYPE_ID, &mut self.bytes);
            self.open_delimited(binary::message_set::MESSAGE)
        } else if field.get_type() == FieldType::Group {
            self.tag(field.get_number(), WireType::StartGroup);
            Open(self.bytes.len())
        } else {
            self.open_delimited(field.get_number())
        }
    }

    #[inline(always)]
    pub(crate) fn close(&mut self, field: &FieldDescriptor, open: Open) {
        if is_message_set_item(field) {
            self.close_delimited(open);
            self.tag(binary::message_set::ITEM.0, WireType::EndGroup);
        } else if field.get_type() == FieldType::Group {
            self.tag(field.get_number(), WireType::EndGroup);
        } else {
            self.close_delimited(open);
        }
    }

    /// How many values `field` has among the whole fields from `start` on.
    #[cold]
    pub(crate) fn count(&self, start: usize, field: &FieldDescriptor) -> usize {
        let mut open = 0;
        let ends_a_value = |&(number, value): &(u32, RawValue<'_>)| {
            open += i32::from(matches!(value, RawValue::StartGroup));
            open -= i32::from(matches!(value, RawValue::EndGroup));
            open == 0 && number == field.get_number()
        };
        raw::pieces(&self.bytes[start..]).filter(ends_a_value).count()
    }

    /// Turns the fields from `start` on into an `Any` that holds them. They are written afresh, so
    /// that its bytes do not depend on the order or the spelling of the input.
    pub(crate) fn wrap_in_any(
        &mut self,
        start: usize,
        type_url: &str,
        content_type: &Descriptor,
    ) -> Result<()> {
        let fields = self.bytes.split_off(start);
        let content = DynamicMessage::parse_from_with(content_type, fields, self.options())?;
        self.delimited(1, type_url.as_bytes());
        self.delimited(2, &content.as_message_ref().to_byte_array());
        Ok(())
    }

    /// Checks that the fields from `start` on, which were given as raw bytes, can be decoded.
    pub(crate) fn check(&self, start: usize, owner: &Descriptor) -> Result<()> {
        let mut scratch = DynamicMessage::new_builder(owner);
        binary::merge_bytes(&mut scratch, &self.bytes[start..], self.options())
    }

    fn options(&self) -> ParseOptions<'_> {
        let registry = self.registry.or(self.found.as_ref());
        ParseOptions { registry, ..ParseOptions::new() }.recursion_limit(self.recursion_limit)
    }

    /// Ends the translation. After a fault, `bytes` must hold only the fields that were complete.
    pub(crate) fn finish(self, outcome: Result<()>, kind: ErrorKind) -> Translation<'r> {
        Translation { encoder: self, outcome, kind }
    }
}

#[inline(always)]
fn is_message_set_item(field: &FieldDescriptor) -> bool {
    field.is_extension() && field.get_containing_type().is_message_set()
}

/// Text or JSON in the binary format, up to its first fault.
pub(crate) struct Translation<'r> {
    encoder: Encoder<'r>,
    outcome: Result<()>,
    /// The kind of error that the format gives for bad input.
    kind: ErrorKind,
}

impl Translation<'_> {
    /// As in Java, the fields before a fault are merged.
    pub(crate) fn merge_into(self, builder: &mut dyn Builder) -> Result<()> {
        let merged = binary::merge_bytes(builder, &self.encoder.bytes, self.encoder.options());
        self.outcome.and(merged).map_err(|error| match error.kind() {
            ErrorKind::InvalidProtocolBuffer => error.with_kind(self.kind),
            _ => error,
        })
    }

    pub(crate) fn into_generated<M: GeneratedMessage>(self) -> Result<M> {
        self.build(|bytes, options| M::parse_from_with(bytes, options))
    }

    pub(crate) fn into_dynamic(self, message_type: &Descriptor) -> Result<DynamicMessage> {
        self.build(|mut bytes, options| {
            // The message keeps the buffer.
            if bytes.capacity() > 2 * bytes.len() + 64 {
                bytes.shrink_to_fit();
            }
            DynamicMessage::parse_from_with(message_type, bytes, options)
        })
    }

    fn build<M>(mut self, parse: impl FnOnce(Vec<u8>, ParseOptions<'_>) -> Result<M>) -> Result<M> {
        self.outcome.map_err(|error| error.with_kind(self.kind))?;
        let bytes = std::mem::take(&mut self.encoder.bytes);
        parse(bytes, self.encoder.options()).map_err(|error: Error| match error.missing_fields() {
            [] => error.with_kind(self.kind),
            _ => error.with_kind(ErrorKind::UninitializedMessage),
        })
    }
}
