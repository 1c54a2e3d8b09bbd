//! Whole messages on the coded streams.

use super::write::Order;
use crate::Result;
use crate::message::storage::INTERNAL;
use crate::message::value::{Builder, MessageOrBuilder, MessageRef};
use crate::message::{Decoder, ParseOptions};
use crate::wire::message_set::item_start;
use crate::wire::{CodedInputStream, CodedOutputStream, WireType};

pub(crate) fn merge_coded(
    builder: &mut dyn Builder,
    input: &mut CodedInputStream<'_>,
    options: ParseOptions<'_>,
) -> Result<()> {
    let (options, base) = (options.recursion_limit(input.recursion_limit()), input.offset());
    builder.edit_in_bulk(INTERNAL, &mut |builder| {
        let bytes = input.remainder()?;
        let mut rest = bytes;
        let mut decoder = Decoder::new(bytes, options)?.starting_at(base);
        let (_, end) = decoder.merge_fields(builder, &mut rest)?;
        let len = bytes.len() - rest.len();
        input.consume(len, end.map_or(0, |number| WireType::EndGroup.tag(number)));
        Ok(())
    })
}

impl CodedInputStream<'_> {
    /// Reads a length, and merges a message of that length into `builder`.
    #[doc(alias = "readMessage")]
    pub fn read_message<'r>(
        &mut self,
        builder: &mut dyn Builder,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<()> {
        let len = self.read_length()?;
        let outer = self.push_limit(len)?;
        let result = self.nested(|input| merge_coded(builder, input, options.into()));
        self.pop_limit(outer);
        result.and_then(|()| self.check_last_tag_was(0))
    }

    /// Merges into `builder` the group whose start tag has been read.
    #[doc(alias = "readGroup")]
    pub fn read_group<'r>(
        &mut self,
        number: u32,
        builder: &mut dyn Builder,
        options: impl Into<ParseOptions<'r>>,
    ) -> Result<()> {
        self.nested(|input| merge_coded(builder, input, options.into()))?;
        self.check_last_tag_was(WireType::EndGroup.tag(number))
    }
}

impl CodedOutputStream<'_> {
    /// Writes a message field.
    #[doc(alias = "writeMessage")]
    pub fn write_message(
        &mut self,
        number: u32,
        value: impl MessageOrBuilder,
    ) -> Result<&mut Self> {
        self.write_tag(number, WireType::LengthDelimited)?.write_message_no_tag(value)
    }

    /// Writes a length and the message.
    #[doc(alias = "writeMessageNoTag")]
    pub fn write_message_no_tag(&mut self, value: impl MessageOrBuilder) -> Result<&mut Self> {
        let encoded = value.as_message_ref().encode_within_limit(self.order())?;
        self.write_bytes_no_tag(&encoded.as_bytes())
    }

    /// Writes a group field.
    #[doc(alias = "writeGroup")]
    pub fn write_group(&mut self, number: u32, value: impl MessageOrBuilder) -> Result<&mut Self> {
        value.as_message_ref().write_to_coded(self.write_tag(number, WireType::StartGroup)?)?;
        self.write_tag(number, WireType::EndGroup)
    }

    /// Writes a message as the item of a MessageSet.
    #[doc(alias = "writeMessageSetExtension")]
    pub fn write_message_set_extension(
        &mut self,
        number: u32,
        value: impl MessageOrBuilder,
    ) -> Result<&mut Self> {
        let encoded = value.as_message_ref().encode_within_limit(self.order())?;
        self.write_raw_message_set_extension(number, &encoded.as_bytes())
    }

    /// The size of a message as the item of a MessageSet.
    #[doc(alias = "computeMessageSetExtensionSize")]
    pub fn compute_message_set_extension_size(number: u32, value: impl MessageOrBuilder) -> usize {
        item_start(number).len() + Self::compute_message_size_no_tag(value) + 1
    }

    /// The size of a message field.
    #[doc(alias = "computeMessageSize")]
    pub fn compute_message_size(number: u32, value: impl MessageOrBuilder) -> usize {
        Self::compute_tag_size(number) + Self::compute_message_size_no_tag(value)
    }

    /// The size of a length and the message.
    #[doc(alias = "computeMessageSizeNoTag")]
    pub fn compute_message_size_no_tag(value: impl MessageOrBuilder) -> usize {
        let size = value.as_message_ref().get_serialized_size();
        Self::compute_uint64_size_no_tag(size as u64) + size
    }

    /// The size of a group field.
    #[doc(alias = "computeGroupSize")]
    pub fn compute_group_size(number: u32, value: impl MessageOrBuilder) -> usize {
        2 * Self::compute_tag_size(number) + value.as_message_ref().get_serialized_size()
    }

    fn order(&self) -> Order {
        if self.is_deterministic() { Order::Java } else { Order::Arrival }
    }
}

impl MessageRef<'_> {
    /// Writes the binary format to a coded stream, deterministically if the stream asks for that.
    #[doc(alias = "writeTo")]
    pub fn write_to_coded(self, output: &mut CodedOutputStream<'_>) -> Result<()> {
        output.write_raw_bytes(&self.encode_within_limit(output.order())?.as_bytes()).map(drop)
    }
}
