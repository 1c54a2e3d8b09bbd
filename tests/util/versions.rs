//! Data of one version of a schema, read with another. `scripts/checks/versions` holds random schemas
//! against Python's protobuf.

use protomirror::compile::Compiler;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::text::{self, TypeRegistry};
use protomirror::util::{Resolution, print_declaration, unite_versions};

/// The type `M` with this body, in proto3 unless the body starts with another syntax and a bar.
fn version(body: &str) -> Descriptor {
    let (syntax, body) = body.split_once('|').unwrap_or(("syntax = 'proto3'", body));
    let imports =
        ["any", "duration", "timestamp"].map(|it| format!("import 'google/protobuf/{it}.proto';"));
    let source = format!("{syntax}; package p; {} message M {{ {body} }}", imports.concat());
    let pool = Compiler::new().source("m.proto", source).compile(["m.proto"]).unwrap().to_pool();
    pool.unwrap().find_message_type_by_name("p.M").unwrap().clone()
}

/// The text that `reader` gives for the message that `writer` wrote from `text`, or the error.
fn carry(writer: &Descriptor, text: &str, reader: &Descriptor) -> String {
    let [from, to] = [writer, reader].map(|it| TypeRegistry::from_iter([it]));
    let written = text::parser().using_type_registry(&from).parse_dynamic(writer, text).unwrap();
    let resolution = Resolution::new(writer, reader).with_names("v1", "v2");
    match resolution.apply(&written.to_byte_array()) {
        Ok(bytes) => {
            let message = DynamicMessage::parse_from_slice(reader, &bytes).unwrap();
            let printer = text::printer().using_type_registry(&to).emitting_single_line(true);
            printer.print_to_string(&message).unwrap().trim_end().to_owned()
        }
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_number_is_carried_by_its_value() {
    for (from, value, to, expected) in [
        ("int32", "-5", "int64", Some("-5")),
        ("int32", "-5", "uint64", None),
        ("int32", "-5", "sfixed64", Some("-5")),
        ("sint32", "-5", "int32", Some("-5")),
        ("int64", "4294967301", "int32", None),
        ("int64", "-2147483648", "sint32", Some("-2147483648")),
        ("uint32", "4294967295", "int32", None),
        ("fixed32", "4294967295", "int64", Some("4294967295")),
        ("uint64", "9223372036854775808", "int64", None),
        ("int32", "2", "bool", None),
        ("bool", "true", "sint64", Some("1")),
        ("float", "0.5", "double", Some("0.5")),
        ("double", "0.1", "float", None),
        ("double", "nan", "float", Some("NaN")),
        ("double", "inf", "int64", None),
        ("double", "3", "uint32", Some("3")),
        ("int64", "9007199254740993", "double", None),
        ("string", "'a'", "int32", None),
        ("int32", "1", "string", None),
        ("bytes", r"'\xff'", "string", None),
        ("bytes", "'a'", "string", Some("\"a\"")),
    ] {
        let misfit = format!("the {from} that v1 wrote does not fit the {to} of v2 (in n)");
        let expected = expected.map_or(misfit, |it| format!("n: {it}"));
        for label in ["", "repeated"] {
            let [writer, reader] = [from, to].map(|it| version(&format!("{label} {it} n = 1;")));
            assert_eq!(carry(&writer, &format!("n: {value}"), &reader), expected, "{label}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn no_value_is_lost_to_another_shape() {
    let entries = "repeated E a = 1; message E { int64 k = 1; string v = 2; }";
    for (writer, text, reader, expected) in [
        ("repeated int32 a = 1;", "a: 1", "int32 a = 1;", "a: 1"),
        ("repeated int32 a = 1;", "a: [1, 2]", "int32 a = 1;", "v2 takes only one value, but v1 wrote more (in a)"),
        ("int32 a = 1; int32 b = 2;", "b: 2", "oneof o { int32 a = 1; int32 b = 2; }", "b: 2"),
        ("int32 a = 1; int32 b = 2;", "a: 1 b: 2", "oneof o { int32 a = 1; int32 b = 2; }",
            "v2 takes only one value for its oneof, but v1 wrote more (in b)"),
        (entries, "a {k: 1} a {k: 2}", "map<sint32, string> a = 1;", r#"a { key: 1 value: "" } a { key: 2 value: "" }"#),
        (entries, "a {k: 1} a {k: 1}", "map<sint32, string> a = 1;", "v2 takes only one entry for each key, but v1 wrote more (in a)"),
        ("M m = 1; int64 n = 2; int32 x = 3;", "m { m { n: 7 } x: 1 }", "M m = 1; sint32 n = 2;", "m { m { n: 7 } 3: 1 }"),
        ("M m = 1; int64 n = 2;", "m { n: 4294967301 }", "M m = 1; int32 n = 2;", "the int64 that v1 wrote does not fit the int32 of v2 (in m.n)"),
        ("syntax = 'proto2'|optional group G = 1 { optional int32 n = 1; }", "G { n: 1 }", "M g = 1; message M { sint32 n = 1; }", "g { n: 1 }"),
        ("int32 e = 1;", "e: 2", "syntax = 'proto2'|optional E e = 1; enum E { A = 1; }", "the int32 that v1 wrote does not fit the p.M.E of v2 (in e)"),
        ("google.protobuf.Timestamp t = 1;", "t {}", "google.protobuf.Duration t = 1;",
            "the google.protobuf.Timestamp that v1 wrote does not fit the google.protobuf.Duration of v2 (in t)"),
        ("google.protobuf.Any a = 1; int32 n = 2;", "a { [t/p.M] { n: -1 } }", "google.protobuf.Any a = 1; sint64 n = 2;", "a { [t/p.M] { n: -1 } }"),
    ] {
        assert_eq!(carry(&version(writer), text, &version(reader)), expected, "{writer} to {reader}");
    }
}

#[test]
fn the_writers_type_decides_which_mention_counts() {
    let resolution = Resolution::new(&version("int32 a = 1;"), &version("repeated int32 a = 1;"));
    assert_eq!(*resolution.apply(b"\x08\x01\x08\x02").unwrap(), *b"\x08\x02");
    assert!(resolution.apply(b"\x08").is_err());
}

#[test]
fn types_that_agree_on_the_wire_need_no_work_and_no_new_type() {
    let [old, new] = ["string a = 1; M m = 2;", "bytes b = 1; M m = 2; int32 c = 3;"].map(version);
    assert!(Resolution::new(&old, &new).is_identity());
    assert_eq!(unite_versions([&old, &new]).unwrap(), new);
}

#[test]
#[rustfmt::skip]
fn a_union_holds_every_version() {
    for (older, text, newer, expected) in [
        ("uint32 a = 1;", "a: 4294967295", "int32 b = 1;", "b: 4294967295"),
        ("double a = 1;", "a: 0.1", "float a = 1;", "a: 0.1"),
        ("bytes a = 1;", r"a: '\377'", "string a = 1;", r#"a: "\377""#),
        ("repeated int32 a = 1;", "a: [1, 2]", "optional int32 a = 1;", "a: 1 a: 2"),
        ("optional int32 a = 1;", "a: 0", "reserved 1; reserved 'a';", "a: 0"),
        ("string code = 1;", "code: 'x'", "string code = 2;", r#"code_1: "x""#),
        ("int32 a = 1; int32 b = 2;", "a: 1 b: 2", "oneof o { int32 a = 1; int32 b = 2; } optional int32 c = 3;", "a: 1 b: 2"),
        ("", "", "syntax = 'proto2'|required int32 a = 1;", ""),
        ("", "", "edition = '2023'|int32 a = 1 [features.field_presence = LEGACY_REQUIRED];", ""),
        ("E e = 1; enum E { Z = 0; A = 1; B = 2; }", "e: A", "E e = 1; enum E { Z = 0; A = 2; reserved 1; }", "e: A_1"),
        ("map<string, N> m = 1; message N { M up = 1; E e = 2; } enum E { Z = 0; A = 1; }", "m { key: 'k' value { e: A up {} } }",
            "edition = '2023'|", r#"m { key: "k" value { up { } e: A } }"#),
        ("syntax = 'proto2'|optional group G = 1 { optional E e = 1; } required E e = 2; enum E { A = 1; }", "G { e: A } e: A", "", "g { e: A } e: 1"),
        ("google.protobuf.Duration d = 1;", "d { seconds: 1 }", "", "d { seconds: 1 }"),
        ("A a = 1; B b = 2; message A { int32 x = 1; } message B { int64 y = 1; int32 z = 2; }", "a { x: 1 } b { y: 5000000000 z: 1 }",
            "C a = 1; C b = 2; message C {}", "a { x: 1 } b { x: 5000000000 z: 1 }"),
    ] {
        let (older, newer) = (version(older), version(newer));
        let union = unite_versions([&older, &newer]).unwrap_or_else(|it| panic!("{text}: {it}"));
        assert_eq!(carry(&older, text, &union), expected, "{}", print_declaration((&union).into()));
        union.get_file().check_as_protoc().unwrap();
    }
}

#[test]
fn a_secret_of_any_version_stays_one() {
    let older = version("string a = 1 [debug_redact = true]; string b = 2 [debug_redact = true];");
    let union = unite_versions([&older, &version("string a = 1;")]).unwrap();
    assert!(union.get_fields().iter().map(|it| it.is_sensitive()).eq([true, true]));
}
