//! Repeated fields, through typed accessors.

use protomirror::ErrorKind::IllegalArgument;
use protomirror::prelude::*;
use protomirror::reflect::Unrecognized;
use protomirror_protos::shapes2;
use protomirror_protos::shapes3::*;

use crate::by_name::*;

fn leaf(id: i32) -> Leaf {
    Leaf::new_builder().set_id(id).build().unwrap()
}

fn ids(message: &impl RepeatedOrBuilder) -> Vec<i32> {
    message.get_repeated_message_list().iter().map(|leaf| leaf.get_id()).collect()
}

#[test]
fn strings_have_a_bytes_form() {
    let mut builder = Repeated::new_builder();
    builder.add_all_repeated_string(["a", "b"]).set_repeated_string(0, "c");
    builder.add_repeated_string_bytes(b"d").unwrap();
    refused(builder.add_repeated_string_bytes(b"\xff"), IllegalArgument);
    assert_eq!(builder.get_repeated_string_list(), ["c", "b", "d"]);
    assert_eq!(
        (builder.get_repeated_string(1), builder.get_repeated_string_bytes(2)),
        ("b", &b"d"[..])
    );
}

#[test]
fn proto2_strings_keep_their_bytes_until_they_are_replaced() {
    let mut builder = shapes2::Repeated::new_builder();
    builder.add_repeated_string("a").add_repeated_string_bytes(b"\xff").unwrap();
    assert_eq!(builder.get_repeated_string_bytes(1), b"\xff");
    assert_eq!(builder.hex(), "7201617201ff");
    assert_eq!(builder.set_repeated_string(1, "\u{fffd}").hex(), "7201617203efbfbd");
}

#[test]
fn bytes_are_added_and_replaced() {
    let mut builder = Repeated::new_builder();
    builder.add_repeated_bytes(b"a").add_repeated_bytes(vec![]).set_repeated_bytes(0, b"b");
    assert_eq!(builder.get_repeated_bytes(0), b"b");
    assert_eq!(builder.hex(), "7a01627a00");
}

#[test]
fn open_enums_have_a_value_form() {
    let mut builder = Repeated::new_builder();
    builder.add_repeated_enum(Colour::RED).add_repeated_enum_value(99);
    builder.add_all_repeated_enum([Colour::RED]).add_all_repeated_enum_value([1]);
    builder.set_repeated_enum(2, Colour::GREEN).set_repeated_enum_value(3, 3);
    assert_eq!(builder.get_repeated_enum_value_list(), [1, 99, 2, 3]);
    assert_eq!(builder.get_repeated_enum_list()[0].enum_value(), Ok(Colour::RED));
    assert_eq!(
        (builder.get_repeated_enum(1), builder.get_repeated_enum_value(1)),
        (Err(Unrecognized(99)), 99)
    );
}

#[test]
fn closed_enums_are_always_recognised() {
    let message = shapes2::Repeated::parse_from(hex("920203016302")).unwrap();
    assert_eq!(
        message.get_packed_enum_list(),
        [shapes2::Colour::RED, shapes2::Colour::GREEN].map(Into::into)
    );
    assert_eq!(message.get_packed_enum(1), shapes2::Colour::GREEN);
}

#[test]
fn messages_are_added_inserted_replaced_and_removed() {
    let mut builder = Repeated::new_builder();
    builder.add_repeated_message(leaf(1)).add_all_repeated_message([leaf(2), leaf(3)]);
    builder.add_repeated_message_at(0, leaf(4)).set_repeated_message(1, leaf(5));
    assert_eq!(ids(builder.remove_repeated_message(2)), [4, 5, 3]);
    assert_eq!(builder.get_repeated_message(2), &leaf(3));
    assert_eq!(builder.clear_repeated_message().get_repeated_message_count(), 0);
}

#[test]
fn elements_can_be_given_as_builders() {
    let (mut builder, mut element) = (Repeated::new_builder(), Leaf::new_builder());
    builder.add_repeated_message_from(element.set_id(1)).unwrap();
    builder.add_repeated_message_at_from(0, element.set_id(2)).unwrap();
    assert_eq!(ids(&builder), [2, 1]);
    assert_eq!(ids(builder.set_repeated_message_from(1, element.set_id(3)).unwrap()), [2, 3]);
}

#[test]
fn element_builders_edit_in_place() {
    let mut builder = Repeated::new_builder();
    builder.add_repeated_message_builder().set_id(1);
    builder.add_repeated_message_builder_at(0).set_id(2);
    builder.get_repeated_message_builder(1).set_id(3);
    for element in builder.get_repeated_message_builder_list() {
        element.set_id(element.get_id() * 10);
    }
    assert_eq!(ids(&builder), [20, 30]);
    assert_eq!(builder.get_repeated_message_or_builder(1).get_id(), 30);
    assert_eq!(builder.get_repeated_message_or_builder_list().len(), 2);
}

#[test]
fn groups_are_listed_as_messages_are() {
    let mut builder = shapes2::Repeated::new_builder();
    builder.add_repeated_group_builder().set_id(1);
    builder.add_repeated_group_builder();
    assert_eq!(builder.get_repeated_group_count(), 2);
    assert_eq!(builder.hex(), "93010801940193019401");
}

#[test]
#[should_panic(expected = "index")]
fn inserting_past_the_end_panics() {
    Repeated::new_builder().add_repeated_message_at(1, leaf(1));
}
