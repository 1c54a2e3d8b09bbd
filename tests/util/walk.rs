use protomirror::ErrorKind;
use protomirror::prelude::*;
use protomirror::reflect::{Value, ValueRef};
use protomirror::util::{Edit, Flow, Walker, discard_unknown_fields};
use protomirror::well_known::any;

use crate::support::{SHOP, deep_order, on_every_n, order, order_path, shown, types_of};

const CONTENTS: &str = r#"n { i: 1 } p: [2, 3, 4] m { key: "k" value { i: 5 } }
    any { [type.googleapis.com/s3.N] { i: 6 } }"#;

fn paths(walker: Walker<'_>, message: &dyn Builder, flow_at: (&str, Flow)) -> String {
    let mut paths = Vec::new();
    let walk = walker.walk(message, |visit| {
        paths.push(visit.path().to_string());
        if visit.path().to_string() == flow_at.0 { flow_at.1 } else { Flow::Continue }
    });
    walk.map(|()| paths.join(" ")).unwrap()
}

fn shop_walker() -> Walker<'static> {
    Walker::new().using_type_registry(&SHOP.types).using_extension_registry(&SHOP.extensions)
}

#[test]
fn visits_every_value_in_order() {
    on_every_n(CONTENTS, |builder| {
        let types = types_of(builder);
        let (plain, opening) = (Walker::new(), Walker::new().using_type_registry(&types));
        assert_eq!(
            paths(opening, builder, ("", Flow::Stop)),
            r#"n n.i p[0] p[1] p[2] m["k"] m["k"].i any any.(s3.N).i"#
        );
        assert_eq!(
            paths(plain, builder, ("n", Flow::Skip)),
            r#"n p[0] p[1] p[2] m["k"] m["k"].i any any.type_url any.value"#
        );
        assert_eq!(paths(plain, builder, ("p[1]", Flow::Stop)), "n n.i p[0] p[1]");
    });
}

#[test]
fn edits_fields_elements_entries_and_any() {
    on_every_n(&format!("{CONTENTS} m {{ key: 'gone' }}"), |builder| {
        let types = types_of(builder);
        let edit = Walker::new().using_type_registry(&types).edit(builder, |visit| {
            match (visit.key(), visit.value()) {
                (Some(ValueRef::String("gone")), _) | (_, ValueRef::I64(2 | 3)) => Edit::Remove,
                (_, ValueRef::I64(number)) => Edit::Replace(Value::I64(-number)),
                (_, ValueRef::I32(number)) => Edit::Replace(Value::I32(number * 10)),
                _ if visit.field().get_name() == "n" => Edit::Skip,
                _ => Edit::Keep,
            }
        });
        edit.unwrap();
        assert_eq!(
            shown(builder),
            "n { i: 1 } p: -4 m { key: \"k\" value { i: 50 } } \
             any { [type.googleapis.com/s3.N] { i: 60 } }"
        );
    });
}

#[test]
fn a_replacement_that_does_not_fit_changes_nothing() {
    on_every_n(CONTENTS, |builder| {
        let before = shown(builder);
        let edit = Walker::new().edit(builder, |visit| match visit.value() {
            ValueRef::I32(5) => Edit::Replace(Value::Bool(true)),
            ValueRef::Message(_) => Edit::Keep,
            _ => Edit::Remove,
        });
        assert_eq!(edit.unwrap_err().path().as_deref(), Some(r#"m["k"].i"#));
        assert_eq!(shown(builder), before);
    });
}

#[test]
fn an_any_that_does_not_change_keeps_its_bytes() {
    let out_of_order = order(r#"detail { type_url: "a/shop.Order" value: "\x48\x02\x08\x01" }"#);
    let mut builder = out_of_order.to_builder();
    shop_walker().edit(&mut builder, |_| Edit::Keep).unwrap();
    assert_eq!(builder.build().unwrap(), out_of_order);
}

#[test]
fn finds_and_discards_unknown_fields_at_every_depth() {
    let with = |unknown: &str, in_any: &str| {
        order(&format!(
            "items {{ {unknown} }} by_name {{ key: 'k' value {{ {unknown} }} }} \
             detail {{ [a/shop.Item] {{ {in_any} }} }} [shop.bonus] {{ {unknown} }} {unknown}"
        ))
    };
    let mut builder = with("900: 1", "900: 1").to_builder();
    discard_unknown_fields(&mut builder).unwrap();
    assert_eq!(builder.build().unwrap(), with("", "900: 1"));
    let found = shop_walker().find_unknown_fields(&builder).unwrap();
    assert_eq!(found, Some(order_path("detail.(shop.Item)")));

    shop_walker().discard_unknown_fields(&mut builder).unwrap();
    assert_eq!(builder.build().unwrap(), with("", ""));
    assert_eq!(shop_walker().find_unknown_fields(&builder).unwrap(), None);
}

#[test]
fn refuses_an_any_that_is_malformed_or_too_deep() {
    let malformed = order(r#"detail { type_url: "a/shop.Item" value: "\x0a\x05" }"#);
    let error = shop_walker().walk(malformed, |_| Flow::Continue).unwrap_err();
    assert!(error.path().unwrap().starts_with("detail.(shop.Item)"), "{error}");

    let chain = |len| (0..len).fold(any::pack(order("")), |inner, _| any::pack(inner));
    shop_walker().walk(chain(99), |_| Flow::Continue).unwrap();
    let error = shop_walker().walk(chain(100), |_| Flow::Continue).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidProtocolBuffer);
}

#[test]
fn edits_a_very_deep_message() {
    let mut builder = deep_order(20_000, 1);
    let edit = Walker::new().edit(&mut builder, |visit| match visit.value() {
        ValueRef::I64(_) => Edit::Replace(Value::I64(2)),
        _ => Edit::Keep,
    });
    edit.unwrap();
    assert!(builder.as_message_ref() == deep_order(20_000, 2).as_message_ref());
}
