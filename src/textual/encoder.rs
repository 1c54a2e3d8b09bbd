//! Writes the binary format front to back, as a parser meets the values.

use super::{Appender, Buffer, NumberFormat, Tail, Window, part};
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor, FieldType};
use crate::dynamic::DynamicMessage;
use crate::message::binary;
use crate::reflect::{ExtensionRegistry, MessageOrBuilder, ParseOptions};
use crate::wire::raw::{self, RawValue};
use crate::wire::read::MAX_VARINT_LEN;
use crate::wire::scalar::Encoding;
use crate::wire::{WireType, message_set, varint};

/// The most bytes that a tag and a number take.
const HEADER: usize = 2 * MAX_VARINT_LEN;

/// The binary encoding of the fields that a parser has read so far, with the options for decoding
/// it. Tags and lengths are in their shortest form, since they may end up in an unknown field.
pub(crate) struct Encoder<'r> {
    pub(crate) bytes: Buffer,
    registry: Option<&'r ExtensionRegistry>,
    /// The extensions that a resolver has found, which stand in for a registry if there is none.
    found: Option<Box<ExtensionRegistry>>,
    recursion_limit: u32,
}

/// The offset at which the contents of an unfinished message or length-delimited value start.
#[must_use]
pub(crate) struct Open(pub(crate) usize);

/// A field's tag, encoded ahead of time.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    bytes: [u8; 8],
    len: u8,
}

impl Tag {
    #[inline]
    pub(crate) fn new(number: u32, wire_type: WireType) -> Self {
        let (bytes, len) = varint::encode(wire_type.tag(number).into());
        Self { bytes: *part(&bytes, 0), len: len as u8 }
    }

    #[inline]
    pub(crate) fn write(&self, appender: &mut Appender<'_>) {
        appender.padded(&self.bytes, usize::from(self.len & 7));
    }
}

impl<'r> Encoder<'r> {
    #[inline]
    pub(crate) fn new(registry: Option<&'r ExtensionRegistry>, recursion_limit: u32) -> Self {
        Self { bytes: Buffer::new(), registry, found: None, recursion_limit }
    }

    /// Makes sure that `extension` is decoded as a field.
    pub(crate) fn note_extension(&mut self, extension: &FieldDescriptor) -> Result<()> {
        if self.registry.is_none() {
            self.found.get_or_insert_default().add(extension)?;
        }
        Ok(())
    }

    pub(crate) fn tag(&mut self, number: u32, wire_type: WireType) {
        Tag::new(number, wire_type).write(&mut self.bytes.appender(HEADER));
    }

    /// Writes a field of a numeric, bool or enum type.
    pub(crate) fn number(&mut self, field: &FieldDescriptor, bits: u64) {
        let encoding = Encoding::of(field.get_type()).unwrap_or(Encoding::Int64);
        self.tag(field.get_number(), encoding.wire_type());
        match encoding {
            Encoding::Fixed32 => self.bytes.put((bits as u32).to_le_bytes()),
            Encoding::Fixed64 => self.bytes.put(bits.to_le_bytes()),
            _ => self.bytes.appender(HEADER).loose_varint(encoding.encode(bits)),
        }
    }

    #[inline]
    pub(crate) fn varint(&mut self, number: u32, value: u64) {
        let mut appender = self.bytes.appender(HEADER);
        Tag::new(number, WireType::Varint).write(&mut appender);
        appender.loose_varint(value);
    }

    pub(crate) fn raw(&mut self, number: u32, value: RawValue<'_>) {
        let mut field = Vec::new();
        value.append(number, &mut field);
        self.bytes.put(field);
    }

