//! `scripts/checks/rules` holds every rule against protovalidate's Python package.

mod interceptor;

use protomirror::compile::Compiler;
use protomirror::descriptor::{Descriptor, DescriptorPool};
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::prelude::*;
use protomirror::{json, text};
use protomirror_validate::{Validator, Violations};

/// A schema whose type `M` has this body, from its second line on. `#` stands for the newer option.
fn pool(body: &str, more: &str) -> DescriptorPool {
    let body = body.replace('#', "(buf.validate.field)");
    let imports =
        "import 'new.proto'; import 'old.proto'; import 'google/protobuf/duration.proto';";
    let source = format!("syntax = 'proto3'; {imports} message M {{\n{body} }} {more}");
    let mut compiler = Compiler::new();
    compiler.include("tests/schemas").include_source_info(true).source("m.proto", source);
    compiler.compile(["m.proto"]).unwrap().to_pool().unwrap()
}

fn type_with(body: &str) -> Descriptor {
    pool(body, "").find_message_type_by_name("M").unwrap().clone()
}

fn parse(of: &Descriptor, text: &str) -> DynamicMessage {
    text::parser().parse_dynamic(of, text).unwrap()
}

fn validate(body: &str, text: &str) -> Violations {
    let of = type_with(body);
    Validator::new(&of).unwrap().validate(parse(&of, text)).unwrap()
}

#[test]
fn a_violation_has_its_path_and_its_rule() {
    let found = validate(
        "repeated M all = 1; map<string, int32> by = 2 [#.map.keys.string.min_len = 2];",
        "all { by { key: 'a' } }",
    );
    assert_eq!(
        found.to_string(),
        r#"all[0].by["a"] (key): must be at least 2 characters [string.min_len]"#
    );
    assert_eq!(found[0].rule_path(), "map.keys.string.min_len");
}

#[test]
fn a_rule_that_cannot_be_checked_is_refused_with_its_place() {
    for (field, expected) in [
        (
            "int32 a = 1 [#.string.min_len = 1];",
            "rules for string do not fit its type, which is int32",
        ),
        (
            "repeated int32 a = 1 [#.int32.gt = 1];",
            "rules for int32 do not fit its type, which is repeated",
        ),
        ("repeated M a = 1 [#.repeated.unique = true];", "unique is for lists of scalars"),
        (
            "int32 a = 1 [#.int32.prime = true];",
            "the rule buf.validate.Int32Rules.prime is not known to this version",
        ),
        (
            "int32 a = 1 [#.int32.prime = false];",
            "the rule buf.validate.Int32Rules.prime is not known to this version",
        ),
        (
            "string a = 1 [#.string.pattern = '('];",
            "the regular expression is not valid: unclosed group",
        ),
        (
            "int32 a = 1 [#.cel_expression = 'this'];",
            "in the rule \"this\": expected a bool or a string, but it gives int",
        ),
        (
            "M a = 1 [#.cel_expression = 'this.zz'];",
            "in the rule \"this.zz\": 1:6: M has no field named \"zz\"",
        ),
    ] {
        assert_eq!(
            Validator::new(&type_with(field)).unwrap_err().to_string(),
            format!("m.proto:2:1: M.a: {expected}")
        );
    }
    // Without its import, the option is only bytes.
    let mut proto = type_with("int32 a = 1 [#.int32.gt = 1];").get_file().to_proto().clone();
    proto.dependency.clear();
    let file = DescriptorPool::new().add_file_proto(proto).unwrap();
    assert!(
        Validator::new(&file.get_message_types()[0]).unwrap_err().message().contains("option 1159")
    );
    assert!(!Validator::new(&type_with("M a = 1;")).unwrap().has_rules());
}

