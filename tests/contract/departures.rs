//! Where Java loses data or breaks an invariant, and the sound result that is given instead.

use protomirror::ErrorKind::{IllegalArgument, InvalidProtocolBuffer};
use protomirror::prelude::*;
use protomirror::reflect::Value;

use crate::by_name::*;
use crate::storage::Storage;

on_storages!(
    a_value_of_another_enum_is_refused_in_proto3,
    a_failed_set_leaves_a_list_as_it_was,
    an_entry_of_another_map_is_refused,
    merging_copies_an_unknown_number_in_an_optional_enum,
    a_dropped_oneof_member_does_not_come_back,
    fields_can_be_cleared_while_their_list_is_walked,
    a_frame_that_ends_early_is_refused,
    a_negative_frame_length_is_refused,
    an_unknown_enum_number_prints_as_a_number,
    floats_print_with_the_fewest_digits,
);
on_storages!(
    not stock:
    merging_copies_negative_zero,
    an_unset_repeated_message_extension_is_an_empty_list,
    an_extension_set_to_an_empty_list_is_absent,
    an_extension_refuses_values_of_another_type,
    a_duplicate_key_collapses_at_once,
    unknown_fields_are_written_in_arrival_order,
    an_extension_keeps_invalid_utf8,
    incomplete_extensions_can_be_merged,
    a_map_with_an_incomplete_value_can_be_written,
);

fn a_value_of_another_enum_is_refused_in_proto3(storage: &Storage) {
    let foreign = storage.message("shapes2.Defaults", "").read("default_enum");
    let mut builder = storage.builder("shapes3.Repeated");
    let list = builder.field("repeated_enum");
    builder.merge_from_bytes(hex("82010101")).unwrap();
    refused(builder.set_field(&list, vec![&foreign]), IllegalArgument);
    refused(builder.add_repeated_field(&list, &foreign), IllegalArgument);
    refused(builder.set_repeated_field(&list, 0, &foreign), IllegalArgument);
    assert_eq!(builder.hex(), "82010101");
}

fn a_failed_set_leaves_a_list_as_it_was(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Repeated");
    let list = builder.add("repeated_int32", 9).field("repeated_int32");
    let mixed = vec![Value::I32(2), Value::String("x".into()), Value::I32(3)];
    refused(builder.set_field(&list, 1), IllegalArgument);
    refused(builder.set_field(&list, mixed.clone()), IllegalArgument);
    refused(builder.add_all(&list, mixed), IllegalArgument);
    assert_eq!(builder.hex(), "0a0109");
}

fn an_entry_of_another_map_is_refused(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Maps");
    let entry = builder.new_builder_for_field(&builder.field("string_to_string")).unwrap();
    let map = builder.field("int32_to_int32");
    refused(builder.add_repeated_field(&map, entry.build().unwrap()), IllegalArgument);
}

fn merging_copies_negative_zero(storage: &Storage) {
    let source = storage.message("shapes3.Implicit", "5d00000080");
    assert_eq!(
        storage.builder("shapes3.Implicit").merge_from(&source).unwrap().hex(),
        "5d00000080"
    );
    assert_eq!(source.to_builder().hex(), "5d00000080");
}

fn merging_copies_an_unknown_number_in_an_optional_enum(storage: &Storage) {
    let source = storage.message("shapes3.Explicit", "800163");
    assert_eq!(storage.builder("shapes3.Explicit").merge_from(source).unwrap().hex(), "800163");
}

fn a_dropped_oneof_member_does_not_come_back(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Oneofs");
    let choice = builder.get_descriptor_for_type().get_oneofs()[0].clone();
    builder.child("oneof_message").set("id", 1);
    assert_eq!(builder.clear_oneof(&choice).unwrap().child("oneof_message").hex(), "");
    builder.child("oneof_message").set("id", 1);
    assert_eq!(builder.set("oneof_int32", 2).child("oneof_message").hex(), "");
    assert_eq!(storage.message("shapes3.Oneofs", "8a01020801 0802 8a0100").hex(), "8a0100");
}

