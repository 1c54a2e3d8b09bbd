//! What an error says, and what it leaves behind.

use std::io;

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::{Error, ErrorKind, json, text};

use crate::support::SCHEMAS;

fn text_error(name: &str, input: impl AsRef<[u8]>) -> Error {
    SCHEMAS.text_parser().parse_dynamic(SCHEMAS.find(name), input).unwrap_err()
}

fn json_error(name: &str, input: impl AsRef<[u8]>) -> Error {
    SCHEMAS.json_parser().parse_dynamic(SCHEMAS.find(name), input).unwrap_err()
}

#[test]
fn a_text_error_has_line_column_path_and_expectation() {
    let input = "rn {} G { x: 12 }\r\nrn: [{}, {\r\n  s: 'é' [s2.xm] { p: 1 p: [2, x] } }]";
    let error = text_error("s2.N", input);
    assert_eq!(error.kind(), ErrorKind::Parse);
    assert_eq!(
        error.to_string(),
        "3:32: expected an integer in the range of int64, found \"x\" (in rn[2].(s2.xm).p[2])"
    );
}

#[test]
fn an_index_in_an_error_counts_the_elements_of_earlier_lists() {
    for name in ["repeated_int32", "repeated_double", "repeated_fixed32"] {
        let error =
            text_error("shapes3.Repeated", format!("{name}: [1, 300] {name}: 3 {name}: [4, x]"));
        assert_eq!(error.path(), Some(format!("{name}[4]")));
    }
}

