use protomirror::ErrorKind;
use protomirror::prelude::*;
use protomirror::reflect::Value;
use protomirror::util::FieldPath;

use crate::support::{
    deep_order, on_every_n, order, order_path, order_type, path_in, shop_field, shown,
};

fn values(path: &FieldPath, message: impl MessageOrBuilder) -> Vec<Value> {
    let mut found = Vec::new();
    let collect = path.for_each(message, |value| {
        found.push(value.to_value());
        Ok(())
    });
    collect.map(|()| found).unwrap()
}

#[test]
fn prints_the_form_that_it_parses() {
    for (written, canonical) in [
        ("items[0].sku", "items[0].sku"),
        ("byName[tea].tags[*]", r#"by_name["tea"].tags[*]"#),
        (r#"by_name['a].\"é\n']"#, r#"by_name["a].\"é\n"]"#),
        (r#"by_name["*"]"#, r#"by_name["*"]"#),
        ("notes[-7]", "notes[-7]"),
        ("Gift.to", "gift.to"),
        ("(shop.bonus).price", "(shop.bonus).price"),
        ("detail.(type.googleapis.com/shop.Item).sku", "detail.(shop.Item).sku"),
    ] {
        assert_eq!(order_path(written).to_string(), canonical);
        assert_eq!(order_path(written), order_path(canonical));
    }
}

#[test]
fn says_where_and_why_a_path_is_wrong() {
    for (path, column, cause) in [
        ("", 1, "expected a field name"),
        ("parent.", 8, "expected a field name"),
        ("parent.itmes", 8, r#"did you mean "items"?"#),
        ("(shop.bonsu)", 1, r#"did you mean "shop.bonus"?"#),
        ("(shop.bonus", 1, "never closed"),
        ("items.sku", 6, "items[0] or items[*]"),
        ("items[-1]", 7, "expected an index"),
        ("items[0", 6, "never closed"),
        ("items[0][1]", 9, r#"expected ".""#),
        ("notes[x]", 7, "a key of type sint64"),
        ("by_name[\"é]", 9, "a key of type string"),
        ("id[0]", 3, "not repeated"),
        ("id.x", 3, "no message"),
        ("detail.(shop.Nothing)", 8, "no type is named"),
    ] {
        let error = FieldPath::parse(order_type(), path).unwrap_err();
        assert_eq!((error.kind(), error.column()), (ErrorKind::Parse, Some(column)), "{path}");
        assert!(error.message().contains(cause), "{path}: {error}");
    }
}

#[test]
fn reads_every_storage() {
    let contents = r#"p: [4, 5] m { key: "k" value { i: 6 } }
        any { [type.googleapis.com/s3.N] { i: 7 } }"#;
    on_every_n(contents, |builder| {
        let get = |path| path_in(builder, path).get(builder).map(|it| it.map(Value::from));
        assert_eq!(get("p[1]").unwrap(), Some(Value::I64(5)));
        assert_eq!(get("m[k].i").unwrap(), Some(Value::I32(6)));
        assert_eq!(get("n.n.i").unwrap(), Some(Value::I32(0)));
        assert_eq!((get("p[2]").unwrap(), get("m[other].i").unwrap()), (None, None));
        assert_eq!(get("p[*]").unwrap_err().kind(), ErrorKind::UnsupportedOperation);

        let each = |path| values(&path_in(builder, path), &*builder);
        assert_eq!(each("p[*]"), [Value::I64(4), Value::I64(5)]);
        assert_eq!(each("m[*].i"), [Value::I32(6)]);
        assert_eq!(each("any.(s3.N).i"), [Value::I32(7)]);
        assert_eq!(each("any.(google.protobuf.Duration).nanos"), []);
    });
}

#[test]
fn edits_every_storage() {
    on_every_n("p: [1, 2, 3] oi: 4", |builder| {
        path_in(builder, "n.n.s").set(builder, "deep").unwrap();
        path_in(builder, "m[k].p").add(builder, 9).unwrap();
        path_in(builder, "m[gone].i").set(builder, 1).unwrap();
        path_in(builder, "m[gone]").clear(builder).unwrap();
        path_in(builder, "m[*].i").set(builder, 8).unwrap();
        path_in(builder, "p[2]").set(builder, 7_i64).unwrap();
        path_in(builder, "p[0]").clear(builder).unwrap();
        path_in(builder, "any.(s3.N).i").set(builder, 5).unwrap();
        assert_eq!(
            shown(builder),
            "n { n { s: \"deep\" } } p: 2 p: 7 m { key: \"k\" value { i: 8 p: 9 } } oi: 4 \
             any { [type.googleapis.com/s3.N] { i: 5 } }"
        );
    });
}

#[test]
fn clearing_what_is_not_there_makes_nothing() {
    on_every_n("oi: 4", |builder| {
        for path in ["n.i", "on.p", "on", "m[k].i", "m[k]", "m[*].i", "any.(s3.N).p"] {
            path_in(builder, path).clear(builder).unwrap();
            assert_eq!(shown(builder), "oi: 4", "{path}");
        }
    });
}

#[test]
fn a_failed_edit_changes_nothing() {
    on_every_n("any { [type.googleapis.com/s3.N] { i: 7 } }", |builder| {
        let before = shown(builder);
        let mut refusal = |path, value: Value| {
            let error = path_in(builder, path).set(builder, value).unwrap_err();
            assert_eq!((shown(builder), error.path().as_deref()), (before.clone(), Some(path)));
            error.kind()
        };
        assert_eq!(refusal("n.n.i", Value::Bool(true)), ErrorKind::IllegalArgument);
        assert_eq!(refusal("n.p[0]", Value::I64(1)), ErrorKind::IndexOutOfBounds);
        let other_type = "any.(google.protobuf.Duration).nanos";
        assert_eq!(refusal(other_type, Value::I32(1)), ErrorKind::IllegalArgument);
    });
}

#[test]
fn reaches_extensions_and_keeps_unknown_fields() {
    let mut builder =
        order("detail { [a/shop.Order] { [shop.bonus] { sku: 'x' } 900: 1 } } 901: 2").to_builder();
    order_path("(shop.bonus).price").set(&mut builder, 1.5).unwrap();
    order_path("detail.(shop.Order).(shop.bonus).sku").set(&mut builder, "y").unwrap();
    let expected = "detail { [a/shop.Order] { [shop.bonus] { sku: 'y' } 900: 1 } } \
                    [shop.bonus] { price: 1.5 } 901: 2";
    assert_eq!(builder.build().unwrap(), order(expected));
}

#[test]
fn removing_an_element_keeps_the_bytes_of_the_others() {
    let mut builder = order("").to_builder();
    builder.merge_from_bytes(b"\x42\x01a\x42\x01\xff").unwrap();
    order_path("labels[0]").clear(&mut builder).unwrap();
    assert_eq!(builder.build().unwrap().to_byte_array(), b"\x42\x01\xff");
}

#[test]
fn refuses_a_message_of_another_type() {
    let path = FieldPath::parse(shop_field("Item.sku").get_containing_type(), "sku").unwrap();
    assert_eq!(path.get(&order("")).unwrap_err().kind(), ErrorKind::IllegalArgument);
}

#[test]
fn follows_a_very_long_path() {
    let path = order_path(&format!("{}id", "parent.".repeat(20_000)));
    assert_eq!(values(&path, deep_order(20_000, 3)), [Value::I64(3)]);
}

#[test]
fn a_path_has_a_parent_up_to_the_root() {
    let parent = order_path("items[*].tags[0]").parent().unwrap();
    assert_eq!(parent, order_path("items[*]"));
    let root = parent.parent().unwrap();
    assert!(root.steps().is_empty() && root.parent().is_none());
}

#[test]
fn a_string_that_is_not_utf8_is_set_with_its_bytes() {
    let mut builder = order("").to_builder();
    order_path("city").set(&mut builder, &b"\xe9"[..]).unwrap();
    assert_eq!(builder.build().unwrap().to_byte_array(), b"\x62\x01\xe9");
}

#[test]
fn a_path_of_steps_is_checked_against_its_type() {
    use protomirror::util::Step;
    use protomirror::well_known::Struct;

    let root = Struct::get_descriptor();
    let parsed = FieldPath::parse(root, "fields['a'].list_value.values[2].bool_value").unwrap();
    assert_eq!(FieldPath::of_steps(root, parsed.steps().to_vec()).unwrap(), parsed);
    let number = Step::Key(protomirror::reflect::ValueRef::I32(1).into());
    let [fields, key] = [0, 1].map(|it| parsed.steps()[it].clone());
    for (at, misfit) in [(0, key.clone()), (1, Step::Index(0)), (1, number), (2, fields), (4, key)]
    {
        let mut steps = parsed.steps().to_vec();
        steps[at] = misfit;
        let error = FieldPath::of_steps(root, steps).unwrap_err();
        assert!(error.message().starts_with(&format!("step {} ", at + 1)), "{error}");
    }
}
