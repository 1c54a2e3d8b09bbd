//! What only stock storage has: edits that land in somebody's struct, and things it cannot hold.

use protobuf::reflect::ReflectValueBox;
use protobuf::{Message as _, MessageDyn, MessageFull};
use protomirror::descriptor::{Descriptor, DescriptorPool, FileDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::{ExtensionRegistry, ValueRef};
use protomirror::stock::{StockBuilder, StockMessage};
use protomirror::{ErrorKind, Result};
use stock_protos::{s2, shapes2, shapes3};

use crate::field;

fn leaf(id: i32) -> shapes3::Leaf {
    shapes3::Leaf { id, ..Default::default() }
}

#[test]
fn edits_reach_the_struct_through_lists_and_fields() -> Result<()> {
    let mut root = s2::N::new();
    let mut builder = StockBuilder::new(&mut root)?;
    let [n, i, rn, m] = ["n", "i", "rn", "m"].map(|name| field(&builder, name));
    let element = builder.get_field_builder(&n)?.add_repeated_field_builder(&rn)?;
    element.set_field(&i, 1)?.get_field_builder(&n)?.set_field(&i, 2)?;
    element.get_mutable_map(&m)?.into_value_builder("k")?.set_field(&i, 3)?;
    assert_eq!(element.get_field(&i)?, ValueRef::I32(1));
    builder.set_field(&i, 4)?;

    let element = &root.n.rn[0];
    assert_eq!([element.i, element.n.i, element.m["k"].i, root.i], [1, 2, 3, 4].map(Some));
    Ok(())
}

#[test]
fn a_read_after_an_edit_sees_the_edit() -> Result<()> {
    let mut root = shapes3::Repeated::new();
    let mut builder = StockBuilder::new(&mut root)?;
    let leaves = field(&builder, "repeated_message");
    for id in 0..100 {
        builder.add_repeated_field(&leaves, &StockMessage::new(&leaf(id))?)?;
        let last = builder.get_repeated_field(&leaves, id as usize)?.as_message().unwrap();
        assert_eq!(last.get_field(&field(&last, "id"))?, ValueRef::I32(id));
    }
    builder.remove_repeated_field(&leaves, 0)?;
    let all = builder.get_list(&leaves)?.iter().map(|it| it.as_message().unwrap().to_byte_array());
    assert!(all.eq((1..100).map(|id| vec![8, id])));
    Ok(())
}

#[test]
fn clearing_a_oneof_unsets_it_and_keeps_the_rest() -> Result<()> {
    let mut root = shapes2::Oneofs::new();
    root.set_between(true);
    root.set_other_double(-0.0);
    root.mut_unknown_fields().add_varint(99, 1);
    let expected = root.clone();
    root.set_oneof_string("x".to_owned());

    let mut builder = StockBuilder::new(&mut root)?;
    let [inactive, active] = ["oneof_enum", "oneof_string"].map(|name| field(&builder, name));
    assert!(builder.clear_field(&inactive)?.has_field(&active)?);
    builder.clear_field(&active)?;
    assert_eq!(root, expected);
    assert!(root.other_double().is_sign_negative());
    Ok(())
}

#[test]
fn the_fields_after_a_group_work() -> Result<()> {
    let mut root = s2::N::new();
    let mut builder = StockBuilder::new(&mut root)?;
    let [y, b, z, f, rn] = ["y", "b", "z", "f", "rn"].map(|name| field(&builder, name));
    builder.set_field(&y, b"y")?.set_field(&b, true)?.set_field(&z, -1)?.set_field(&f, 1f32)?;
    builder.add_repeated_field_builder(&rn)?;
    builder.clear_field(&y)?.clear_field(&b)?;
    assert_eq!((&root.y, root.b, root.z, root.f), (&None, None, Some(-1), Some(1.0)));
    assert_eq!(root.rn.len(), 1);
    Ok(())
}

#[test]
fn a_map_is_shown_in_key_order() -> Result<()> {
    let mut root = shapes3::Maps::new();
    root.string_to_message.extend((0..20).map(|id| (format!("{id:02}"), leaf(id))));
    let message = StockMessage::new(&root)?;
    let leaves = field(&message, "string_to_message");
    let map = message.get_map(&leaves)?;
    let keys: Vec<_> = map.iter().map(|(key, _)| key.as_str().unwrap()).collect();
    assert!(keys.is_sorted() && keys.len() == 20);
    for id in [7, 3, 7, 19] {
        let found = map.get(format!("{id:02}"))?.unwrap().as_message().unwrap();
        assert_eq!(found.to_byte_array(), [8, id]);
    }
    assert_eq!(map.get("20")?, None);
    Ok(())
}

#[track_caller]
fn assert_refused<M: MessageFull>(
    mut message: M,
    complaint: &str,
    edit: impl FnOnce(&mut dyn Builder) -> Result<()>,
) {
    let before = message.clone();
    let error = edit(&mut StockBuilder::new(&mut message).unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnsupportedOperation);
    assert!(error.to_string().contains(complaint), "{error}");
    assert_eq!(message, before);
}

#[test]
fn what_a_struct_cannot_hold_is_refused_and_changes_nothing() -> Result<()> {
    let file = FileDescriptor::from_stock(s2::file_descriptor())?;
    let extension = file.find_extension_by_name("xi").unwrap();
    let mut registry = ExtensionRegistry::new();
    registry.add(extension)?;
    let start = || s2::N { i: Some(1), ..Default::default() };
    for (bytes, complaint) in [
        (&b"\x33\x34"[..], "s2.N.g: rust-protobuf's own types cannot hold a group"),
        (b"\xf3\x01\xf4\x01", "s2.N: rust-protobuf's own types cannot hold the unknown group 30"),
        (b"\x1a\x01\xff", "s2.N.s: this storage cannot hold a string that is not UTF-8"),
        (b"\xa0\x06\x01", "s2.xi: this storage cannot hold extensions"),
    ] {
        // `i: 2 rn { <bytes> }`
        let bytes = [&[0x10, 2, 0x62, bytes.len() as u8], bytes].concat();
        let whole = DynamicMessage::parse_from_with(
            extension.get_containing_type(),
            bytes.clone(),
            &registry,
        )?;
        assert_refused(start(), complaint, |it| {
            it.merge_from_bytes_with(bytes, &registry).map(drop)
        });
        assert_refused(start(), complaint, |it| it.merge_from(&whole).map(drop));
        let (empty, rn) = (whole.get_default_instance_for_type(), field(&whole, "rn"));
        let list = || vec![empty, whole.as_message_ref()];
        assert_refused(start(), complaint, |it| it.set_field(&rn, list()).map(drop));
        assert_refused(start(), complaint, |it| it.add_all(&rn, list()).map(drop));
    }
    assert_refused(start(), "a group", |it| it.get_field_builder(&field(it, "g")).map(drop));
    assert_refused(start(), "extensions", |it| it.set_field(extension, 1).map(drop));
    assert_refused(shapes3::Implicit::new(), "-0.0", |it| {
        it.set_field(&field(it, "implicit_double"), -0.0).map(drop)
    });
    Ok(())
}

#[test]
fn an_unregistered_extension_is_kept_where_rust_protobuf_looks_for_it() -> Result<()> {
    let mut root = s2::N::new();
    StockBuilder::new(&mut root)?.merge_from_bytes(b"\xa0\x06\x07")?;
    assert_eq!(s2::exts::xi.get(&root), Some(7));
    Ok(())
}

#[test]
fn a_number_that_the_stock_parser_left_in_a_closed_enum_is_written_back() -> Result<()> {
    let root = s2::N::parse_from_bytes(b"\x28\x63").unwrap();
    assert_eq!(StockMessage::new(&root)?.as_message_ref().to_byte_array(), b"\x28\x63");
    Ok(())
}

#[test]
fn rust_protobufs_dynamic_messages_work() -> Result<()> {
    let pool = DescriptorPool::parse_from(include_bytes!("../data/traces/protos.binpb"))?;
    let ours = pool.find_message_type_by_name("shapes3.Oneofs").unwrap();
    let mut root: Box<dyn MessageDyn> = ours.to_stock()?.new_instance();
    let mut builder = StockBuilder::new(&mut *root)?;
    assert_eq!(builder.get_descriptor_for_type(), ours);
    let [child, number] = ["oneof_child", "oneof_int32"].map(|name| field(&builder, name));
    builder.set_field(&number, 1)?.get_field_builder(&child)?.set_field(&number, 2)?;
    assert_eq!(root.write_to_bytes_dyn().unwrap(), b"\x92\x01\x02\x08\x02");

    let leaf_type: &Descriptor = pool.find_message_type_by_name("shapes3.Leaf").unwrap();
    let (mut zero, id) = (leaf_type.to_stock()?.new_instance(), &leaf_type.get_fields()[0]);
    id.to_stock()?.set_singular_field(&mut *zero, ReflectValueBox::I32(0));
    assert!(!StockMessage::new(&*zero)?.has_field(id)?);
    Ok(())
}
