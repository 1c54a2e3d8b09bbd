//! Presence, defaults, enums, groups, raw strings and oneofs, through typed accessors.

use protomirror::ErrorKind::{IllegalArgument, UninitializedMessage};
use protomirror::prelude::*;
use protomirror::reflect::Unrecognized;
use protomirror_protos::shapes2::{self, *};
use protomirror_protos::shapes3::{self, Wide};

use crate::by_name::*;

/// The bytes are protoc's.
#[test]
fn each_type_is_set_written_and_read_back() {
    let mut builder = shapes3::Implicit::new_builder();
    builder.set_implicit_int32(-1).set_implicit_int64(2).set_implicit_uint32(u32::MAX);
    builder.set_implicit_uint64(4).set_implicit_sint32(-5).set_implicit_sint64(-6);
    builder.set_implicit_fixed32(7).set_implicit_fixed64(8).set_implicit_sfixed32(-9);
    builder.set_implicit_sfixed64(-10).set_implicit_float(1.5).set_implicit_double(-0.0);
    builder.set_implicit_bool(true).set_implicit_string("a").set_implicit_bytes(vec![0]);
    builder.set_implicit_enum(shapes3::Colour::INFRARED);
    let bytes = hex(
        "08ffffffffffffffffff01100218ffffffff0f20042809300b3d070000004108000000000000004df7ffffff \
         51f6ffffffffffffff5d0000c03f61000000000000008068017201617a01008001ffffffffffffffffff01",
    );
    assert_eq!(builder.build().unwrap().to_byte_array(), bytes);

    let it = shapes3::Implicit::parse_from(bytes).unwrap();
    assert_eq!(
        [it.get_implicit_int32(), it.get_implicit_sint32(), it.get_implicit_sfixed32()],
        [-1, -5, -9]
    );
    assert_eq!(
        [it.get_implicit_int64(), it.get_implicit_sint64(), it.get_implicit_sfixed64()],
        [2, -6, -10]
    );
    assert_eq!([it.get_implicit_uint32(), it.get_implicit_fixed32()], [u32::MAX, 7]);
    assert_eq!([it.get_implicit_uint64(), it.get_implicit_fixed64()], [4, 8]);
    assert!(it.get_implicit_float() == 1.5 && it.get_implicit_double().is_sign_negative());
    assert_eq!(
        (it.get_implicit_bool(), it.get_implicit_string(), it.get_implicit_bytes()),
        (true, "a", &[0][..])
    );
    assert_eq!(it.get_implicit_enum(), Ok(shapes3::Colour::INFRARED));
}

#[test]
fn an_optional_zero_is_present_until_it_is_cleared() {
    let mut builder = shapes3::Explicit::new_builder();
    assert!(!builder.has_optional_int32());
    assert!(builder.set_optional_int32(0).set_optional_string("").has_optional_int32());
    assert_eq!(builder.hex(), "08007200");
    assert!(!builder.clear_optional_string().has_optional_string());
}

#[test]
fn an_unset_field_gives_its_declared_default() {
    let mut builder = Defaults::new_builder();
    builder.set_default_int32(1).clear_default_int32();
    assert_eq!((builder.get_default_int32(), builder.has_default_int32()), (-32, false));
    assert_eq!((builder.get_default_int64(), builder.get_default_uint64()), (i64::MIN, u64::MAX));
    assert_eq!((builder.get_default_fixed32(), builder.get_default_fixed64()), (32, 64));
    assert_eq!((builder.get_default_double(), builder.get_default_bool()), (-2.5e10, true));
    assert_eq!(builder.get_default_string(), "café \"au\" lait");
    assert_eq!(builder.get_default_string_bytes(), "café \"au\" lait".as_bytes());
    assert_eq!(builder.get_default_bytes(), b"\0\xff\n");
    assert_eq!(builder.get_default_enum(), Colour::BLUE);
    assert!(
        builder.get_default_infinity() == f32::NEG_INFINITY && builder.get_default_nan().is_nan()
    );
    assert_eq!(Singular::new_builder().get_optional_enum(), Colour::RED);
}