    /// The fast path for a number: encodes the one that starts `text`, if it has the usual
    /// spelling, and returns its length in the text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fast_number(
        &mut self,
        field: &FieldDescriptor,
        text: &Window,
        may_quote: bool,
    ) -> Option<usize> {
        let format = NumberFormat::of(field.get_type())?;
        let (word, len) = format.read(text, may_quote)?;
        let mut appender = self.bytes.appender(HEADER);
        Tag::new(field.get_number(), format.wire_type).write(&mut appender);
        format.write(&mut appender, word);
        Some(len)
    }

    /// The fast path for a list of numbers: encodes the one that starts `rest`, if all have the
    /// usual spelling, and returns the text after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fast_numbers<'t>(
        &mut self,
        format: &NumberFormat,
        tag: Tag,
        tail: &Tail,
        rest: &'t [u8],
        may_quote: bool,
    ) -> Option<&'t [u8]> {
        let elements = rest.strip_prefix(b"[")?;
        let (before, open) = (self.bytes.len(), self.open_tagged(tag));
        let rest = format.list(tail, elements, may_quote, &mut self.bytes);
        match rest {
            Some(_) => self.close_delimited(open),
            None => self.bytes.truncate(before),
        }
        rest
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn delimited(&mut self, number: u32, value: &[u8]) {
        let mut appender = self.bytes.appender(HEADER + value.len());
        Tag::new(number, WireType::LengthDelimited).write(&mut appender);
        let (length, width) = varint::encode(value.len() as u64);
        appender.padded(&length, width);
        appender.put(value);
    }

    /// Starts a length-delimited value, and reserves one byte for its length.
    #[inline]
    pub(crate) fn open_delimited(&mut self, number: u32) -> Open {
        self.open_tagged(Tag::new(number, WireType::LengthDelimited))
    }

    #[inline]
    pub(crate) fn open_tagged(&mut self, tag: Tag) -> Open {
        let mut appender = self.bytes.appender(HEADER);
        tag.write(&mut appender);
        appender.byte(0);
        drop(appender);
        Open(self.bytes.len())
    }

    #[inline]
    pub(crate) fn close_delimited(&mut self, Open(start): Open) {
        match self.bytes.len() - start {
            len @ ..0x80 => self.bytes[start - 1] = len as u8,
            len => self.widen_length(start, len),
        }
    }

    /// Moves a long value up to make room for its length. A byte moves once for each enclosing
    /// message.
    fn widen_length(&mut self, start: usize, len: usize) {
        let (length, width) = varint::encode(len as u64);
        self.bytes.appender(width).advance(width - 1);
        self.bytes.copy_within(start..start + len, start - 1 + width);
        self.bytes[start - 1..][..width].copy_from_slice(&length[..width]);
    }

    /// Starts a value of a message or group field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn open(&mut self, field: &FieldDescriptor) -> Open {
        if is_message_set_item(field) {
            self.bytes.put(message_set::item_start(field.get_number()));
            self.bytes.push(0);
            Open(self.bytes.len())
        } else if field.get_type() == FieldType::Group {
            self.tag(field.get_number(), WireType::StartGroup);
            Open(self.bytes.len())
        } else {
            self.open_delimited(field.get_number())
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn close(&mut self, field: &FieldDescriptor, open: Open) {
        if is_message_set_item(field) {
            self.close_delimited(open);
            self.bytes.push(message_set::ITEM_END);
        } else if field.get_type() == FieldType::Group {
            self.tag(field.get_number(), WireType::EndGroup);
        } else {
            self.close_delimited(open);
        }
    }

    /// The number of values of `field` in the output from `start` on, which is an element's index
    /// for an error.
    #[cold]
    pub(crate) fn count(&self, start: usize, field: &FieldDescriptor) -> usize {
        let mut open = 0;
        let ends_a_value = |&(number, value): &(u32, RawValue<'_>)| {
            open += i32::from(matches!(value, RawValue::StartGroup));
            open -= i32::from(matches!(value, RawValue::EndGroup));
            open == 0 && number == field.get_number()
        };
        let values = |(_, value)| match (value, Encoding::of(field.get_type())) {
            (RawValue::Delimited(mut run), Some(encoding)) => {
                std::iter::from_fn(|| encoding.read(&mut run)).count()
            }
            _ => 1,
        };
        raw::pieces(&self.bytes[start..]).filter(ends_a_value).map(values).sum()
    }

    /// Wraps the output from `start` on in an `Any`. The fields are encoded afresh, so that its
    /// bytes do not depend on the order or the spelling of the input.
    pub(crate) fn wrap_in_any(
        &mut self,
        start: usize,
        type_url: &str,
        content_type: &Descriptor,
    ) -> Result<()> {
        let fields = self.bytes[start..].to_vec();
        self.bytes.truncate(start);
        let content = DynamicMessage::parse_from_with(content_type, fields, self.options())?;
        self.delimited(1, type_url.as_bytes());
        self.delimited(2, &content.as_message_ref().try_to_byte_array()?);
        Ok(())
    }

    /// Checks that the fields from `start` on, which were given as raw bytes, can be decoded.
    pub(crate) fn check(&self, start: usize, owner: &Descriptor) -> Result<()> {
        let mut scratch = DynamicMessage::new_builder(owner);
        binary::merge_bytes(&mut scratch, &self.bytes[start..], self.options())
    }

    #[inline]
    pub(super) fn options(&self) -> ParseOptions<'_> {
        let registry = self.registry.or(self.found.as_deref());
        ParseOptions { registry, recursion_limit: self.recursion_limit, ..ParseOptions::new() }
    }
}

#[inline]
fn is_message_set_item(field: &FieldDescriptor) -> bool {
    field.is_extension() && field.get_containing_type().is_message_set()
}
