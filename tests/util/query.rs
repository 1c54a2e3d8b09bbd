//! Typed values, conditions and templates.

use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::util::{Condition, FieldPath, ValueParser, template};
use protomirror::{Result, json, text};

fn root() -> Descriptor {
    let source = r#"syntax = "proto3"; import "google/protobuf/timestamp.proto";
        import "google/protobuf/wrappers.proto"; import "google/protobuf/duration.proto";
        message Job { string name = 1; int32 id = 2; bytes digest = 3; google.protobuf.Timestamp due = 4;
          google.protobuf.BytesValue wrapped = 5; map<string, bytes> parts = 6; Job child = 7;
          string pin = 8 [debug_redact = true]; google.protobuf.Duration wait = 9; }"#;
    let mut compiler = protomirror::compile::Compiler::new();
    let pool =
        compiler.source("job.proto", source).compile(["job.proto"]).unwrap().to_pool().unwrap();
    pool.find_message_type_by_name("Job").unwrap().clone()
}

fn holds(root: &Descriptor, condition: &str, json: &str) -> Result<bool> {
    let message: DynamicMessage = json::parser().parse_dynamic(root, json)?;
    Condition::parse(root, condition, ValueParser::default())?.holds(&message)
}

#[test]
fn what_looks_like_several_comparisons_is_refused() {
    let root = root();
    for condition in [
        "name == a and id > 0",
        "name == a OR b",
        "name == a AND(id>0)",
        "name == it's and id > 0",
        "name==a&&id>0",
        "name == a || name == b",
        "name == a & id>0",
        "name == a,id>0",
        "name == a; idd > 0",
        "name == a child exists",
        "name == \"a\" and id > 0",
        "name ~ 'a' and name ~ 'b'",
        "name ~ a||b",
        "name exists and id exists",
        "0 < id < 5",
        "id > 1 and id < 5",
        "name <> a",
        "name === a",
        "name => a",
        "name ~= a",
        "name = = a",
    ] {
        assert!(holds(&root, condition, "{}").is_err(), "{condition}");
    }
}

#[test]
fn a_value_may_have_punctuation_or_be_quoted() {
    let root = root();
    for (condition, name) in [
        ("name == \"a and id > 0\"", "a and id > 0"),
        ("name == 'a || b'", "a || b"),
        ("name == OR", "OR"),
        ("name == sandy shore", "sandy shore"),
        ("name == http://a/?b=c&d=e", "http://a/?b=c&d=e"),
        ("name == <none>", "<none>"),
        ("name ~ ^(a|b)$", "b"),
        ("name ~ \"a or b\"", "a or b"),
    ] {
        assert!(
            holds(&root, condition, &format!(r#"{{"name": "{name}"}}"#)).unwrap(),
            "{condition}"
        );
    }
    assert!(
        holds(&root, "child == {name: 'a and b'}", r#"{"child": {"name": "a and b"}}"#).unwrap()
    );
}

/// The bytes 01 02 FF are `AQL/` in base64, and `tea` is `dGVh`.
#[test]
fn bytes_are_found_as_json_or_text_shows_them() {
    let root = root();
    let json = r#"{"digest": "AQL/", "wrapped": "dGVh", "parts": {"k": "dGVh"}}"#;
    for (condition, expected) in [
        ("digest == AQL/", true),
        ("digest == AQL_", true),
        ("digest == \"AQL/\"", true),
        ("digest != AQL/", false),
        (r#"digest == "\001\002\377""#, true),
        ("digest == AQID", false),
        ("wrapped == dGVh", true),
        ("wrapped == tea", true),
        ("parts[k] == dGVh", true),
        ("digest ~ AQ", false),
        (r"digest ~ ^\x01.\xff$", true),
        ("wrapped ~ dG", false),
        ("parts ~ ^te", true),
        ("wrapped > tax", true),
    ] {
        assert_eq!(holds(&root, condition, json).unwrap(), expected, "{condition}");
    }
    for spelling in ["+/8=", "-_8=", "+/8", "-_8"] {
        assert!(holds(&root, &format!("digest == {spelling}"), r#"{"digest": "+/8="}"#).unwrap());
    }
    assert!(holds(&root, "digest > AQID", json).unwrap_err().message().contains("text or base64"));
}

#[test]
fn times_are_read_as_databases_print_them() {
    let (root, json) = (root(), r#"{"due": "2024-05-01T12:00:00Z", "wait": "5400s"}"#);
    for time in [
        "12:00:00Z",
        "12:00:00",
        "12:00",
        "12:00:00.000 UTC",
        "14:00:00+02",
        "17:30:00 +0530",
        "07:00:00-05:00",
    ] {
        assert!(holds(&root, &format!("due == 2024-05-01 {time}"), json).unwrap(), "{time}");
    }
    assert!(holds(&root, "due > '2024-05-01 11:00:00'", json).unwrap());
    assert!(holds(&root, "wait == 1h 30m", json).unwrap());
    for time in
        ["2024-05-01 12:00:00 PST", "2024-05-01 12:00 PM", "2024-05-01 25:00", "2024-05-01 é+é"]
    {
        assert!(holds(&root, &format!("due == {time}"), json).is_err(), "{time}");
    }
}

#[test]
fn an_error_quotes_no_sensitive_value() {
    let root = root();
    for condition in [
        "pin == \"hunter2",
        "pin == hunter2 and id > 0",
        "pin ~ (hunter2",
        "child == pin: \"hunter2",
    ] {
        let error = holds(&root, condition, "{}").unwrap_err().to_string();
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_path_is_split_from_what_follows_it() {
    for (path, rest) in
        [("a.b", " == 1"), ("a[\"]=\"]", "=1"), ("(p.e).c[*]", ",d"), ("a[b = 1", ""), ("", "=")]
    {
        assert_eq!(FieldPath::split_prefix(&format!("{path}{rest}")), (path, rest));
    }
}

#[test]
fn a_template_leaves_out_a_type_inside_itself() {
    let printed =
        text::printer().emitting_single_line(true).print_to_string(template(&root()).unwrap());
    assert_eq!(printed.unwrap(), r#"due { } wrapped { } parts { key: "" value: "" } wait { }"#);
}
