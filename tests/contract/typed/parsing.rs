//! The `parse_from` family, and rust-protobuf's own entry points.

use protomirror::ErrorKind::InvalidProtocolBuffer;
use protomirror::prelude::*;
use protomirror::wire::CodedInputStream;
use protomirror_protos::shapes2::*;

use crate::by_name::*;

#[test]
fn every_source_gives_the_same_message() {
    let expected = Required::new_builder().set_id(1).set_name("a").build().unwrap();
    let (frame, bytes) = (hex("05 0801120161"), hex("0801120161"));
    assert_eq!(Required::parse_from(&bytes).unwrap(), expected);
    assert_eq!(Required::parse_from_input(&bytes[..]).unwrap(), expected);
    assert_eq!(
        Required::parse_from_coded(&mut CodedInputStream::from_bytes(&bytes)).unwrap(),
        expected
    );

    let mut stream = &frame[..];
    assert_eq!(Required::parse_delimited_from(&mut stream).unwrap(), Some(expected));
    assert_eq!(Required::parse_delimited_from(&mut stream).unwrap(), None);
}

#[test]
fn only_the_partial_form_accepts_missing_fields() {
    let bytes = hex("0801");
    assert_eq!(
        Required::parse_partial_from(&bytes).unwrap().find_initialization_errors(),
        ["name"]
    );
    refused(Required::parse_from(&bytes), InvalidProtocolBuffer);
    refused(Required::parse_from_input(&bytes[..]), InvalidProtocolBuffer);
    refused(
        Required::parse_from_coded(&mut CodedInputStream::from_bytes(&bytes)),
        InvalidProtocolBuffer,
    );
    refused(Required::parse_delimited_from(&hex("02 0801")[..]), InvalidProtocolBuffer);
}

#[test]
fn a_builder_from_a_message_is_typed_and_independent() {
    let message = Leaf::parse_from(hex("0801")).unwrap();
    assert_eq!(message.to_builder().set_label("a").hex(), "0801120161");
    assert_eq!(message.hex(), "0801");
}

/// Stock rust-protobuf would drop the group and replace the child.
#[test]
fn rust_protobufs_entry_points_reach_the_same_codec() {
    let bytes = hex("8a01020801 930108019401 8a0103120161");
    let message: Singular = protobuf::Message::parse_from_bytes(&bytes).unwrap();
    let written = protobuf::Message::write_to_bytes(&message).unwrap();
    assert_eq!(written, hex("8a01050801120161 930108019401"));
    assert!(<Singular as protobuf::Message>::parse_from_bytes(&bytes[..4]).is_err());
}
