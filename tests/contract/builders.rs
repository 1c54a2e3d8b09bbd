//! What Java's builders do that a trace cannot say: new and cloned builders, and other storages.

use protomirror::ErrorKind::{
    IllegalArgument, InvalidProtocolBuffer, UninitializedMessage, UnsupportedOperation,
};
use protomirror::prelude::*;
use protomirror::reflect::Value;

use crate::by_name::*;
use crate::storage::Storage;
use crate::traces;

on_storages!(
    only_message_fields_have_new_builders,
    a_new_builder_starts_empty_and_is_not_attached,
    a_message_or_clone_is_unaffected_by_later_edits,
    a_builder_made_from_a_message_does_not_change_it,
    a_list_can_be_set_to_its_own_contents,
    a_short_is_widened,
    descriptors_match_by_identity_not_by_name,
    a_message_of_another_storage_is_accepted,
    an_entry_built_by_reflection_has_its_key_and_value,
    missing_fields_are_named_in_the_error,
    an_unknown_open_enum_value_has_javas_name,
    a_synthetic_oneof_is_not_a_real_one,
    an_error_names_the_field_and_what_was_expected,
);
on_storages!(not stock: a_message_extension_has_builders, an_extension_needs_a_registry);

fn only_message_fields_have_new_builders(storage: &Storage) {
    let type_for = |message_type, name| {
        let builder = storage.builder(message_type);
        let child = builder.new_builder_for_field(&builder.field(name));
        child.map(|child| child.get_descriptor_for_type().get_name().to_owned())
    };
    refused(type_for("shapes3.Implicit", "implicit_int32"), UnsupportedOperation);
    refused(type_for("shapes3.Repeated", "repeated_int32"), UnsupportedOperation);
    assert_eq!(type_for("shapes3.Implicit", "implicit_message").unwrap(), "Leaf");
    assert_eq!(type_for("shapes3.Repeated", "repeated_message").unwrap(), "Leaf");
    assert_eq!(type_for("shapes3.Maps", "int32_to_int32").unwrap(), "Int32ToInt32Entry");

    let stranger = storage.builder("shapes3.Implicit").field("child");
    refused(storage.builder("shapes3.Leaf").new_builder_for_field(&stranger), IllegalArgument);
}

fn a_new_builder_starts_empty_and_is_not_attached(storage: &Storage) {
    let mut parent = storage.builder("shapes3.Implicit");
    parent.child("implicit_message").set("id", 1);
    let mut child = parent.new_builder_for_field(&parent.field("implicit_message")).unwrap();
    assert_eq!(child.hex(), "");
    child.set("id", 2);
    assert_eq!(parent.hex(), "8a01020801");
}

fn a_message_or_clone_is_unaffected_by_later_edits(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Shuffled");
    builder.add("fourth", 1).child("second").set("first", true);
    let (message, clone) = (builder.build().unwrap(), builder.clone());
    assert_eq!(builder.hex(), "7a0208018280010101");

    builder.add("fourth", 2).child("second").set("third", 3);
    assert_eq!(message.hex(), "7a0208018280010101");
    assert_eq!(clone.hex(), "7a0208018280010101");
    assert_eq!(builder.hex(), "7a050801800103828001020102");
}

fn a_builder_made_from_a_message_does_not_change_it(storage: &Storage) {
    let message = storage.message("shapes3.Repeated", "8a01020801 8a01020802");
    let mut builder = message.to_builder();
    builder.get_repeated_field_builder(&message.field("repeated_message"), 1).unwrap().set("id", 3);
    assert_eq!(builder.hex(), "8a010208018a01020803");
    assert_eq!(message.hex(), "8a010208018a01020802");
}

fn a_list_can_be_set_to_its_own_contents(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Repeated");
    let list = builder.set("repeated_int32", vec![1, 2]).read("repeated_int32");
    assert_eq!(builder.set("repeated_int32", list).hex(), "0a020102");
}

fn a_short_is_widened(storage: &Storage) {
    assert_eq!(storage.builder("shapes3.Leaf").set("id", -2_i16).read("id"), Value::I32(-2));
}

fn descriptors_match_by_identity_not_by_name(storage: &Storage) {
    let other_pool = crate::player::Schema::dynamic(traces::pool("protos"));
    let twin = other_pool.new_builder("shapes3.Leaf").unwrap().set("id", 1).build().unwrap();
    let (mut leaf, mut parent) =
        (storage.builder("shapes3.Leaf"), storage.builder("shapes3.Implicit"));
    let child = parent.field("implicit_message");
    for error in [
        refused(leaf.set_field(&twin.field("id"), 1), IllegalArgument),
        refused(leaf.merge_from(&twin), IllegalArgument),
        refused(parent.set_field(&child, &twin), IllegalArgument),
    ] {
        assert!(error.message().contains("different pool"), "{error}");
    }

    let converted = twin.convert_to(leaf.get_descriptor_for_type(), &storage.schema.registry);
    assert_eq!(leaf.merge_from(converted.unwrap()).unwrap().hex(), "0801");
}

