//! `UnknownFieldSet`, its builder and its `Field`.

use protomirror::ErrorKind::{IllegalArgument, InvalidProtocolBuffer};
use protomirror::reflect::{Field, UnknownFieldSet};
use protomirror::well_known::Int32Value;
use protomirror::wire::{CodedInputStream, CodedOutputStream};

use crate::by_name::*;

fn set(bytes: &str) -> UnknownFieldSet {
    UnknownFieldSet::parse_from(hex(bytes)).unwrap()
}

#[test]
fn a_field_holds_all_five_kinds() {
    let parsed = set("2b08012c 2a0161 290300000000000000 2d02000000 2801");
    let field = parsed.get_field(5);
    assert_eq!(field.get_varint_list(), [1]);
    assert_eq!(field.get_fixed32_list(), [2]);
    assert_eq!(field.get_fixed64_list(), [3]);
    assert_eq!(field.get_length_delimited_list(), [&b"a"[..]]);
    assert_eq!(field.get_group_list(), [set("0801")]);

    let mut built = Field::new_builder();
    built
        .add_group(set("0801"))
        .add_length_delimited("a")
        .add_fixed64(3)
        .add_fixed32(2)
        .add_varint(1);
    assert_eq!(&built.build(), field);
    assert_eq!(parsed.to_byte_array(), hex("2801 2d02000000 290300000000000000 2a0161 2b08012c"));
}

#[test]
fn adding_replaces_merging_appends_and_clearing_removes() {
    let two = Field::new_builder().add_varint(2).build();
    let mut builder = set("2801").to_builder();
    assert_eq!(builder.merge_field(5, &two).unwrap().build(), set("2801 2802"));
    assert_eq!(builder.add_field(5, two).unwrap().build(), set("2802"));
    assert!(builder.clear_field(5).unwrap().build().is_empty());
}

#[test]
fn a_number_that_no_field_can_have_is_refused() {
    let mut builder = UnknownFieldSet::new_builder();
    refused(builder.add_field(0, Field::default()), IllegalArgument);
    refused(builder.merge_varint_field(u32::MAX, 1), IllegalArgument);
}

#[test]
fn an_absent_number_has_an_empty_field() {
    assert!(!set("2801").has_field(6));
    assert_eq!(set("2801").get_field(6), Field::get_default_instance());
}

#[test]
fn a_negative_varint_is_sign_extended() {
    let built = UnknownFieldSet::new_builder().merge_varint_field(5, -1).unwrap().build();
    assert_eq!(built.to_byte_array(), hex("28ffffffffffffffffff01"));
}

#[test]
fn a_group_must_end_with_its_own_number() {
    refused(UnknownFieldSet::parse_from(hex("2b34")), InvalidProtocolBuffer);
}

fn written(write: impl FnOnce(&mut CodedOutputStream<'_>) -> protomirror::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut CodedOutputStream::new(&mut bytes)).unwrap();
    bytes
}

#[test]
fn sets_and_fields_go_through_streams() {
    let bytes = hex("e2120208011807e212002a0161");
    let parsed = UnknownFieldSet::parse_from_input(&bytes[..]).unwrap();
    let mut input = CodedInputStream::from_bytes(&bytes);
    assert_eq!(UnknownFieldSet::parse_from_coded(&mut input).unwrap(), parsed);
    assert_eq!(written(|out| parsed.write_to_coded(out)), hex("18072a0161e212020801e21200"));
    assert_eq!(written(|out| parsed.get_field(300).write_to(4, out)), hex("220208012200"));
    assert_eq!(parsed.get_field(300).get_serialized_size(4).unwrap(), 6);
}

#[test]
fn length_delimited_values_are_written_as_message_set_items() {
    let parsed = set("e2120208011807e212002a0161");
    let items = hex("0b10051a01610c 0b10ac021a0208010c 0b10ac021a000c");
    assert_eq!(written(|out| parsed.write_as_message_set_to(out)), items);
    assert_eq!(parsed.get_serialized_size_as_message_set(), 23);

    let one = Int32Value { value: 1, ..Default::default() };
    let item = written(|out| out.write_message_set_extension(300, &one).map(drop));
    assert_eq!(item, hex("0b10ac021a0208010c"));
    assert_eq!(CodedOutputStream::compute_message_set_extension_size(300, &one), 9);
}
