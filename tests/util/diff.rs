use protomirror::util::{Differencer, FieldPath, ListComparison, Tolerance};
use protomirror::{ErrorKind, assert_message_eq};
use protomirror_protos::s3;

use crate::support::{SHOP, deep_order, on_every_n, order, order_path, path_in, shop_field};

#[track_caller]
fn assert_report(rules: &Differencer<'_>, left: &str, right: &str, expected: &[&str]) {
    let (left, right) = (order(left), order(right));
    let report = rules.compare(&left, &right).unwrap();
    assert_eq!(report.to_string().lines().collect::<Vec<_>>(), expected);
    assert_eq!(rules.equals(&left, &right), expected.is_empty());
}

fn lists(how: ListComparison) -> Differencer<'static> {
    Differencer::new().comparing_lists(how)
}

#[test]
fn reports_each_kind_of_difference() {
    assert_report(
        &Differencer::new(),
        "id: 1 items { sku: 'é' } by_name { key: 'a' } by_name { key: 'b' } count: 1 \
         parent { 900: 1 901: 'x' } [shop.bonus] { price: 0 }",
        "id: 2 items { sku: '\\033' } items { price: 1 } by_name { key: 'c' } by_name { key: 'b' } \
         parent { 900: 1 900: 0x00000002 902: 3 } [shop.bonus] { price: -0.0 }",
        &[
            "modified: id: 1 -> 2",
            r#"modified: items[0].sku: "é" -> "\033""#,
            "added: items[1]: { price: 1.0 }",
            r#"deleted: by_name["a"]: { }"#,
            r#"added: by_name["c"]: { }"#,
            "modified: parent.900: [REDACTED] -> [REDACTED]",
            "deleted: parent.901: [REDACTED]",
            "added: parent.902: [REDACTED]",
            "deleted: count: 1",
            "modified: (shop.bonus).price: 0.0 -> -0.0",
        ],
    );
    assert_report(
        &Differencer::new(),
        "weights: nan 900: 1 901: 2",
        "weights: nan 901: 2 900: 1",
        &[],
    );
}

#[test]
fn compares_every_storage() {
    on_every_n("i: 1 m { key: 'k' value { p: 2 } }", |builder| {
        let before = builder.build().unwrap();
        assert_message_eq!(before, &*builder);
        path_in(builder, "m[k].p[0]").set(builder, 3).unwrap();
        path_in(builder, "i").clear(builder).unwrap();
        let report = Differencer::new().compare(&before, &*builder).unwrap();
        assert_eq!(report.to_string(), "modified: i: 1 -> 0\nmodified: m[\"k\"].p[0]: 2 -> 3\n");
    });
}

#[test]
fn ignores_what_it_is_told_to() {
    let left = "id: 1 parent { id: 1 } items { sku: 'a' note: 'x' } count: 1 900: 1";
    let right = "id: 2 parent { id: 2 } items { sku: 'a' note: 'y' } Gift { }";
    let rules = Differencer::new().ignoring_unknown_fields().ignoring_presence();
    let rules = rules.ignoring_path(order_path("items[*].note"));
    let only_root = rules.clone().ignoring_path(order_path("id"));
    assert_report(&only_root, left, right, &["modified: parent.id: 1 -> 2"]);
    assert_report(&rules.ignoring_field(shop_field("Order.id")), left, right, &[]);
}

#[test]
fn a_set_counts_its_elements() {
    let set = lists(ListComparison::Set);
    assert_report(
        &set,
        "labels: ['a', 'b', 'a']",
        "labels: ['b', 'c', 'a']",
        &[r#"deleted: labels[2]: "a""#, r#"added: labels[1]: "c""#],
    );
    let one = Differencer::new().comparing_list(shop_field("Order.labels"), ListComparison::Set);
    assert_report(
        &one.unwrap(),
        "labels: ['a', 'b'] weights: [1, 2]",
        "labels: ['b', 'a'] weights: 1",
        &["deleted: weights[1]: 2.0"],
    );
}

#[test]
fn a_set_forgives_what_the_other_rules_forgive() {
    let set = || lists(ListComparison::Set);
    let left = "items { sku: 'a' tags: ['x', 'y'] } items { sku: 'b' }";
    for (rules, extra) in [
        (set(), ""),
        (set().ignoring_field(shop_field("Item.note")), "note: 'n'"),
        (set().ignoring_path(order_path("items[*].note")), "note: 'n'"),
        (set().ignoring_presence(), "price: 0"),
        (set().ignoring_presence().with_tolerance(Tolerance::new(0.0, 1.0)), "price: 0.5"),
        (set().ignoring_unknown_fields(), "900: 1"),
        (set().ignoring_additions(), "price: 3 tags: 'z'"),
    ] {
        let right = format!("items {{ sku: 'b' {extra} }} items {{ sku: 'a' tags: ['y', 'x'] }}");
        assert_report(&rules, left, &right, &[]);
    }
}

#[test]
fn a_set_with_a_tolerance_finds_the_best_pairing() {
    let rules = lists(ListComparison::Set).with_tolerance(Tolerance::new(0.0, 1.0));
    assert_report(&rules, "weights: [2, 1]", "weights: [1.5, 3]", &[]);
}

#[test]
fn pairs_by_key() {
    let items = shop_field("Order.items");
    let sku = FieldPath::parse(items.get_message_type().unwrap(), "sku").unwrap();
    let rules = Differencer::new().comparing_list_by_key(items, [sku.clone()]).unwrap();
    assert_report(
        &rules,
        "items { sku: 'a' price: 1 } items { sku: 'b' }",
        "items { sku: 'c' } items { sku: 'a' price: 2 }",
        &[
            "modified: items[0].price: 1.0 -> 2.0",
            r#"deleted: items[1]: { sku: "b" }"#,
            r#"added: items[0]: { sku: "c" }"#,
        ],
    );
    let error = Differencer::new().comparing_list_by_key(shop_field("Order.labels"), [sku]);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::IllegalArgument);
}

