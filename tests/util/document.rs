//! An edit of text, JSON or the binary format changes only what was asked.

use std::sync::LazyLock;

use protomirror::compile::Compiler;
use protomirror::descriptor::Descriptor;
use protomirror::prelude::*;
use protomirror::reflect::{UnknownFieldSet, Value};
use protomirror::text::{self, TypeRegistry};
use protomirror::util::{Document, FieldPath, Redactor, Step, field_mask};
use protomirror::{ErrorKind, json};
use protomirror_protos::s3::N;

use crate::support::{SHOP, order_type, unhex};

/// A proto3 type, whose sensitive fields have no presence.
pub static LOGIN: LazyLock<Descriptor> = LazyLock::new(|| {
    let source = r#"
        syntax = "proto3";
        import "google/protobuf/any.proto";
        enum Level { NONE = 0; HIGH = 1; }
        message Login {
          string user = 1;
          string pin = 2 [debug_redact = true];
          Login child = 3;
          google.protobuf.Any detail = 4;
          Level level = 5 [debug_redact = true];
          repeated Level levels = 6 [debug_redact = true];
          Level shown = 7;
          oneof proof { string otp = 8 [debug_redact = true]; string hint = 9; }
          repeated Login others = 10;
          map<string, Login> by_name = 11;
        }"#;
    let compiled = Compiler::new().source("login.proto", source).compile(["login.proto"]);
    compiled.unwrap().to_pool().unwrap().find_message_type_by_name("Login").unwrap().clone()
});

/// The format of a test's input.
#[derive(Clone, Copy)]
pub enum Format {
    TextOrJson,
    Yaml,
    /// The binary format, in hex with spaces anywhere.
    Hex,
}

/// Makes each edit: `path=value`, `path+=value`, `-path`, `mask paths`, `redact`, or `redact known`,
/// which keeps unknown fields.
fn edited(format: Format, message_type: &Descriptor, before: &str, edits: &[&str]) -> String {
    let types = TypeRegistry::from_iter([message_type, order_type(), N::get_descriptor()]);
    let text =
        text::parser().using_type_registry(&types).using_extension_registry(&SHOP.extensions);
    let json =
        json::parser().using_type_registry(&types).using_extension_registry(&SHOP.extensions);
    let json = json.ignoring_unknown_fields().allowing_raw_any();
    let mut document = match format {
        Format::Yaml => Document::parse_yaml(message_type, before, json),
        Format::Hex => {
            let bytes = unhex(&before.replace(' ', ""));
            Document::parse_binary(message_type, bytes, &SHOP.extensions, &types)
        }
        _ if before.trim_start_matches('\u{feff}').starts_with('{') => {
            Document::parse_json(message_type, before, json)
        }
        _ => {
            let lenient = text.allow_unknown_fields(true).allow_field_numbers(true);
            Document::parse_text(message_type, before, lenient)
        }
    }
    .unwrap();
    let path = |path| FieldPath::parse_with(message_type, path, &SHOP.extensions, &types).unwrap();
    let value = |path: &FieldPath, literal| {
        let field = match (path.field().unwrap(), path.steps().last()) {
            (map, Some(Step::Each)) => map.get_map_value_field().unwrap_or(map),
            (map, Some(Step::Key(_))) => map.get_map_value_field().unwrap(),
            (field, _) => field,
        };
        let name = match field.is_extension() {
            true => format!("[{}]", field.get_full_name()),
            false => field.get_name().to_owned(),
        };
        let holder =
            text.parse_dynamic(field.get_containing_type(), format!("{name}: {literal}")).unwrap();
        let value = holder.get_field(field).unwrap();
        Value::from(value.as_list().map_or(value, |list| list.get(0).unwrap()))
    };
    for edit in edits {
        if let Some((at, literal)) = edit.split_once("+=") {
            document.add(&path(at), value(&path(at), literal))
        } else if let Some((at, literal)) = edit.split_once('=') {
            document.set(&path(at), value(&path(at), literal))
        } else if let Some(at) = edit.strip_prefix('-') {
            document.clear(&path(at))
        } else if let Some(paths) = edit.strip_prefix("mask ") {
            document.trim(&field_mask::from_string(paths))
        } else {
            let redactor = Redactor::new().using_type_registry(&types);
            let keeps_unknown = *edit == "redact known";
            document.redact(&mut if keeps_unknown { redactor.keeping_unknown() } else { redactor })
        }
        .unwrap_or_else(|error| panic!("{edit} on {before:?}: {error}"));
    }
    match format {
        Format::Hex => document.as_bytes().iter().map(|byte| format!("{byte:02x}")).collect(),
        _ => String::from_utf8(document.as_bytes().to_vec()).unwrap(),
    }
}

