//! An edit of YAML changes only what was asked, also where anchors share a value.

use protomirror::{json, yaml};
use protomirror_protos::s3::N;

use crate::document::{Format, LOGIN, check_in};
use crate::support::{SHOP, order_type};

#[test]
#[rustfmt::skip]
fn yaml_keeps_what_is_not_edited() {
    check_in(Format::Yaml, N::get_descriptor(), &[
        ("# é\ni: 0x10  # b\n\nd: 1e0\ne: a\n", &["e=B"], "# é\ni: 0x10  # b\n\nd: 1e0\ne: B\n"),
        ("v: {a: 8080, b: 1234567890123456789}\ns: a", &["s='b'"], "v: {a: 8080, b: 1234567890123456789}\ns: b"),
        ("v: {a: 8080}\n", &["v.struct_value.fields[a].number_value=9090"], "v: {a: 9090}\n"),
        ("\u{feff}s: 'é'  # a\r\ni: 1\r\n", &["s=\"it's\"", "u=2"], "\u{feff}s: 'it''s'  # a\r\ni: 1\r\nu: 2\r\n"),
        ("s: a\ru: '1'\r", &["s='no'", "u=2", "i=0"], "s: \"no\"\ru: '2'\ri: 0\r"),
        ("du: 5s\nt: 2024-05-01T00:00:00Z\n", &["du.nanos=250000000", "t.seconds=0"], "du: 5.250s\nt: 1970-01-01T00:00:00Z\n"),
        ("i: 1\n", &["u=18446744073709551615"], "i: 1\nu: \"18446744073709551615\"\n"),
        ("s: !!str 1\ni: !!int '1'\n", &["s='a'", "i=2"], "s: !!str a\ni: 2\n"),
        ("s: >- # why\n    a\n\ni: 1\n", &[r"s='b\n\nc\n'"], "s: | # why\n    b\n\n    c\n\ni: 1\n"),
        ("s: | # why\n  a\ni: 1\n", &["s='b'"], "s: b # why\ni: 1\n"),
        ("s: |+\n  a\n\ni: 1\n\nd: 1\n", &["-i"], "s: |+\n  a\n\nd: 1\n"),
        ("s: |\n  a\nn:\n  i: 1\n  # b\n# c\nd: 1\n", &["-n"], "s: |\n  a\n# c\nd: 1\n"),
        ("# a\ni: 1  # b\nd: 1\n", &["-i"], "# a\nd: 1\n"),
        ("n:  # a\n  i: 1\nd: 1\n", &["-n.i"], "n: {}  # a\nd: 1\n"),
        ("i: 1\n", &["-i"], "{}\n"),
        ("p:\n- 1 # a\n- 1 # b\n", &["-p[0]", "p+=3"], "p:\n- 1 # b\n- 3\n"),
        ("p: [1, 0x1, 1]\n", &["-p[1]", "p+=3"], "p: [1, 1, 3]\n"),
        ("p: [\n  1, # a\n  2  # b\n]\n", &["p+=3", "-p[0]"], "p: [\n  2,  # b\n  3\n]\n"),
        ("n: { i: 1, d: 2 }\n", &["-n.d"], "n: { i: 1 }\n"),
        ("oi: 1\ni: 2\n", &["on.i=3"], "\"on\":\n  i: 3\ni: 2\n"),
        ("? i\n: 1\n? d\n", &["i=2", "d=3"], "? i\n: 2\nd: 3\n"),
        ("v: [a: 1, b]\n", &["v.list_value.values[0].struct_value.fields[c].bool_value=true"], "v: [{a: 1, c: true}, b]\n"),
        ("v: [: 1]\n", &["v.list_value.values[0].struct_value.fields[c].bool_value=true"], "v: [{\"\": 1, c: true}]\n"),
        ("s: !!binary YQ==\n", &["s='a b'"], "s: a b\n"),
        ("s: |\n  a\n   ", &["i=1"], "s: |-\n  a\n   \ni: 1"),
        ("s: >+ # a\n  a", &["i=1"], "s: >- # a\n  a\ni: 1"),
        ("s: |+\n  a\n  ", &["i=1"], "s: |+\n  a\ni: 1"),
        ("i: 1\ns: |\n  a", &["i=2"], "i: 2\ns: |\n  a"),
        ("s: |\n  a\ni: 1", &["-i"], "s: |\n  a\n"),
        ("s: |+\n  a\n\ni: 1", &["-i"], "s: |+\n  a\n\n"),
        ("s: |\n  a", &[r"s='b\nc\n'"], "s: |\n  b\n  c\n"),
        ("n:\n  p: [\n  1,\n  2\n  ]\n", &["n.p+=3"], "n:\n  p: [\n  1,\n  2,\n  3\n  ]\n"),
        ("n: {\ns: \"a\nb\"\n}\n", &["n.i=3"], "n: {\ns: \"a\nb\",\ni: 3\n}\n"),
        ("v:\n  - a\n", &["v.number_value=1"], "v: 1\n"),
        ("any:\n  '@type': a/s3.N\n  s: 1.10\n", &["any.(s3.N).i=2"], "any:\n  '@type': a/s3.N\n  s: 1.10\n  i: 2\n"),
        ("old: {a: 1}\n!ignore x: 1\nn: {i: 1, d: 2}\n", &["mask n.d"], "n: {d: 2}\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn new_yaml_follows_the_layout_around_it() {
    check_in(Format::Yaml, N::get_descriptor(), &[
        ("", &["n.i=1"], "\"n\":\n  i: 1\n"),
        ("# a\n---\n...\n", &["i=1"], "# a\n---\ni: 1\n...\n"),
        ("n:  # none\ni: 1", &["n.i=1", "d=2"], "n:  # none\n  i: 1\ni: 1\nd: 2"),
        ("n: {}\np: []\n", &["n.i=1", "p+=1"], "n:\n  i: 1\np: [1]\n"),
        ("n:\n    p:\n    - 1\n", &["m[a].p+=2"], "n:\n    p:\n    - 1\nm:\n    a:\n        p:\n        - 2\n"),
        ("{\"i\": 1}", &["n.s='a'"], "{\"i\": 1, \"n\": {\"s\": \"a\"}}"),
    ]);
    check_in(Format::Yaml, order_type(), &[
        ("items:\n- sku: a\n  price: 1\n", &["items+={sku: 'b' tags: 'c'}", "-items[0].sku"],
            "items:\n- price: 1\n- sku: b\n  tags:\n  - c\n"),
        ("parent: {by_name: {}}\n", &["by_name[a]={}"], "parent: {by_name: {}}\nby_name:\n  a: {}\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_anchor_and_its_aliases_change_apart() {
    let shared = "m:\n  a: &x\n    i: 0x1 # one\n    d: 2\n  b: *x # two\n  c: *x\n";
    let merged = "m:\n  a: &x {i: 1, d: 2}\n  b:\n    <<: *x\n    d: 3\n";
    check_in(Format::Yaml, N::get_descriptor(), &[
        (shared, &["i=1"], &format!("{shared}i: 1\n")),
        (shared, &["m[b].d=3"], "m:\n  a: &x\n    i: 0x1 # one\n    d: 2\n  b: # two\n    i: 0x1\n    d: 3\n  c: *x\n"),
        (shared, &["m[a].d=3"], "m:\n  a:\n    i: 0x1 # one\n    d: 3\n  b: &x # two\n    i: 0x1\n    d: 2\n  c: *x\n"),
        (shared, &["-m[a]"], "m:\n  b: &x # two\n    i: 0x1\n    d: 2\n  c: *x\n"),
        (shared, &["m[*].d=3"], &shared.replace("d: 2", "d: 3")),
        ("i: &x 1\nu: *x\n", &["i=2"], "i: &x 2\nu: 1\n"),
        ("i: &x 1\nu: *x\n", &["u=2"], "i: &x 1\nu: 2\n"),
        ("s: &x a\nn: &y {s: *x}\non: *y\n", &["on.i=1"], "s: &x a\nn: &y {s: *x}\non: {s: *x, i: 1}\n"),
        ("s: &x a\n!ignore k: &y {s: *x}\nn: *y\n", &["s='b'"], "s: &x b\n!ignore k: &y {s: a}\nn: *y\n"),
        ("s: &x a\nm: {*x : {}}\n", &["s='b'"], "s: &x b\nm: {a : {}}\n"),
        (merged, &["m[b].i=5"], &merged.replace("*x\n", "*x\n    i: 5\n")),
        (merged, &["m[a].i=5"], &merged.replace("i: 1", "i: 5").replace("*x\n", "*x\n    i: 1\n")),
        (merged, &["m[a].d=5"], &merged.replace("d: 2", "d: 5")),
        (merged, &["-m[b].d"], "m:\n  a: &x {i: 1, d: 2}\n  b:\n    i: 1\n"),
        (merged, &["m[a].u=5"], "m:\n  a: &x {i: 1, d: 2, u: 5}\n  b:\n    i: 1\n    d: 3\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn redaction_removes_every_mention_in_yaml() {
    for redact in ["redact", "redact known"] {
        check_in(Format::Yaml, &LOGIN, &[
            ("user: a # ours\npin: x # was y\nlevel: X\nlevels: [X]\n", &[redact], "user: a # ours\n"),
            ("!ignore k: &p x\nuser: a\npin: *p\n", &[redact], "user: a\n"),
            ("!ignore k: &c {user: a, pin: x}\nchild: *c\n", &[redact], "child: {user: a}\n"),
            ("child: &c {user: a, pin: x}\nothers: [*c, {<<: *c}]\n", &[redact], "child: &c {user: a}\nothers: [*c, {<<: *c}]\n"),
            ("<<: {user: a, child: {pin: x}}\nchild: {}\n", &[redact], "user: a\nchild: {}\n"),
            ("<<: {user: a, pin: x}\npin: ''\n", &[redact], "user: a\n"),
            ("by_name: {a: {pin: x}, a: {}}\n", &[redact], "by_name: {a: {}}\n"),
            ("detail:\n  '@type': a/Login\n  '@value': EgF4EgA=\n", &[redact], "detail:\n  '@type': a/Login\n  '@value': \"\"\n"),
        ]);
    }
}

#[test]
fn no_error_quotes_the_tail_of_a_secret() {
    let types = [&*LOGIN, N::get_descriptor()].into_iter().collect();
    let parser = json::parser().using_type_registry(&types);
    let check =
        |error: protomirror::Error| assert!(!error.to_string().contains(['%', 'Q']), "{error}");
    for json in [
        r#"{"pin": "a"Q"}"#,
        r#"{"pin": "a","Q":"b"}"#,
        r#"{"pin": "a"}Q"}"#,
        r#"{"child": {"pin": "a"},"Q":"b"}"#,
        r#"{"by_name": {"a": {"pin": "a"},"Q":"b"}}"#,
        r#"{"level": "Q, found Q"}"#,
    ] {
        check(parser.parse_dynamic(&LOGIN, json).unwrap_err());
    }
    for any in [r#"{"pin": "a"Q", "@type": "a/Login"}"#, r#"{"@type": "a/Login", "pin": "a"}Q"}"#] {
        check(parser.parse::<N>(format!(r#"{{"any": {any}}}"#)).unwrap_err());
    }
    for yaml in [
        "{pin: a,Q}",
        "pin: a\nQ: b",
        "child:\n  pin: a\nQ: b",
        "pin: %Q",
        "pin: *Q",
        "pin: a: Q",
        "pin: {Q}",
    ] {
        check(yaml::parse_dynamic(&LOGIN, yaml, parser).unwrap_err());
    }
    let with_extensions = parser.using_extension_registry(&SHOP.extensions);
    check(
        with_extensions.parse_dynamic(order_type(), r#"{"[shop.token]": "a","Q":""}"#).unwrap_err(),
    );
    // A name before any secret is no part of one.
    let error = yaml::parse_dynamic(&LOGIN, "usr: a\npin: b", parser).unwrap_err();
    assert!(error.to_string().contains("\"usr\""), "{error}");
}
