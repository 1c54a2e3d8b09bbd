//! Single inputs at the edges of both grammars: where Java decides, and where we depart from it.

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::text::SingularOverwritePolicy;
use protomirror::{ErrorKind, Result};

use crate::support::{SCHEMAS, data, to_hex, unescape};

fn parse(name: &str, options: &str, input: &str) -> Result<DynamicMessage> {
    let (text, json, message_type) =
        (SCHEMAS.text_parser(), SCHEMAS.json_parser(), SCHEMAS.find(name));
    let text = match options {
        "json" => return json.parse_dynamic(message_type, input),
        "json-ignore" => return json.ignoring_unknown_fields().parse_dynamic(message_type, input),
        "text" => text,
        "text-ignore" => text.allow_unknown_fields(true),
        "text-ignore-extensions" => text.allow_unknown_extensions(true),
        "text-forbid" => {
            text.singular_overwrite_policy(SingularOverwritePolicy::ForbidSingularOverwrites)
        }
        _ => panic!("unknown options {options}"),
    };
    text.parse_dynamic(message_type, input)
}

fn outcome(name: &str, options: &str, input: &str) -> String {
    match parse(name, options, input) {
        Ok(message) => format!("hex:{}", to_hex(message.to_byte_array())),
        Err(error) => {
            let has_place =
                error.line().is_some() || error.kind() == ErrorKind::UninitializedMessage;
            assert!(has_place, "{input}: {error}");
            "refuse".to_owned()
        }
    }
}

#[test]
fn each_input_gives_what_java_gives() {
    let table = std::fs::read_to_string(data().join("inputs.tsv")).unwrap();
    let rows = table.lines().filter(|row| !row.starts_with('#'));
    let differences: Vec<_> = rows
        .filter_map(|row| {
            let [name, options, javas, input] = row.split('\t').collect::<Vec<_>>()[..] else {
                panic!("malformed row {row}");
            };
            let input = unescape(input);
            // A byte order mark changes nothing.
            let ours = [&input, &format!("\u{feff}{input}")].map(|it| outcome(name, options, it));
            (ours != [javas; 2]).then(|| format!("{row}\n  gave {ours:?}"))
        })
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// The expected bytes are those of `protoc --encode`.
#[test]
fn text_that_java_refuses_or_damages_is_read_as_protoc_reads_it() {
    for (name, input, expected) in [
        ("s3.N", "e: 99", "hex:2863"),
        ("s3.N", "i: - 1", "hex:10ffffffffffffffffff01"),
        ("s3.N", "d: 010", "refuse"),
        ("s3.N", "i: --1", "refuse"),
        ("s3.N", "i: 0X10", "hex:1010"),
        ("s2.N", r#"s: "\377""#, "hex:1a01ff"),
        ("s2.N", "g { x: 1 }", "hex:33380134"),
        (
            "s3.N",
            "any { [type.googleapis.com/s3.N] { d: -0.0 } }",
            "hex:5a250a18747970652e676f6f676c65617069732e636f6d2f73332e4e1209390000000000000080",
        ),
    ] {
        assert_eq!(outcome(name, "text", input), expected, "{input}");
    }
}

#[test]
fn json_that_is_malformed_or_ambiguous_is_refused_though_java_takes_it() {
    for input in [
        "",
        "{i: 1}",
        "{'i': 1}",
        r#"{"i": 1} x"#,
        r#"{"i": 1, "i": 2}"#,
        r#"{"i": [1]}"#,
        r#"{"i": 01}"#,
        r#"{"i": 1 /* one */}"#,
        r#"{"d": NaN}"#,
        r#"{"s": 1}"#,
        r#"{"s": "\ud800"}"#,
        "{\"s\": \"\t\"}",
        r#"{"t": "2023-02-29T00:00:00Z"}"#,
        r#"{"t": "2023-01-01T24:00:00Z"}"#,
        r#"{"any": {"@type": "a/s3.N", "@type": "a/s3.N"}}"#,
        r#"{"any": {"@type": "a/google.protobuf.Duration", "value": "1s", "unit": "s"}}"#,
        r#"{"any": {"@type": "a/google.protobuf.FieldMask", "value": "a_b"}}"#,
    ] {
        assert_eq!(outcome("s3.N", "json", input), "refuse", "{input}");
    }
}

#[test]
fn json_keeps_what_java_loses() {
    assert_eq!(outcome("s3.N", "json", r#"{"d": -0.0}"#), "hex:390000000000000080");
    for (name, text, json) in [
        ("s2.N", "[s2.xi]: 1 [s2.xr]: 2", r#"{"[s2.xi]":1,"[s2.xr]":[2]}"#),
        ("shapes2.MessageSet", "[shapes2.SetItem] { id: 1 }", r#"{"[shapes2.SetItem]":{"id":1}}"#),
        ("s3.N", "any { [a/s2.N] { [s2.xi]: 1 } }", r#"{"any":{"@type":"a/s2.N","[s2.xi]":1}}"#),
    ] {
        let message = parse(name, "text", text).unwrap();
        let printer = SCHEMAS.json_printer().omitting_insignificant_whitespace();
        assert_eq!(printer.print(&message).unwrap(), json);
        assert_eq!(parse(name, "json", json).unwrap(), message);
    }
}

#[test]
fn an_enormous_exponent_is_settled_without_expanding_it() {
    assert_eq!(outcome("s3.N", "json", r#"{"i": 1e99999999999999999999}"#), "refuse");
    assert_eq!(outcome("s3.N", "json", r#"{"opt": 0e99999999999999999999}"#), "hex:3000");
    assert_eq!(outcome("s3.N", "json", r#"{"i": 1e-99999999999999999999}"#), "refuse");
}