#[track_caller]
fn check(message_type: &Descriptor, cases: &[(&str, &[&str], &str)]) {
    check_in(Format::TextOrJson, message_type, cases);
}

#[track_caller]
pub fn check_in(format: Format, message_type: &Descriptor, cases: &[(&str, &[&str], &str)]) {
    let wrong = cases.iter().filter_map(|&(before, edits, after)| {
        let after = if let Format::Hex = format { after.replace(' ', "") } else { after.into() };
        let found = edited(format, message_type, before, edits);
        (found != after)
            .then(|| format!("{edits:?} on {before:?}\n  gives {found:?}\n    not {after:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
#[rustfmt::skip]
fn text_keeps_what_is_not_edited() {
    check(N::get_descriptor(), &[
        ("# a\ni: 0x10  # b\n\nd: 1e0\ne: A\n", &["e=B"], "# a\ni: 0x10  # b\n\nd: 1e0\ne: B\n"),
        ("\u{feff}s : 'a' \"b\"\r\ni:1\r\n", &["s='é\\t'", "u=2"], "\u{feff}s : 'é\\t'\r\ni:1\r\nu:2\r\n"),
        ("# a\ri: 1 # b\rd: 2\r", &["-i", "u=3"], "# a\rd: 2\ru: 3\r"),
        ("e: 1 d: - 5", &["e=A", "d=2"], "e: 0 d: 2.0"),
        ("i: 5  # why\n", &["i=0"], "i: 0  # why\n"),
        ("# a\ni: 0  # b\nd: 1\n", &["-i"], "# a\nd: 1\n"),
        ("p: [1, 01, 1]\n", &["-p[1]", "p+=3"], "p: [1, 1, 3]\n"),
        ("p: 1 # a\np: 1 # b\ni: 2\n", &["-p[0]", "p+=3"], "p: 1 # b\np: 3\ni: 2\n"),
        ("p: [\n  1,\n  2\n]\n", &["p+=3", "-p[0]"], "p: [\n  2,\n  3\n]\n"),
        ("n { i: 1, d: 2 }\n", &["-n.d"], "n { i: 1 }\n"),
        ("n <i: 1; d: 2>\n", &["n.u=3"], "n <i: 1; d: 2; u: 3>\n"),
        ("oi: 1\ni: 2\n", &["on.i=3"], "on {\n  i: 3\n}\ni: 2\n"),
        ("n { i: 1 }\nn { d: 2 }\n", &["n.i=3"], "n { i: 3 }\nn { d: 2 }\n"),
        ("oi: 1\non {}\n", &["-on"], ""),
        ("m { key: 'a' }\nm { key: 'a' }\ni: 1\n", &["-m[a]"], "i: 1\n"),
        ("any { [a/s3.N] { i: 0x1 d: 1 } }", &["any.(s3.N).d=2"], "any { [a/s3.N] { i: 0x1 d: 2.0 } }"),
        ("old: 1\ni: 0\nn { i: 1 d: 2 }\n", &["mask n.d"], "n { d: 2 }\n"),
        ("old { a: '}' } i: 1", &["i=2"], "old { a: '}' } i: 2"),
    ]);
}

#[test]
#[rustfmt::skip]
fn new_text_follows_the_layout_around_it() {
    check(N::get_descriptor(), &[
        ("", &["n.i=1"], "n {\n  i: 1\n}\n"),
        ("# empty", &["i=1"], "i: 1 # empty"),
        ("n: {\n\ti: 1\n}\n", &["n.n.n.i=2"], "n: {\n\ti: 1\n\tn: {\n\t\tn: {\n\t\t\ti: 2\n\t\t}\n\t}\n}\n"),
        ("n {\n    # none yet\n}\n", &["n.i=1"], "n {\n    # none yet\n    i: 1\n}\n"),
        ("n {}\n", &["n.i=1"], "n {\n  i: 1\n}\n"),
        ("m { key: 'a' }\ni: 1\n", &["m[b]={i: 2}"], "m { key: 'a' }\nm { key: \"b\" value { i: 2 } }\ni: 1\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn json_keeps_what_is_not_edited() {
    check(N::get_descriptor(), &[
        (r#"{"u": 7, "i": "1", "e": 0, "d": 1E0}"#, &["u=8", "i=2", "e=B"], r#"{"u": 8, "i": "2", "e": 1, "d": 1E0}"#),
        (r#"{"u": 7}"#, &["u=18446744073709551615"], r#"{"u": "18446744073709551615"}"#),
        (r#"{"i":1,"n":null}"#, &["n.s='<a>'", "d=2"], r#"{"i":1,"n":{"s":"<a>"},"d":2.0}"#),
        ("{\r\n\t\"i\": 1,\r\n\t\"d\": 2\r\n}", &["-d"], "{\r\n\t\"i\": 1\r\n}"),
        ("{\n    \"i\": 1\n}\n", &["n.i=2"], "{\n    \"i\": 1,\n    \"n\": {\n        \"i\": 2\n    }\n}\n"),
        (r#"{"p": [1]}"#, &["-p[0]"], r#"{"p": []}"#),
        (r#"{"p": [], "x": 1}"#, &["p+=1"], r#"{"p": ["1"], "x": 1}"#),
        (r#"{"m": {"b": {}, "\u0061": {"i": 1}}}"#, &["m[a].i=2", "-m[b]"], r#"{"m": {"\u0061": {"i": 2}}}"#),
        (r#"{"v": {"b": 1e2, "a": [1, 2]}}"#, &["v.struct_value.fields[a].list_value.values[1].bool_value=true"],
            r#"{"v": {"b": 1e2, "a": [1, true]}}"#),
        (r#"{"any": {"i": 1, "@type": "a/s3.N"}}"#, &["any.(s3.N).i=2"], r#"{"any": {"i": 2, "@type": "a/s3.N"}}"#),
        (r#"{"du": "1.50s", "t": "2020-01-01T01:00:00+01:00"}"#, &["du.seconds=2"],
            r#"{"du": "2.500s", "t": "2020-01-01T01:00:00+01:00"}"#),
    ]);
    check(order_type(), &[
        (r#"{"parent": {"by_name": {}}}"#, &["by_name[a]={}"], r#"{"parent": {"by_name": {}}, "by_name": {"a": {}}}"#),
        (r#"{"id": 1}"#, &["by_name[a]={}", "(shop.token)='t'"], r#"{"id": 1, "byName": {"a": {}}, "[shop.token]": "t"}"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn redaction_leaves_nothing_that_it_did_not_judge() {
    check(order_type(), &[
        ("# Ours.\nid: 0x1\npin: 'x'  # was y\nold: 'x'\n", &["redact"], "# Ours.\nid: 0x1\n"),
        ("by_name { key: 'a' value { note: 'x' } }\nby_name { key: 'a' }\n", &["redact"], "by_name { key: 'a' }\n"),
        ("detail { type_url: 'a/b' value: 'x' }", &["redact"], "detail { type_url: 'a/b' }"),
        (r#"{"items": [{"old": "x", "note": "x", "sku": "a"}], "@type": "x"}"#, &["redact"], r#"{"items": [{"sku": "a"}]}"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn redaction_removes_every_mention() {
    for redact in ["redact", "redact known"] {
        check(&LOGIN, &[
            (r#"user: "a" pin: "x" pin: """#, &[redact], r#"user: "a""#),
            ("child { pin: 'x' }\nchild { pin: '' }\n", &[redact], "child { }\nchild { }\n"),
            ("user: 'a' 2: 'x' 2: ''", &[redact], "user: 'a'"),
            ("user: 'x' user: ''", &[redact], "user: ''"),
            ("otp: 'x' hint: 'a'", &[redact], "hint: 'a'"),
            ("8: 'x' hint: 'a'", &[redact], "hint: 'a'"),
            (r"detail { type_url: 'a/Login' value: '\022\001x\022\000' }", &[redact], "detail { type_url: 'a/Login' }"),
            (r"detail { type_url: 'a/Login' value: '\022\001x' value: '' }", &[redact], "detail { type_url: 'a/Login' value: '' }"),
            ("detail { [a/Login] { user: 'a' pin: 'x' pin: '' } }", &[redact], "detail { [a/Login] { user: 'a' } }"),
            (r#"{"user": "a", "level": "X", "levels": ["X"]}"#, &[redact], r#"{"user": "a"}"#),
            (r#"{"detail": {"@type": "a/Login", "level": "X"}}"#, &[redact], r#"{"detail": {"@type": "a/Login"}}"#),
            (r#"{"detail": {"@type": "a/Login", "@value": "EgF4EgA="}}"#, &[redact], r#"{"detail": {"@type": "a/Login", "@value": ""}}"#),
        ]);
        check_in(Format::Hex, &LOGIN, &[
            ("120178 0a0161 1200", &[redact], "0a0161"),
            ("1a03 120178 1a05 1200 0a0161", &[redact], "1a03 0a0161"),
            ("420178 4a0161", &[redact], "4a0161"),
            ("2210 0a07612f4c6f67696e 1205 120178 1200", &[redact], "2209 0a07612f4c6f67696e"),
            ("5a08 0a0161 1203120178 5a05 0a0161 1200", &[redact], "5a05 0a0161 1200"),
            ("3801 0a810061", &[redact], "3801 0a810061"),
        ]);
    }
    check(&LOGIN, &[
        (r#"{"user": "a", "shown": "X"}"#, &["redact"], r#"{"user": "a"}"#),
        (r#"{"user": "a", "shown": "X"}"#, &["redact known"], r#"{"user": "a", "shown": "X"}"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_member_of_a_oneof_that_a_later_one_overrides_can_be_set() {
    check(N::get_descriptor(), &[
        ("oi: 1\non {}\n", &["oi=2"], "oi: 2\n"),
        ("on { i: 1 }\noi: 1\n", &["on.d=2"], "on {\n  d: 2.0\n}\n"),
        ("oi: 1\non { i: 1 }\n", &["on.i=2"], "oi: 1\non { i: 2 }\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn setting_the_value_that_is_there_changes_no_byte() {
    for (text, edit) in [
        ("i: 0x0", "i=0"), ("d: 0", "d=0"), ("s: ''", "s=''"), ("e: 0", "e=A"), ("i: 1 i: 0", "i=0"),
        ("2: 5", "i=5"), ("oi: 1 on { i: 1 }", "on.i=1"), (r#"{"d": 0}"#, "d=0"), (r#"{"u": 0E0}"#, "u=0"),
        (r"any { type_url: 'a/s3.N' value: '(\001\020\001' }", "any.(s3.N).i=1"),
        (r#"{"any": {"@type": "a/s3.N", "@value": "KAEQAQ=="}}"#, "any.(s3.N).i=1"),
    ] {
        check(N::get_descriptor(), &[(text, &[edit], text)]);
    }
}

#[test]
#[rustfmt::skip]
fn binary_keeps_the_bytes_of_what_is_not_edited() {
    check_in(Format::Hex, N::get_descriptor(), &[
        // Out of order, an unpacked list, a padded varint, an explicit zero, and an unknown field.
        ("a00607 7801 2001 2002 108100 2800", &["u=2"], "a00607 7802 2001 2002 108100 2800"),
        ("7801 1001", &["-i", "e=B"], "2801 7801"),
        ("1001 1002 7801", &["u=2"], "1001 1002 7802"),
        ("0a04 7801 1001 108100", &["n.i=2"], "0a04 7801 1002 108100"),
        ("0a02 7801 1001 0a02 1001", &["n.i=2"], "0a04 7801 1002 1001"),
        ("5001 4a00 108100", &["-on"], "108100"),
        ("4205 1200 0a0162 4205 1200 0a0161", &["m[a].i=1"], "4205 1200 0a0162 4207 12021001 0a0161"),
        ("4205 1200 0a0162 4205 1200 0a0161", &["-m[b]"], "4205 1200 0a0161"),
        ("5a0e 0a06612f73332e4e 1204 7801 1001", &["any.(s3.N).i=2"], "5a0e 0a06612f73332e4e 1204 7801 1002"),
    ]);
    check_in(Format::Hex, order_type(), &[
        ("53 7801 0a0161 54 0801", &["gift.to='b'"], "53 7801 0a0162 54 0801"),
    ]);
}

#[test]
fn an_edit_that_the_format_cannot_hold_fails_and_changes_nothing() {
    let mut document = Document::parse_json(N::get_descriptor(), "{ }", json::parser()).unwrap();
    let unknown = UnknownFieldSet::parse_from(b"\xa0\x06\x07").unwrap();
    let error = document.edit(|it| it.set_unknown_fields(&unknown).map(drop)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnsupportedOperation);
    assert_eq!(document.as_bytes(), b"{ }");
}

#[test]
fn a_path_is_located_in_each_format() {
    use protomirror::util::{Document, FieldPath};
    let of = protomirror_protos::s3::N::get_descriptor();
    let paths = ["m[b].p[1]", "n.i", "s"].map(|it| FieldPath::parse(of, it).unwrap());
    let places = |it: protomirror::Result<Document<'_>>| {
        it.unwrap().locate(paths.iter().map(FieldPath::steps))
    };
    let text = "m { key: 'a' }\r\nm { value { p: 1 s: 'é' p: [2] } key: 'b' }\nn {}";
    assert_eq!(
        places(Document::parse_text(of, text, protomirror::text::parser())),
        [(2, 29), (3, 1), (1, 1)]
    );
    let json = " {\"m\": {\"a\": {},\n\"b\": {\"p\": [1, 2]}}, \"n\": {\"i\": 1}}";
    assert_eq!(
        places(Document::parse_json(of, json, protomirror::json::parser())),
        [(2, 16), (2, 28), (1, 2)]
    );
    let yaml = "# a\nm:\n  b:\n    p:\n    - 1\n    - 2\nn: {i: 1}";
    assert_eq!(
        places(Document::parse_yaml(of, yaml, protomirror::json::parser())),
        [(6, 7), (7, 5), (2, 1)]
    );
}
