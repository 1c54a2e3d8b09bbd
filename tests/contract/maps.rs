//! Maps, read and edited by key.

use protomirror::ErrorKind::{IllegalArgument, UnsupportedOperation};
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;

use crate::by_name::*;
use crate::storage::Storage;

on_storages!(
    keys_are_put_found_and_removed,
    a_value_is_edited_in_place,
    a_key_or_value_of_the_wrong_type_is_refused,
    only_a_map_has_keys,
    a_large_map_finds_every_key,
);
on_storages!(not stock: entries_keep_their_first_position, a_parsed_map_is_edited_as_a_linked_hash_map, removals_keep_the_order, an_entry_needs_the_required_fields_of_its_value);

fn keys_are_put_found_and_removed(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Maps");
    let field = builder.field("string_to_string");
    let mut map = builder.get_mutable_map(&field).unwrap();
    map.put("a", "1").unwrap().put("b", "2").unwrap().put("a", "3").unwrap();
    map.remove("b").unwrap().remove("absent").unwrap();

    let map = builder.get_map(&field).unwrap();
    assert_eq!(map.get("a").unwrap(), Some(ValueRef::String("3")));
    assert!(!map.contains_key("b").unwrap());
    assert_eq!(builder.hex(), "62060a0161120133");
}

fn a_value_is_edited_in_place(storage: &Storage) {
    let mut builder = storage.message("shapes3.Maps", "8a01070a016112020801").to_builder();
    let field = builder.field("string_to_message");
    builder.get_mutable_map(&field).unwrap().into_value_builder("a").unwrap().set("label", "b");
    assert_eq!(builder.hex(), "8a010a0a016112050801120162");
}

fn a_key_or_value_of_the_wrong_type_is_refused(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Maps");
    let field = builder.field("int32_to_int32");
    let mut map = builder.get_mutable_map(&field).unwrap();
    refused(map.put("a", 1), IllegalArgument);
    refused(map.put(1, "a"), IllegalArgument);
    refused(map.as_map().get("a"), IllegalArgument);
    assert_eq!(builder.hex(), "");
}

fn only_a_map_has_keys(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Repeated");
    let list = builder.field("repeated_message");
    refused(builder.get_map(&list), UnsupportedOperation);
    refused(builder.get_mutable_map(&list), UnsupportedOperation);
}

fn a_large_map_finds_every_key(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Maps");
    let field = builder.field("sint64_to_sint64");
    for key in -200..200_i64 {
        builder.get_mutable_map(&field).unwrap().put(key * 7, key).unwrap();
    }
    let parsed = storage.message("shapes3.Maps", &builder.hex());
    for map in [builder.get_map(&field).unwrap(), parsed.get_map(&field).unwrap()] {
        assert!((-200..200_i64).all(|key| map.get(key * 7).unwrap() == Some(ValueRef::I64(key))));
        assert_eq!((map.len(), map.get(1_i64).unwrap()), (400, None));
    }
}

fn entries_keep_their_first_position(storage: &Storage) {
    let mut builder = storage.builder("shapes3.Maps");
    let field = builder.field("int32_to_int32");
    let mut map = builder.get_mutable_map(&field).unwrap();
    for (key, value) in [(3, 0), (9, 0), (1, 0), (2, 0), (3, 1)] {
        map.put(key, value).unwrap();
    }
    map.remove(9).unwrap();
    assert_eq!(builder.hex(), "0a04080310010a04080110000a0408021000");
}

fn a_parsed_map_is_edited_as_a_linked_hash_map(storage: &Storage) {
    for len in [3, 40] {
        let mut expected: Vec<(i32, i32)> = (1..=len).map(|key| (key, -key)).collect();
        let mut builder = storage.builder("shapes3.Maps");
        let field = builder.field("int32_to_int32");
        for &(key, value) in &expected {
            builder.get_mutable_map(&field).unwrap().put(key, value).unwrap();
        }
        let parsed = storage.message("shapes3.Maps", &builder.hex());
        let mut builder = parsed.to_builder();
        let edits = [
            (2, Some(7)),
            (99, Some(8)),
            (98, Some(9)),
            (99, None),
            (50, None),
            (1, None),
            (1, Some(0)),
        ];
        for (key, value) in edits {
            let mut map = builder.get_mutable_map(&field).unwrap();
            match (value, expected.iter().position(|it| it.0 == key)) {
                (Some(value), Some(at)) => expected[at].1 = value,
                (Some(value), None) => expected.push((key, value)),
                (None, _) => expected.retain(|it| it.0 != key),
            }
            match value {
                Some(value) => map.put(key, value).unwrap(),
                None => map.remove(key).unwrap(),
            };
            let entries =
                expected.iter().map(|&(key, value)| (ValueRef::I32(key), ValueRef::I32(value)));
            assert!(map.as_map().iter().eq(entries), "{map:?}");
            assert_eq!(map.as_map().get(key).unwrap(), value.map(ValueRef::I32));
        }
        assert_eq!(parsed.get_map(&field).unwrap().get(2).unwrap(), Some(ValueRef::I32(-2)));
    }
}

fn removals_keep_the_order(storage: &Storage) {
    let mut filled = storage.builder("shapes3.Maps");
    let field = filled.field("int32_to_int32");
    for key in 0..200 {
        filled.get_mutable_map(&field).unwrap().put(key, -key).unwrap();
    }
    let parsed = storage
        .parse("shapes3.Maps", &filled.as_message_ref().to_byte_array())
        .unwrap()
        .to_builder();
    for mut builder in [filled, parsed] {
        let mut keys: Vec<_> = (0..200).collect();
        while !keys.is_empty() {
            let index = keys.len() * 7 % 11 % keys.len();
            keys.remove(index);
            builder.remove_repeated_field(&field, index).unwrap();
            let entries = builder.get_map(&field).unwrap().iter();
            assert!(entries.eq(keys.iter().map(|&key| (ValueRef::I32(key), ValueRef::I32(-key)))));
        }
    }
}

fn an_entry_needs_the_required_fields_of_its_value(storage: &Storage) {
    let builder = storage.builder("s2.N");
    let entry = builder.new_builder_for_field(&builder.field("mr")).unwrap();
    assert!(!entry.is_initialized());
    assert_eq!(entry.build().unwrap_err().missing_fields(), ["value.a", "value.b"]);
    assert!(entry.into_message().is_err());
}
