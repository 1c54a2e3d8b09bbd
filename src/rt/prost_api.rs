//! `prost::Message` over our parser.

use bytes::{Buf, BufMut};
use prost::DecodeError;
pub use prost::encoding::{DecodeContext, WireType};
use prost::encoding::{decode_key, decode_varint, encode_key, encode_varint};
pub use prost::{Message, Name, UnknownEnumValue};

use super::builder_of;
use crate::reflect::{BuilderExt, GeneratedMessage, ParseOptions};

pub type Merged = Result<(), DecodeError>;

/// Merges all of `input`. As in prost, a required field may be missing.
pub fn merge<M: GeneratedMessage>(message: &mut M, mut input: impl Buf) -> Merged {
    merge_bytes(message, &input.copy_to_bytes(input.remaining()))
}

/// Merges the field whose tag prost has just read. That is how it parses a message inside its own.
pub fn merge_field<M: GeneratedMessage>(
    message: &mut M,
    mut number: u32,
    mut wire_type: WireType,
    input: &mut impl Buf,
) -> Merged {
    let (mut field, mut open_groups) = (Vec::new(), 0_isize);
    loop {
        encode_key(number, wire_type, &mut field);
        let mut copy_varint = || decode_varint(input).inspect(|&it| encode_varint(it, &mut field));
        let len = match wire_type {
            WireType::Varint => copy_varint().map(|_| 0)?,
            WireType::LengthDelimited => copy_varint()?,
            WireType::ThirtyTwoBit => 4,
            WireType::SixtyFourBit => 8,
            WireType::StartGroup | WireType::EndGroup => {
                open_groups += if wire_type == WireType::StartGroup { 1 } else { -1 };
                0
            }
        };
        field.put(input.take(usize::try_from(len).unwrap_or(usize::MAX)));
        // The parser reports a value that is cut short, and a group that is not closed.
        if open_groups <= 0 || !input.has_remaining() {
            return merge_bytes(message, &field);
        }
        (number, wire_type) = decode_key(input)?;
    }
}

#[allow(deprecated, reason = "prost has no other constructor for an error with a description")]
fn merge_bytes<M: GeneratedMessage>(message: &mut M, bytes: &[u8]) -> Merged {
    let merged =
        builder_of(message).merge_from_bytes_with(bytes, ParseOptions::new().allow_partial(true));
    merged.map(drop).map_err(|error| {
        DecodeError::new(format!("invalid {}: {error}", M::get_descriptor().get_full_name()))
    })
}
