//! Nesting, and input or output that is large.

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::{Result, json, text};

use crate::support::{SCHEMAS, Schemas};

fn nest(open: &str, middle: &str, close: &str, levels: usize) -> String {
    [&open.repeat(levels), middle, &close.repeat(levels)].concat()
}

#[track_caller]
fn assert_too_deep<T>(result: Result<T>) {
    let error = result.map(drop).unwrap_err();
    assert!(error.message().contains("recursion limit"), "{}", error.message());
}

#[test]
fn a_hundred_levels_pass_and_one_more_is_refused() {
    let message_type = SCHEMAS.find("s3.N");
    let (as_text, as_json) = (|it| nest("n{", "", "}", it), |it| nest("{\"n\":", "{}", "}", it));
    let hundred = text::parser().parse_dynamic(message_type, as_text(100)).unwrap();
    assert_eq!(json::parser().parse_dynamic(message_type, as_json(100)).unwrap(), hundred);
    assert_eq!(
        json::printer().omitting_insignificant_whitespace().print(&hundred).unwrap(),
        as_json(100)
    );
    assert_eq!(text::printer().print_to_string(&hundred).unwrap().lines().count(), 200);

    assert_too_deep(text::parser().parse_dynamic(message_type, as_text(101)));
    assert_too_deep(json::parser().parse_dynamic(message_type, as_json(101)));
    let deeper =
        text::parser().recursion_limit(101).parse_dynamic(message_type, as_text(101)).unwrap();
    assert_too_deep(text::printer().print_to_string(&deeper));
    assert_too_deep(json::printer().print(&deeper));
}

#[test]
fn every_way_to_nest_is_limited() {
    let message_type = SCHEMAS.find("s3.N");
    let text = SCHEMAS.text_parser().allow_unknown_fields(true).allow_field_numbers(true);
    for open in ["m{value{", "any{[a/s3.N]{", "skipped{", "skipped:[{", "77{", "77:{"] {
        assert_too_deep(text.parse_dynamic(message_type, open.repeat(20_000)));
    }
    for (start, open) in [
        ("", r#"{"m":{"k":"#),
        (r#"{"v":"#, "["),
        (r#"{"v":"#, r#"{"k":"#),
        (r#"{"skipped":"#, "["),
        ("", r#"{"any":"#),
        (r#"{"any":"#, r#"{"@type":"a/google.protobuf.Any","value":"#),
    ] {
        let input = start.to_owned() + &open.repeat(20_000);
        assert_too_deep(
            SCHEMAS.json_parser().ignoring_unknown_fields().parse_dynamic(message_type, input),
        );
    }
}

#[test]
fn any_inside_any_is_limited_in_printing() {
    let any_type = SCHEMAS.find("google.protobuf.Any");
    let chain = |levels| {
        let input = nest("[a/google.protobuf.Any]{", "", "}", levels);
        SCHEMAS.text_parser().recursion_limit(1000).parse_dynamic(any_type, input).unwrap()
    };
    assert_eq!(SCHEMAS.text_printer().print_to_string(chain(100)).unwrap().lines().count(), 200);
    assert_eq!(SCHEMAS.json_printer().print(chain(100)).unwrap().matches("@type").count(), 100);
    assert_too_deep(SCHEMAS.text_printer().print_to_string(chain(101)));
    assert_too_deep(SCHEMAS.json_printer().print(chain(101)));
}

#[test]
fn a_raised_limit_does_not_overflow_the_stack() {
    let (message_type, levels) = (SCHEMAS.find("s3.N"), 20_000);
    let (as_text, as_json) =
        (nest("n { ", "i: 1", " }", levels), nest("{\"n\":", "{\"i\":1}", "}", levels));
    let from_text =
        text::parser().recursion_limit(u32::MAX).parse_dynamic(message_type, &as_text).unwrap();
    let from_json =
        json::parser().recursion_limit(u32::MAX).parse_dynamic(message_type, &as_json).unwrap();
    let text = text::printer().emitting_single_line(true).recursion_limit(u32::MAX);
    let json = json::printer().omitting_insignificant_whitespace().recursion_limit(u32::MAX);
    assert!(text.print_to_string(&from_json).unwrap() == as_text);
    assert!(json.print(&from_text).unwrap() == as_json);
    assert!(text::short_debug_string(&from_text) == nest("n { ", "...", " }", 1001));
}

#[test]
fn unknown_bytes_past_the_limit_are_shown_as_a_string() {
    let message = SCHEMAS.decode("shapes3.Leaf", "1a061a041a020801");
    let printer = text::printer().emitting_single_line(true).recursion_limit(2);
    assert_eq!(printer.print_to_string(message).unwrap(), r#"3: { 3: { 3: "\b\001" } }"#);
}

#[test]
fn a_writer_gets_large_output_in_pieces() {
    struct Pieces(Vec<Vec<u8>>);
    impl std::io::Write for Pieces {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.push(bytes.to_vec());
            Ok(bytes.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let input = format!("y: '{}' {}", "\\377é".repeat(100_001), "p: 1234567 ".repeat(50_000));
    let message = SCHEMAS.read("s3.N", &input);
    let (mut as_text, mut as_json) = (Pieces(Vec::new()), Pieces(Vec::new()));
    text::printer().print(&message, &mut as_text).unwrap();
    json::printer().append_to(&message, &mut as_json).unwrap();
    assert!(as_text.0.iter().chain(&as_json.0).all(|piece| piece.len() < 200_000));
    let message_type = message.get_descriptor_for_type();
    assert!(text::parser().parse_dynamic(message_type, as_text.0.concat()).unwrap() == message);
    assert!(json::parser().parse_dynamic(message_type, as_json.0.concat()).unwrap() == message);
}

#[test]
fn duplicates_are_noticed_in_a_wide_message() {
    let fields: String = (1..=300)
        .map(|it| format!("oneof o{it} {{ int32 a{it} = {it}; int32 b{it} = 1{it:03}; }}"))
        .collect();
    let schemas = Schemas::compile(&format!("syntax = 'proto3'; message Wide {{ {fields} }}"));
    let merge =
        |input| json::parser().merge(input, &mut DynamicMessage::new_builder(schemas.find("Wide")));
    merge(r#"{"a300": 1, "b299": 1, "a1": 1}"#).unwrap();
    assert_eq!(
        merge(r#"{"a300": 1, "a300": 1}"#).unwrap_err().message(),
        "Wide.a300 is already set"
    );
    let error = merge(r#"{"a300": 1, "b300": 1}"#).unwrap_err();
    assert_eq!(error.message(), "Wide.b300 cannot be set: a300 of oneof o300 is set");
}