#[test]
fn an_enum_converts_to_and_from_numbers_and_descriptors() {
    assert_eq!((Colour::for_number(-1), Colour::for_number(0)), (Some(Colour::INFRARED), None));
    assert_eq!(Colour::GREEN.get_number(), 2);
    assert_eq!(Colour::value_of(Colour::BLUE.get_value_descriptor()).unwrap(), Colour::BLUE);
    refused(Colour::value_of(Level::ON.get_value_descriptor()), IllegalArgument);
}

#[test]
fn an_alias_is_its_first_name() {
    assert_eq!(Level::ENABLED, Level::ON);
    assert_eq!(Level::ENABLED.get_value_descriptor().get_name(), "ON");
}

#[test]
fn an_unrecognised_number_shows_in_fields_and_oneofs() {
    let message = shapes3::Implicit::parse_from(hex("800163")).unwrap();
    assert_eq!(
        (message.get_implicit_enum(), message.get_implicit_enum_value()),
        (Err(Unrecognized(99)), 99)
    );
    let mut builder = shapes3::Oneofs::new_builder();
    assert_eq!(builder.set_oneof_enum_value(99).get_oneof_enum(), Err(Unrecognized(99)));
    assert_eq!(builder.hex(), "800163");
}

#[test]
fn a_group_has_a_messages_accessors() {
    let mut builder = Singular::new_builder();
    builder.get_optional_group_builder().set_id(1);
    assert!(builder.has_optional_group());
    assert_eq!(builder.hex(), "930108019401");
    assert_eq!(builder.clear_optional_group().hex(), "");
}

#[test]
fn a_proto2_string_keeps_bytes_that_are_not_utf8() {
    let mut builder = Leaf::new_builder();
    builder.set_label_bytes(b"a\xff").unwrap();
    assert_eq!((builder.get_label(), builder.get_label_bytes()), ("a\u{fffd}", &b"a\xff"[..]));
    assert_eq!(builder.build().unwrap().hex(), "120261ff");
    assert_eq!(builder.set_label("a\u{fffd}").hex(), "120461efbfbd");
}

#[test]
fn a_oneof_member_that_is_not_set_gives_its_default() {
    let mut builder = shapes2::Oneofs::new_builder();
    builder.set_oneof_string("a").set_other_double(1.0);
    assert_eq!((builder.get_oneof_int32(), builder.get_oneof_string()), (7, "a"));
    builder.set_oneof_int32(0);
    assert_eq!((builder.get_oneof_int32(), builder.get_oneof_string()), (0, "seven"));
    assert_eq!(builder.get_choice_case(), oneofs::ChoiceCase::ONEOF_INT32);
    assert_eq!(builder.clear_choice().get_other_case(), oneofs::OtherCase::OTHER_DOUBLE);
}

#[test]
fn reading_a_child_leaves_it_absent() {
    let builder = Singular::new_builder();
    assert_eq!(builder.get_child().get_child().get_optional_message_or_builder().get_id(), 0);
    assert!(!builder.has_child());
}

#[test]
fn a_child_given_as_a_builder_must_be_complete() {
    let mut holder = Holder::new_builder();
    refused(holder.set_one_from(&Required::new_builder()), UninitializedMessage);
    assert!(!holder.has_one());
    assert!(!holder.set_one(Required::new_builder().build_partial()).is_initialized());
}

#[test]
fn presence_works_past_the_sixty_fourth_field() {
    let mut builder = Wide::new_builder();
    builder.set_f1(0).set_f64(false).set_f65(0).set_f66(true);
    assert_eq!(builder.listed(), ["f1", "f64", "f65", "f66"]);
    assert!(builder.has_f65() && !builder.has_f63());
}
