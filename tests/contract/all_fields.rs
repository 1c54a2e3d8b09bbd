//! `get_all_fields` on messages with more fields than a storage hands over at a time.

use protomirror::descriptor::FieldDescriptor;
use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, ValueRef};

use crate::storage::Storage;

on_storages!(every_stride_of_a_wide_message);
on_storages!(not stock: many_extensions_between_fields);

/// Java's `getAllFields` is a map sorted by number, so the order follows from the fields.
fn assert_walks_as(message: MessageRef<'_>, mut expected: Vec<&FieldDescriptor>) {
    expected.sort_by_key(|field| field.get_number());
    let with_value = |field| (field, message.get_field(field).unwrap());
    let expected: Vec<(_, ValueRef<'_>)> = expected.into_iter().map(with_value).collect();
    // `next` and `fold` take different routes, and one may go on from the other at any point.
    for taken in 0..=expected.len() + 1 {
        let mut fields = message.get_all_fields();
        let mut found: Vec<_> = (0..taken).filter_map(|_| fields.next()).collect();
        fields.clone().for_each(|field| found.push(field));
        assert_eq!(found, expected);
        assert_eq!(fields.count(), expected.len().saturating_sub(taken));
    }
}

fn assert_all_forms_walk_as(storage: &Storage, type_name: &str, fields: Vec<&FieldDescriptor>) {
    let mut builder = storage.builder(type_name);
    for field in &fields {
        match field.get_default_value() {
            ValueRef::I32(_) => builder.set_field(field, field.get_number() as i32),
            default => builder.set_field(field, default),
        }
        .unwrap();
    }
    let parsed = storage.parse(type_name, &builder.as_message_ref().to_byte_array()).unwrap();
    for message in [builder.as_message_ref(), parsed.as_message_ref()] {
        assert_walks_as(message, fields.clone());
        let lines = fields.len() + fields.iter().filter_map(|it| it.get_message_type()).count();
        assert_eq!(message.to_string().lines().count(), lines);
    }
}

fn every_stride_of_a_wide_message(storage: &Storage) {
    let wide = storage.schema.pool.find_message_type_by_name("shapes3.Wide").unwrap();
    assert!(wide.get_fields().len() > 64);
    for stride in [1, 2, 15, 16, 17, 64] {
        let can_be_set =
            |it: &&FieldDescriptor| it.has_presence() || it.get_default_value() == ValueRef::I32(0);
        let fields = wide.get_fields().iter().filter(can_be_set).rev().step_by(stride).collect();
        assert_all_forms_walk_as(storage, "shapes3.Wide", fields);
    }
}

fn many_extensions_between_fields(storage: &Storage) {
    let pool = &storage.schema.pool;
    let extended = pool.find_message_type_by_name("shapes2.Extendable").unwrap();
    let extensions = pool.all_extensions().filter(|it| it.get_containing_type() == extended);
    let all: Vec<_> =
        extensions.chain(extended.get_fields()).filter(|it| !it.is_repeated()).collect();
    assert!(all.len() > 18);
    for left_out in 0..6 {
        assert_all_forms_walk_as(storage, "shapes2.Extendable", all[left_out..].to_vec());
    }
}
