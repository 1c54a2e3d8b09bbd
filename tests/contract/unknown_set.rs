//! `UnknownFieldSet`, its builder and its `Field`.

use protomirror::ErrorKind::{IllegalArgument, InvalidProtocolBuffer};
use protomirror::reflect::{Field, UnknownFieldSet};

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
