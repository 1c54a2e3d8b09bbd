//! Strings in a descriptor that are not UTF-8, such as Latin-1 comments.

use protobuf::Message;
use protobuf::well_known_types::empty::Empty;

/// Puts `bytes` in the string field `number` of `message`, through `set` if they are UTF-8.
///
/// Other bytes go in by way of the parser, which keeps them as they are for writing.
pub(super) fn set_string<M: Message>(
    message: &mut M,
    number: i32,
    bytes: Vec<u8>,
    set: impl FnOnce(&mut M, String),
) {
    let invalid = match String::from_utf8(bytes) {
        Ok(text) => return set(message, text),
        Err(error) => error.into_bytes(),
    };
    let merged = message.merge_from_bytes(&encode_field(number as u32, &invalid));
    merged.expect("descriptor.proto is proto2, whose strings take any bytes");
}

/// Encodes `bytes` as the length-delimited field `number`.
pub(super) fn encode_field(number: u32, bytes: &[u8]) -> Vec<u8> {
    let mut carrier = Empty::new();
    carrier.special_fields.mut_unknown_fields().add_length_delimited(number, bytes.to_vec());
    carrier.write_to_bytes().unwrap_or_default()
}