#[test]
fn a_json_error_has_line_column_path_and_expectation() {
    let error = json_error("s3.N", "\u{feff}{\"m\": {\"é\": {\"p\": [1, true]}}}");
    assert_eq!(error.kind(), ErrorKind::InvalidProtocolBuffer);
    assert_eq!(
        error.to_string(),
        "1:23: expected an integer in the range of int64, found \"true\" (in m[\"é\"].p[1])"
    );
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    for (error, suggestion) in [
        (text_error("shapes3.Leaf", "lable: 'a'"), "label"),
        (text_error("shapes3.Implicit", "implicitBool: true"), "implicit_bool"),
        (text_error("shapes3.Implicit", "implicit_enum: green"), "GREEN"),
        (text_error("shapes2.Extendable", "[shapes2.ext_strng]: ''"), "shapes2.ext_string"),
        (json_error("shapes3.Implicit", r#"{"implicitBol": true}"#), "implicitBool"),
        (json_error("shapes3.Implicit", r#"{"implicitEnum": "BLEU"}"#), "BLUE"),
    ] {
        assert!(error.message().ends_with(&format!("did you mean \"{suggestion}\"?")), "{error}");
    }
    assert!(!text_error("shapes3.Leaf", "weight: 1").message().contains("did you mean"));
}

#[test]
fn input_in_an_error_is_escaped_and_cut_short() {
    let long = "x".repeat(100_000);
    for error in [
        text_error("s3.N", "\u{1b}[2J"),
        text_error("s3.N", "i: '\u{1b}[2J'"),
        text_error("s3.N", format!("{long}: 1")),
        json_error("s3.N", r#"{"\u001b[2J\n": 1}"#),
        json_error("s3.N", r#"{"m": {"\u001b[2J\n": 1}}"#),
        json_error("s3.N", r#"{"t": "\u001b[2J\n"}"#),
        json_error("s3.N", r#"{"any": {"@type": "a/\u001b[2J\n"}}"#),
        json_error("s3.N", format!(r#"{{"e": "{long}"}}"#)),
    ] {
        let shown = error.to_string();
        assert!(shown.len() < 300 && !shown.contains(char::is_control), "{shown:?}");
    }
}

#[test]
fn bytes_that_are_not_utf8_are_located() {
    assert_eq!(
        json_error("s3.N", b"{\n\"s\": \"a\xff\"}").to_string(),
        "2:8: expected valid UTF-8"
    );
    assert_eq!(text_error("s3.N", b"\ns: 'a\xff'").line(), Some(2));
}

#[test]
fn the_fields_before_a_fault_stay() {
    let mut builder = DynamicMessage::new_builder(SCHEMAS.find("s3.N"));
    text::merge("i: 1 n { i: 2 } on { i: 3 n { i: ? } }", &mut builder).unwrap_err();
    assert_eq!(text::short_debug_string(&builder), "n { i: 2 } i: 1");
    json::parser().merge(r#"{"s": "a", "m": {"k": {"i": ?}}}"#, &mut builder).unwrap_err();
    assert_eq!(text::short_debug_string(&builder), "n { i: 2 } i: 1 s: \"a\"");
}

#[test]
fn required_fields_are_checked_by_parse_and_not_by_merge() {
    let error = text_error("s2.N", "r { a: 1 }");
    assert_eq!(error.kind(), ErrorKind::UninitializedMessage);
    assert_eq!(error.missing_fields(), ["r.b"]);
    let mut builder = DynamicMessage::new_builder(SCHEMAS.find("s2.R"));
    json::parser().merge(r#"{"a": 1}"#, &mut builder).unwrap();
    assert_eq!(builder.find_initialization_errors(), ["b"]);
}

#[test]
fn a_value_without_a_json_form_is_refused_with_its_path() {
    for (input, path) in [
        ("timestamps {} timestamps { seconds: 253402300800 }", "timestamps[1]"),
        ("durations { key: 'k' value { seconds: 1 nanos: -1 } }", "durations[\"k\"]"),
        ("value { list_value { values { number_value: nan } } }", "value.values[0]"),
        ("mask { paths: 'a,b' }", "mask"),
        ("mask { paths: 'aB' }", "mask"),
        ("any { type_url: 'a/s3.N' value: '\\001' }", "any"),
        ("any { type_url: 'a/s2.R' }", "any"),
        ("any { value: 'x' }", "any"),
    ] {
        let error =
            SCHEMAS.json_printer().print(SCHEMAS.read("shapes3.WellKnown", input)).unwrap_err();
        assert_eq!(error.path().as_deref(), Some(path), "{error}");
    }
}

#[test]
fn a_failing_writer_or_reader_is_reported() {
    let message = SCHEMAS.read("s3.N", "s: 'too long for the room'");
    let kind = |result: protomirror::Result<()>| result.unwrap_err().kind();
    assert_eq!(kind(text::printer().print(&message, &mut [0; 4][..])), ErrorKind::Io);
    assert_eq!(kind(json::printer().append_to(&message, &mut [0; 4][..])), ErrorKind::Io);

    struct Broken;
    impl io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let builder = &mut message.to_builder();
    assert_eq!(kind(text::parser().merge_from_reader(Broken, builder)), ErrorKind::Io);
    assert_eq!(kind(json::parser().merge_from_reader(Broken, builder)), ErrorKind::Io);
}

/// Every prefix and every one-byte change of a rich input gives a message or a located error.
#[test]
fn damaged_input_never_panics() {
    let text = r#"i: -0x1 s: "\u00e9\303\251" 'a' p: [1, 2] d: 1e3f m < key: "k" value { e: B } > # c
        any { [a.b/s3.N] { t { seconds: 1 } } }; 9: { 1: 0x00000001 2 { } }"#;
    let json = r#"{"i": "-1e0", "s": "\ud83d\ude00é", "y": "QQ==", "v": {"a": [null, 1.5]}, "e": "B",
        "any": {"t": "2000-01-01T00:00:00.5+01:00", "@type": "a/s3.N", "du": "-1.5s"}}"#;
    let message_type = SCHEMAS.find("s3.N");
    let parse = |is_json: bool, input: &[u8]| match is_json {
        true => SCHEMAS.json_parser().parse_dynamic(message_type, input),
        false => SCHEMAS.text_parser().allow_field_numbers(true).parse_dynamic(message_type, input),
    };
    for (is_json, input) in [(false, text.as_bytes()), (true, json.as_bytes())] {
        parse(is_json, input).unwrap();
        for at in 0..input.len() {
            let changed = b"\0\n\"\\{}[]-.09\xff"
                .map(|byte| [&input[..at], &[byte], &input[at + 1..]].concat());
            for damaged in changed.iter().map(Vec::as_slice).chain([&input[..at]]) {
                if let Err(error) = parse(is_json, damaged) {
                    assert!(error.line().is_some(), "{error} for {}", damaged.escape_ascii());
                }
            }
        }
    }
}
