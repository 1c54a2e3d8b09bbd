//! Typed extension identifiers.

use protomirror::prelude::*;
use protomirror::reflect::ExtensionRegistry;
use protomirror_protos::shapes2::{
    Colour, EXT_DEFAULT, EXT_ENUM, EXT_INT32, EXT_INT64, EXT_MESSAGE, EXT_PACKED_SINT64,
    EXT_REPEATED_MESSAGE, EXT_STRING, Extendable, Leaf, MessageSet, SetItem, scope, set_item,
};

use crate::by_name::*;

#[test]
fn a_singular_extension_is_set_read_and_cleared() {
    let mut builder = Extendable::new_builder();
    assert_eq!(
        (builder.has_extension(&EXT_DEFAULT), builder.get_extension(&EXT_DEFAULT)),
        (false, 41)
    );
    builder.set_extension(&EXT_DEFAULT, 0).set_extension(&EXT_STRING, "a");
    assert_eq!(
        (builder.has_extension(&EXT_DEFAULT), builder.get_extension(&EXT_STRING)),
        (true, "a")
    );
    assert_eq!(builder.hex(), "ba010161e80100");
    assert_eq!(builder.clear_extension(&EXT_STRING).build().unwrap().hex(), "e80100");
}

#[test]
fn a_repeated_extension_is_a_list() {
    let mut builder = Extendable::new_builder();
    builder.set_extension(&EXT_PACKED_SINT64, [-1, 2]).add_extension(&EXT_PACKED_SINT64, 3);
    let message = builder.set_extension_at(&EXT_PACKED_SINT64, 1, 4).build().unwrap();
    assert_eq!(message.get_extension(&EXT_PACKED_SINT64), [-1, 4, 3]);
    assert_eq!(message.get_extension_count(&EXT_PACKED_SINT64), 3);
    assert_eq!(message.get_extension_at(&EXT_PACKED_SINT64, 0), -1);
    assert_eq!(message.hex(), "923f03010806");
}

#[test]
fn message_and_enum_extensions_have_their_generated_types() {
    let mut builder = Extendable::new_builder();
    assert_eq!(builder.get_extension(&EXT_MESSAGE), Leaf::get_default_instance());
    builder.set_extension(&EXT_ENUM, Colour::BLUE);
    builder.get_field_builder(&EXT_MESSAGE).unwrap().set("id", 1);
    builder.add_extension(&EXT_REPEATED_MESSAGE, Leaf::new_builder().set_id(2).build().unwrap());
    assert_eq!(builder.get_extension(&EXT_ENUM), Colour::BLUE);
    assert_eq!(builder.get_extension(&EXT_MESSAGE).get_id(), 1);
    assert_eq!(builder.get_extension_at(&EXT_REPEATED_MESSAGE, 0).get_id(), 2);
}

#[test]
fn an_extension_declared_in_a_message_is_in_its_module() {
    assert_eq!(scope::LAST.get_full_name(), "shapes2.Scope.last");
    assert_eq!(Extendable::new_builder().set_extension(&scope::LAST, true).hex(), "f8ffffff0f01");
}

#[test]
fn only_registered_extensions_are_parsed() {
    let mut registry = ExtensionRegistry::new();
    registry.add(&EXT_INT32).unwrap();
    let message = Extendable::parse_from_with(hex("5001 5802"), &registry).unwrap();
    assert_eq!((message.get_extension(&EXT_INT32), message.has_extension(&EXT_INT64)), (1, false));
    assert_eq!(message.get_unknown_fields().to_byte_array(), hex("5802"));
}

#[test]
fn a_message_set_wraps_each_extension_in_an_item() {
    let (item, bytes) = (&set_item::ITEM, hex("0b 10e807 1a020801 0c"));
    let mut builder = MessageSet::new_builder();
    builder.set_extension(item, SetItem::new_builder().set_id(1).build().unwrap());
    assert_eq!(builder.build().unwrap().to_byte_array(), bytes);

    let mut registry = ExtensionRegistry::new();
    registry.add(item).unwrap();
    let type_id_last = hex("0b 1a020801 10e807 0c");
    let parsed = MessageSet::parse_from_with(type_id_last, &registry).unwrap();
    assert_eq!(parsed.get_extension(item).get_id(), 1);
}
