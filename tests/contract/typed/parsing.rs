//! The `parse_from` family, and rust-protobuf's own entry points.

use protomirror::ErrorKind::InvalidProtocolBuffer;
use protomirror::prelude::*;
use protomirror::reflect::ExtensionRegistry;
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
fn a_missing_field_is_noticed_by_every_route() {
    let mut registry = ExtensionRegistry::new();
    registry.add_file(Holder::get_descriptor().get_file());
    registry.add_file(MessageSet::get_descriptor().get_file());
    let missing = |bytes: &str| match Holder::parse_from_with(hex(bytes), &registry) {
        Ok(_) => String::new(),
        Err(error) => error.missing_fields().join(" "),
    };
    for (whole, lacking, path) in [
        ("0a04 08011200", "0a02 0801", "one.name"),
        ("0a02 0801 0a02 1200", "0a02 0801 0a02 0802", "one.name"),
        ("0a06 7801 08011200", "0a04 7801 1200", "one.id"),
        ("1204 08011200 1204 12000800", "1204 08011200 1200", "many[1].name many[1].id"),
        ("1a06 1204 08011200", "1a04 1202 0801", "by_name[0].value.name"),
        ("1a08 1204 08011200 0a00", "1a06 1202 0801 0a00", "by_name[0].value.name"),
        ("", "1a02 0a00", "by_name[0].value.name by_name[0].value.id"),
        ("2200 2801", "2801 2202 1200", "chosen.id"),
        ("7801 3206 0a04 08011200", "7801 3204 0a02 1200", "child.one.id"),
        ("3b 0a04 08011200 1001 3c", "3b 0a04 08011200 1063 3c", "seal.colour"),
        ("a206 04 08011200", "a206 02 1200", "(shapes2.extra).id"),
    ] {
        assert_eq!((missing(whole).as_str(), missing(lacking).as_str()), ("", path), "{lacking}");
    }
    assert!(MessageSet::parse_from_with(hex("0b 10d00f 1a02 0a00 0c"), &registry).is_ok());
    let error = MessageSet::parse_from_with(hex("0b 10d00f 1a00 0c"), &registry).unwrap_err();
    assert_eq!(error.missing_fields(), ["(shapes2.strict_item).name"]);
}

#[test]
fn unknown_fields_of_any_total_length_are_kept_in_order() {
    let mut bytes = Vec::new();
    for value in 0..40 {
        bytes.extend([0x78, value]);
        assert_eq!(Leaf::parse_from(&bytes).unwrap().clone().to_byte_array(), bytes);
    }
}

#[test]
fn a_copy_keeps_the_unknown_fields_and_raw_strings_of_its_children() {
    macro_rules! check {
        ($message:ty, $input:literal) => {
            let bytes = hex(&format!($input));
            let source = <$message>::parse_from(&bytes).unwrap();
            let merged = <$message>::new_builder().merge_from(&source).unwrap().build().unwrap();
            let clone = source.clone();
            drop(source);
            assert_eq!([clone.to_byte_array(), merged.to_byte_array()], [&bytes[..]; 2]);
        };
    }
    for child in ["05 0801 120161", "05 120161 7801", "05 0801 1201ff"] {
        check!(Singular, "8a01 {child}");
        check!(Repeated, "8a01 02 0801 8a01 {child} 8a01 00");
        check!(Oneofs, "3a {child}");
        check!(Maps, "1a09 0801 12 {child}");
    }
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