#[test]
fn aligned_lists_show_an_insertion_once() {
    let rules = lists(ListComparison::Aligned);
    assert_report(
        &rules,
        "weights: [1, 2, 3, 4, 5, 6]",
        "weights: [0, 1, 2, 4, 7, 6]",
        &["added: weights[0]: 0.0", "deleted: weights[2]: 3.0", "modified: weights[4]: 5.0 -> 7.0"],
    );
    assert_report(
        &rules,
        "weights: [1, 2, 3]",
        "weights: [2, 3, 1]",
        &["deleted: weights[0]: 1.0", "added: weights[2]: 1.0"],
    );
    let pattern = rules.ignoring_additions();
    assert_report(&pattern, "weights: [1, 3]", "weights: [0, 1, 2, 3]", &[]);
    assert_report(&pattern, "weights: [3, 1]", "weights: [1, 3]", &["deleted: weights[1]: 1.0"]);
}

#[test]
fn a_tolerance_is_a_fraction_or_a_margin() {
    let rules = Differencer::new().with_tolerance(Tolerance::new(0.01, 0.5));
    assert_report(
        &rules,
        "weights: [1000, 0, 0, inf]",
        "weights: [1009, 0.5, 0.6, 1e308]",
        &["modified: weights[2]: 0.0 -> 0.6", "modified: weights[3]: Infinity -> 1.0E308"],
    );
    let rules = rules.with_tolerance_for(shop_field("Item.price"), Tolerance::new(0.0, 0.0));
    let expected = ["modified: items[0].price: 1.0 -> 1.25"];
    assert_report(&rules, "items { price: 1 }", "items { price: 1.25 }", &expected);
}

#[test]
fn looks_inside_any() {
    let rules = Differencer::new().using_type_registry(&SHOP.types);
    let packed = |value| format!(r#"detail {{ type_url: "a/shop.Order" value: "{value}" }}"#);
    let left = packed(r"\x08\x01\x48\x02");
    assert_report(&rules, &left, &packed(r"\x48\x02\x08\x01"), &[]);
    assert_report(&rules, &left, &packed(r"\x08\x01"), &["deleted: detail.(shop.Order).count: 2"]);
    assert_report(
        &rules,
        &left,
        &packed(r"\x08"),
        &["modified: detail.value: [REDACTED] (4 bytes) -> [REDACTED] (1 byte)"],
    );
}

#[test]
fn messages_of_different_types_are_not_compared() {
    let error = Differencer::new().compare(order(""), s3::N::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::IllegalArgument);
    assert!(!Differencer::new().equals(order(""), s3::N::default()));
}

#[test]
fn compares_very_deep_messages_and_very_long_sets() {
    let report = Differencer::new().compare(deep_order(20_000, 1), deep_order(20_000, 2)).unwrap();
    assert_eq!(report.differences()[0].path.steps().len(), 20_001);

    let with = |ids: &mut dyn Iterator<Item = i32>| {
        order(&ids.map(|id| format!("items {{ sku: '{id}' }}")).collect::<String>())
    };
    let (forwards, backwards) = (with(&mut (0..30_000)), with(&mut (0..30_000).rev()));
    assert!(lists(ListComparison::Set).equals(forwards, backwards));
}

#[test]
#[should_panic(expected = "modified: id: 1 -> 2")]
fn the_assertion_prints_the_report() {
    assert_message_eq!(order("id: 1"), order("id: 2"));
}

#[test]
fn strings_that_are_not_utf8_differ_by_their_bytes() {
    let (acute, grave) = (r"'caf\351'", r"'caf\350'");
    let report = |rules: Differencer<'_>, old: String, new: String| {
        rules.compare(order(&old), order(&new)).unwrap().to_string()
    };
    let singular = report(Differencer::new(), format!("city: {acute}"), format!("city: {grave}"));
    assert_eq!(singular, "modified: city: \"caf\\351\" -> \"caf\\350\"\n");
    let as_set = Differencer::new().comparing_lists(ListComparison::Set);
    let listed = report(as_set, format!("labels: [{acute}, {grave}]"), format!("labels: {grave}"));
    assert_eq!(listed, "deleted: labels[0]: \"caf\\351\"\n");
}

#[test]
fn many_deep_differences_are_counted_instead_of_listed() {
    let deep =
        |fields: &str| order(&format!("{}{fields}{}", "parent {".repeat(90), "}".repeat(90)));
    let (old, new) = (deep(""), deep(&"items {}".repeat(2000)));
    let report = Differencer::new().compare(&old, &new).unwrap();
    assert_eq!(report.differences().len() + report.omitted(), 2000);
    let printed = report.to_string();
    assert!(printed.len() < 70_000 && printed.ends_with("more, with long paths\n"));
    let all = Differencer::new().listing_all().compare(&old, &new).unwrap();
    assert_eq!((all.differences().len(), all.omitted()), (2000, 0));
}

#[test]
fn shows_unknown_fields_but_no_payload_where_no_schema_marks_secrets() {
    let parse =
        |text| protomirror::text::parser().allow_field_numbers(true).parse::<s3::N>(text).unwrap();
    let (old, new) =
        (parse("any { value: 'a' } 900: 1"), parse("any { value: 'b' } 900: 1 900: 0x00000002"));
    let expected = "modified: any.value: [REDACTED] (1 byte) -> [REDACTED] (1 byte)\nmodified: 900: 1 -> [1, 0x00000002]\n";
    assert_eq!(Differencer::new().compare(old, new).unwrap().to_string(), expected);
}
