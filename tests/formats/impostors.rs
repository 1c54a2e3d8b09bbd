//! Types that have a well-known name and other fields are ordinary messages.

use crate::support::Schemas;

#[test]
fn an_impostor_is_printed_and_parsed_by_its_fields() {
    let holder =
        "message Value { oneof kind { NullValue a = 1; double b = 2; string c = 3; bool d = 4;
        Struct e = 5; ListValue f = 6; } } message ListValue {} message Struct {}";
    for (declarations, name, text, json) in [
        ("message Timestamp {}", "Timestamp", "", "{}"),
        ("message Timestamp { string a = 1; int32 b = 2; }", "Timestamp", "a: 'x'", r#"{"a":"x"}"#),
        ("message Duration { int64 a = 1; int32 b = 3; }", "Duration", "b: 1", r#"{"b":1}"#),
        (
            "message Duration { oneof o { int64 a = 1; int32 b = 2; } }",
            "Duration",
            "b: 1",
            r#"{"b":1}"#,
        ),
        (
            "message Any { string a = 1; bytes b = 2; bool c = 3; }",
            "Any",
            "a: 'x/y'",
            r#"{"a":"x/y"}"#,
        ),
        ("message FieldMask { string a = 1; }", "FieldMask", "a: 'x'", r#"{"a":"x"}"#),
        ("message Int32Value { repeated int32 a = 1; }", "Int32Value", "a: 1", r#"{"a":[1]}"#),
        ("message Struct { repeated Struct a = 1; }", "Struct", "a {}", r#"{"a":[{}]}"#),
        (
            "message ListValue { map<string, bool> a = 1; }",
            "ListValue",
            "a {}",
            r#"{"a":{"":false}}"#,
        ),
        (&format!("{holder} enum NullValue {{ X = 0; Y = 1; }}"), "Value", "a: Y", r#"{"a":"Y"}"#),
        (&format!("{holder} enum NullValue {{ X = 0; }}"), "Value", "e {}", "{}"),
    ] {
        let schemas = Schemas::compile(&format!(
            "syntax = 'proto3'; package google.protobuf; {declarations}"
        ));
        let name = format!("google.protobuf.{name}");
        let message = schemas.read(&name, text);
        assert_eq!(
            schemas.json_printer().omitting_insignificant_whitespace().print(&message).unwrap(),
            json
        );
        assert_eq!(
            schemas.json_parser().parse_dynamic(schemas.find(&name), json).unwrap(),
            message
        );
        assert_eq!(schemas.text_printer().print_to_string(&message).unwrap(), message.to_string());
    }
}

#[test]
fn a_copy_in_another_file_has_the_special_form() {
    let source = "syntax = 'proto2'; package google.protobuf;
        message Duration { optional int32 nanos = 2; optional int64 seconds = 1; }";
    let schemas = Schemas::compile(source);
    let duration = schemas.read("google.protobuf.Duration", "seconds: -1 nanos: -1000");
    assert_eq!(schemas.json_printer().print(duration).unwrap(), r#""-1.000001s""#);
}