fn a_map_with_an_incomplete_value_can_be_written(storage: &Storage) {
    let incomplete = storage.builder("shapes2.Required").set("id", 1).build_partial();
    let mut holder = storage.builder("shapes2.Holder");
    let by_name = holder.field("by_name");
    holder.get_mutable_map(&by_name).unwrap().put("a", incomplete).unwrap();
    assert_eq!(holder.build_partial().hex(), "1a070a016112020801");
}

fn fields_can_be_cleared_while_their_list_is_walked(storage: &Storage) {
    let mut builder = storage.message("shapes3.Implicit", "0801 1001 1801").to_builder();
    for (field, _) in builder.build_partial().get_all_fields() {
        builder.clear_field(field).unwrap();
    }
    assert_eq!(builder.hex(), "");
}

fn a_frame_that_ends_early_is_refused(storage: &Storage) {
    let ends_between_fields = hex("05 0801");
    let result = storage.builder("shapes3.Leaf").merge_delimited_from(&ends_between_fields[..]);
    refused(result, InvalidProtocolBuffer);
}

fn a_negative_frame_length_is_refused(storage: &Storage) {
    let result = storage.builder("shapes3.Leaf").merge_delimited_from(&hex("ffffffff0f 0801")[..]);
    refused(result, InvalidProtocolBuffer);
}

fn an_unknown_enum_number_prints_as_a_number(storage: &Storage) {
    assert_eq!(storage.message("shapes3.Implicit", "800163").to_string(), "implicit_enum: 99\n");
}

fn floats_print_with_the_fewest_digits(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Implicit");
    assert_eq!(builder.set("implicit_double", 2e23).to_string(), "implicit_double: 2.0E23\n");
}

fn an_unset_repeated_message_extension_is_an_empty_list(storage: &Storage) {
    let builder = storage.builder("shapes2.Extendable");
    let value = builder.get_field(storage.extension("shapes2.ext_repeated_message")).unwrap();
    assert_eq!(value.to_value(), Value::List(Vec::new()));
}

fn an_extension_set_to_an_empty_list_is_absent(storage: &Storage) {
    let mut builder = storage.builder("shapes2.Extendable");
    builder.set_field(storage.extension("shapes2.ext_repeated_int32"), Vec::<i32>::new()).unwrap();
    assert_eq!(builder.get_all_fields().count(), 0);
    assert!(builder.as_message_ref() == builder.get_default_instance_for_type());
}

fn an_extension_refuses_values_of_another_type(storage: &Storage) {
    let open_value = storage.message("shapes3.Implicit", "800101").read("implicit_enum");
    let leaf = storage.message("shapes3.Leaf", "");
    let mut builder = storage.builder("shapes2.Extendable");
    refused(builder.set_field(storage.extension("shapes2.ext_enum"), open_value), IllegalArgument);
    refused(builder.set_field(storage.extension("shapes2.ext_enum"), 1), IllegalArgument);
    refused(builder.set_field(storage.extension("shapes2.ext_message"), leaf), IllegalArgument);
    assert_eq!(builder.hex(), "");
}

fn a_duplicate_key_collapses_at_once(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Maps");
    let map = builder.field("int32_to_int32");
    for (key, value) in [(2, 1), (1, 2), (2, 3)] {
        let mut entry = builder.new_builder_for_field(&map).unwrap();
        builder
            .add_repeated_field(&map, entry.set("key", key).set("value", value).build().unwrap())
            .unwrap();
    }
    assert_eq!(builder.get_repeated_field_count(&map).unwrap(), 2);
    assert_eq!(builder.hex(), "0a04080210030a0408011002");
}

fn unknown_fields_are_written_in_arrival_order(storage: &Storage) {
    let message = storage.message("shapes3.Leaf", "3001 2a00 2801");
    assert_eq!(message.hex(), "30012a002801");
    assert_eq!(message.to_deterministic_bytes(), hex("2801 2a00 3001"));
}

fn an_extension_keeps_invalid_utf8(storage: &Storage) {
    assert_eq!(storage.message("shapes2.Extendable", "ba0101ff").hex(), "ba0101ff");
}

fn incomplete_extensions_can_be_merged(storage: &Storage) {
    let holder = |bytes| storage.parse_partial("shapes2.Holder", &hex(bytes)).unwrap();
    let mut builder = holder("a206020801").to_builder();
    assert_eq!(builder.merge_from(holder("a206021801")).unwrap().hex(), "a2060408011801");
}