#[test]
fn no_violation_quotes_a_secret() {
    let body = r#"string pin = 1 [debug_redact = true, #.cel_expression = "this == '' ? '' : 'bad ' + this"];
        map<string, string> keys = 2 [debug_redact = true, #.map.values.string.email = true];
        M vault = 3 [debug_redact = true]; map<string, int32> open = 4 [#.map.values.int32.gt = 1];
        M child = 5 [#.cel_expression = "has(this.pin) ? this.pin : 'no pin'"];"#;
    let found = validate(
        body,
        "keys { key: 'hunter' } vault { open { key: 'hunter' } } child { pin: 'hunter' child {} }",
    );
    let shown = format!("{found} {found:?} {}", json::printer().print(found.to_proto()).unwrap());
    assert!(!shown.contains("hunter"), "{shown}");
    let places =
        found.iter().map(|it| format!("{} {}", it.field_path(), it.message().len().min(10)));
    let expected = [
        "keys[REDACTED] 10",
        "vault.open[REDACTED] 10",
        "child 10",
        "child.pin 10",
        "child.child 6",
    ];
    assert_eq!(Vec::from_iter(places), expected);
}

#[test]
fn a_flood_is_capped_and_counted_and_any_depth_is_checked() {
    let of = type_with("repeated int32 all = 1 [#.repeated.items.int32.gt = 1]; M child = 2;");
    let validator = Validator::new(&of).unwrap();
    let found = validator.validate(parse(&of, &"all: 0 ".repeat(1000))).unwrap();
    assert_eq!((found.len(), found.omitted()), (100, 900));
    let deep = (0..5000).fold(parse(&of, "all: 0"), |child, _| {
        let mut builder = DynamicBuilder::new(&of);
        builder.set_field(&of.get_fields()[1], child).unwrap();
        builder.into_partial_message()
    });
    assert_eq!(validator.validate(deep).unwrap()[0].steps().len(), 5002);
}

#[test]
fn a_valid_message_allocates_nothing() {
    let body = r#"int32 a = 1 [#.int32.gt = 1]; map<string, M> children = 2 [#.map.keys.string.email = true];
        repeated string links = 3 [#.repeated = { unique: true items { string { uri: true pattern: '^h' } } }];"#;
    let (of, links) =
        (type_with(body), String::from_iter((0..50).map(|it| format!("links: 'http://a/{it}' "))));
    let (validator, message) = (
        Validator::new(&of).unwrap(),
        parse(&of, &format!("a: 2 children {{ key: 'a@b' value {{ a: 2 {links} }} }}")),
    );
    // The first run fills the buffers that each thread keeps.
    let run = || assert!(validator.validate(&message).unwrap().is_empty());
    run();
    assert_eq!(allocation_counter::measure(run).count_total, 0);
}

/// The verdicts are those of protoc-gen-validate's README and of its templates for Go.
#[test]
#[rustfmt::skip]
fn the_older_rules_mean_what_they_did() {
    let child = "string s = 2 [(validate.rules).string.min_len = 1];";
    for (body, text, expected) in [
        ("string a = 1 [(validate.rules).string = { min_len: 2 ignore_empty: true }];", "", ""),
        ("string a = 1 [(validate.rules).string = { min_len: 2 ignore_empty: true }];", "a: 'x'", "a string.min_len"),
        ("M a = 1 [(validate.rules).message.required = true];", "", "a required"),
        (&format!("M a = 1; {child}"), "s: 'x' a {}", "a.s string.min_len"),
        (&format!("M a = 1 [(validate.rules).message.skip = true]; {child}"), "s: 'x' a {}", ""),
        (&format!("option (validate.disabled) = true; {child}"), "", ""),
        ("google.protobuf.Duration a = 1 [(validate.rules).duration.required = true];", "", "a required"),
        ("M a = 1 [(validate.rules).duration.required = true];", "", "a required"),
        ("oneof o { option (validate.required) = true; M a = 1 [(validate.rules).message.required = true]; }", "", "o required"),
        ("string a = 1 [(validate.rules).string = { well_known_regex: HTTP_HEADER_NAME strict: false }];", "", ""),
        ("string a = 1 [(validate.rules).string.well_known_regex = HTTP_HEADER_NAME];", "a: 'a b'", "a string.well_known_regex.header_name"),
    ] {
        let found = validate(body, text);
        assert_eq!(String::from_iter(found.iter().map(|it| format!("{} {}", it.field_path(), it.rule_id()))), expected, "{body}");
    }
}