fn a_message_of_another_storage_is_accepted(storage: &Storage) {
    let leaf = storage.dynamic_twin(&*storage.message("shapes3.Leaf", "0801"));
    assert_eq!(
        storage.builder("shapes3.Implicit").set("implicit_message", &leaf).hex(),
        "8a01020801"
    );
    assert_eq!(
        storage.builder("shapes3.Repeated").add("repeated_message", &leaf).hex(),
        "8a01020801"
    );
    assert_eq!(storage.builder("shapes3.Leaf").merge_from(&leaf).unwrap().hex(), "0801");

    let mut dynamic = storage.dynamic_twin(&*storage.message("shapes3.Implicit", "")).to_builder();
    dynamic.set("implicit_message", storage.message("shapes3.Leaf", "0801"));
    dynamic.merge_from(storage.message("shapes3.Implicit", "8a0103120161")).unwrap();
    assert_eq!(dynamic.hex(), "8a01050801120161");
}

fn an_entry_built_by_reflection_has_its_key_and_value(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Maps");
    let map = builder.field("int32_to_int32");
    let entry = builder.new_builder_for_field(&map).unwrap();
    assert!(!entry.has("key"));
    let entry = entry.build().unwrap();
    assert!(entry.has("key") && entry.has("value"));

    builder.add_repeated_field(&map, entry).unwrap();
    let stored = builder.get_repeated_field(&map, 0).unwrap().as_message().unwrap();
    assert_eq!(stored.listed(), ["key", "value"]);
    assert_eq!(builder.hex(), "0a0408001000");
}

fn missing_fields_are_named_in_the_error(storage: &Storage) {
    const WORDING: &str = "Message missing required fields: name, id";
    let builder = storage.builder("shapes2.Required");
    let error = refused(builder.build(), UninitializedMessage);
    assert_eq!(error.to_string(), WORDING);
    assert_eq!(error.missing_fields(), ["name", "id"]);
    assert_eq!(builder.get_initialization_error_string(), "name, id");
    assert_eq!(builder.new_uninitialized_message_exception().to_string(), WORDING);
    assert_eq!(
        refused(storage.parse("shapes2.Required", b""), InvalidProtocolBuffer).message(),
        WORDING
    );
}

fn an_unknown_open_enum_value_has_javas_name(storage: &Storage) {
    let message = storage.message("shapes3.Implicit", "800163");
    let value = message.get_field(&message.field("implicit_enum")).unwrap().as_enum().unwrap();
    assert_eq!(value.get_name(), "UNKNOWN_ENUM_VALUE_Colour_99");
    assert_eq!((value.get_number(), value.get_index()), (99, None));
    assert!(value.get_type().find_value_by_number(99).is_none());
}

fn a_synthetic_oneof_is_not_a_real_one(storage: &Storage) {
    let builder = storage.builder("shapes3.Shuffled");
    let message_type = builder.get_descriptor_for_type();
    assert_eq!((message_type.get_oneofs().len(), message_type.get_real_oneofs().len()), (2, 1));
}

fn an_error_names_the_field_and_what_was_expected(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Leaf");
    let id = builder.field("id");
    let error = refused(builder.set_field(&id, "one"), IllegalArgument);
    assert_eq!(error.field(), Some("shapes3.Leaf.id"));
    assert!(error.message().contains("expected int32"), "{error}");
    let error = refused(builder.add_repeated_field(&id, 1), UnsupportedOperation);
    assert_eq!(error.field(), Some("shapes3.Leaf.id"));
    assert!(error.message().contains("expected a repeated field"), "{error}");
}

fn a_message_extension_has_builders(storage: &Storage) {
    let extension = storage.extension("shapes2.ext_message");
    let mut builder = storage.builder("shapes2.Extendable");
    let leaf = builder.new_builder_for_field(extension).unwrap().set("id", 1).build().unwrap();
    builder
        .set_field(extension, leaf)
        .unwrap()
        .get_field_builder(extension)
        .unwrap()
        .set("label", "a");
    assert_eq!(builder.hex(), "d201050801120161");
}

fn an_extension_needs_a_registry(storage: &Storage) {
    let bytes = hex("5002 a2060161");
    let mut builder = storage.builder("shapes2.Extendable");
    builder.merge_from_bytes(&bytes).unwrap();
    assert_eq!((builder.listed(), &*builder.hex()), (vec!["middle"], "a20601615002"));

    builder.clear().merge_from_bytes_with(&bytes, &storage.schema.registry).unwrap();
    assert_eq!((builder.listed(), &*builder.hex()), (vec!["ext_int32", "middle"], "5002a2060161"));
}
