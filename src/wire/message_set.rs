//! The framing of a MessageSet, in which each extension is a group of its number and its bytes.

use super::raw::RawValue;
use super::{CodedOutputStream, WireType};
use crate::Result;

pub(crate) const ITEM: (u32, WireType) = (1, WireType::StartGroup);
pub(crate) const TYPE_ID: u32 = 2;
pub(crate) const MESSAGE: u32 = 3;

/// What follows the message of an item.
pub(crate) const ITEM_END: u8 = WireType::EndGroup.tag(ITEM.0) as u8;

/// What comes before the length and the message of the extension `number`.
pub(crate) fn item_start(number: u32) -> Vec<u8> {
    let mut start = vec![ITEM.1.tag(ITEM.0) as u8];
    RawValue::Varint(number.into()).append(TYPE_ID, &mut start);
    start.push(WireType::LengthDelimited.tag(MESSAGE) as u8);
    start
}

impl CodedOutputStream<'_> {
    /// Writes an encoded message as the item of a MessageSet.
    #[doc(alias = "writeRawMessageSetExtension")]
    pub fn write_raw_message_set_extension(
        &mut self,
        number: u32,
        value: &[u8],
    ) -> Result<&mut Self> {
        self.write_raw_bytes(&item_start(number))?
            .write_bytes_no_tag(value)?
            .write_raw_byte(ITEM_END)
    }

    /// The size of an encoded message as the item of a MessageSet.
    #[doc(alias = "computeRawMessageSetExtensionSize")]
    pub fn compute_raw_message_set_extension_size(number: u32, value: &[u8]) -> usize {
        item_start(number).len() + Self::compute_bytes_size_no_tag(value) + 1
    }
}
