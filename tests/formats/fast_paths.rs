//! JSON's fast paths at their edges. serde_json and the text format are the referees.

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::well_known::Struct;
use protomirror::{ErrorKind, json, text};
use protomirror_protos::shapes3::{Explicit, Implicit, Maps, Oneofs, Repeated};
use serde_json::{Map, Value, json};

use crate::support::Schemas;

fn compact() -> json::Printer<'static> {
    json::printer().omitting_insignificant_whitespace()
}

/// The schema of a message `M` with this body.
fn schema(body: impl IntoIterator<Item = String>) -> Schemas {
    let body: String = body.into_iter().collect();
    Schemas::compile(&format!(
        "syntax = 'proto2'; enum E {{ A = 0; B = -1; }} message M {{ {body} }}"
    ))
}

#[test]
fn names_of_every_length_in_any_order() {
    let names: Vec<_> = (1..40).map(|len| format!("{}_z", "a".repeat(len))).collect();
    let fields = names.iter().zip(1..).map(|(name, n)| format!("optional int32 {name} = {n};"));
    let schemas = schema(fields);
    for (printer, suffix) in [(compact(), "Z"), (compact().preserving_proto_field_names(), "_z")] {
        let mut members: Vec<_> =
            names.iter().zip(1..).map(|(name, n)| (name.replace("_z", suffix), json!(n))).collect();
        let expected = Value::from_iter(members.clone()).to_string();
        for turn in 0..2 * members.len() {
            members.rotate_left(1);
            members.swap(0, turn % names.len());
            let input = format!("{:#}", Value::from_iter(members.clone()));
            let message = json::parser().parse_dynamic(schemas.find("M"), input).unwrap();
            assert_eq!(printer.print(&message).unwrap(), expected);
        }
    }
}

#[test]
fn a_wide_type_refuses_any_field_twice() {
    let fields = (1..200).map(|n| format!("optional int32 f{n} = {n};"));
    let schemas = schema(fields.chain(["oneof o { int32 x = 200; int32 y = 201; }".into()]));
    let parse = |input: &str| json::parser().parse_dynamic(schemas.find("M"), input);
    for n in 1..200 {
        let message = parse(&format!(r#"{{"f{n}":null,"f{n}":7}}"#)).unwrap();
        assert_eq!(message.to_string(), format!("f{n}: 7\n"));
        let all: String = (1..200).map(|n| format!(r#""f{n}":1,"#)).collect();
        let error = parse(&format!(r#"{{{all}"f{n}":7}}"#)).unwrap_err();
        assert_eq!(error.message(), format!("M.f{n} is already set"));
    }
    let error = parse(r#"{"f199":1,"x":1,"y":2}"#).unwrap_err();
    assert_eq!(error.message(), "M.y cannot be set: x of oneof o is set");
}

#[test]
fn a_value_at_the_root_is_stored_as_the_text_format_stores_it() {
    let long = format!("\"{}\"", "x".repeat(60));
    let (signed, unsigned) = (["0", "-0", "7", "-2147483648"], ["0", "7", "4294967295", "1000"]);
    let values = [
        ("int32 sint32 sfixed32 int64 sint64 sfixed64", signed),
        ("uint32 fixed32 uint64 fixed64", unsigned),
        ("float double", ["0", "-0.0", "-1.5", "1e30"]),
        ("bool", ["true", "false", "true", "false"]),
        ("string", ["\"\"", "\"é\"", "\"a\\nb\"", &long]),
    ];
    let each = values
        .iter()
        .flat_map(|(types, all)| types.split(' ').flat_map(|it| all.map(|value| (it, value))));
    for (keyword, value) in each {
        let inputs = |prefix: &str| {
            let camel = format!("{prefix}{}{}", keyword[..1].to_uppercase(), &keyword[1..]);
            (format!("{{\"{camel}\":{value}}}"), format!("{prefix}_{keyword}: {value}"))
        };
        let (json, text) = inputs("implicit");
        assert_eq!(json::parser().parse::<Implicit>(json).unwrap(), text::parse(text).unwrap());
        let (json, text) = inputs("optional");
        assert_eq!(json::parser().parse::<Explicit>(json).unwrap(), text::parse(text).unwrap());
        let (json, text) = inputs("oneof");
        assert_eq!(json::parser().parse::<Oneofs>(json).unwrap(), text::parse(text).unwrap());

        for label in ["", "optional"] {
            let source = format!("syntax = 'proto3'; message M {{ {label} {keyword} f = 1; }}");
            let flat = Schemas::compile(&source);
            let parsed = json::parser().parse_dynamic(flat.find("M"), format!("{{\"f\":{value}}}"));
            assert_eq!(parsed.unwrap(), flat.read("M", &format!("f: {value}")), "{source} {value}");
        }
    }
}

#[test]
fn a_type_of_scalars_alone_has_its_enums_and_needs_its_required_fields() {
    let schemas = schema(["required E e = 1; optional string s = 2;".to_owned()]);
    let parse = |input| json::parser().parse_dynamic(schemas.find("M"), input);
    assert_eq!(parse(r#"{"e":"B","s":""}"#).unwrap(), schemas.read("M", "e: B s: ''"));
    let error = parse(r#"{"s":"x"}"#).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UninitializedMessage);
    assert_eq!(error.missing_fields(), ["e"]);
}

#[test]
fn every_beginning_of_an_input_is_refused_at_its_place() {
    let input = r#"{"implicitInt64":"12345678901234567","implicitDouble":-1.25e3,"implicitBool":true,
        "implicitString":"a\u0041","implicitEnum":"RED","child":{"implicitFloat":0.5,"child":{}}}"#;
    assert_eq!(json::parser().parse::<Implicit>(input).unwrap().implicit_double, -1250.0);
    for len in 0..input.len() {
        let error = json::parser().parse::<Implicit>(&input[..len]).unwrap_err();
        assert_eq!(error.line(), Some(1 + input[..len].matches('\n').count() as u32), "{error}");
    }
}

#[test]
fn a_run_of_unicode_escapes_reads_as_in_serde_json() {
    let edges = "0000 007f 0080 07FF 0800 d7ff D800 dbff DC00 dfff e000 FfFf 00g0 +041 004 00é";
    let escapes: Vec<_> = edges.split(' ').map(|digits| format!("\\u{digits}")).collect();
    let pairs = escapes.iter().flat_map(|a| escapes.iter().map(move |b| format!("{a}{b}")));
    for run in pairs.chain(escapes.iter().cloned()) {
        for string in [format!("\"{run}\""), format!("\"{}\"", format!("é{run}z").repeat(70))] {
            let parsed =
                json::parser().parse::<Implicit>(format!("{{\"implicitString\":{string}}}"));
            let expected = serde_json::from_str::<String>(&string).ok();
            assert_eq!(parsed.ok().map(|it| it.implicit_string), expected, "{run}");
        }
    }
    for (escape, problem) in [("\\ud800\\u0041", "one alone"), ("\\u00g0", "expected an escape")] {
        let input = format!("{{\"implicitString\":\"\\u0041{escape}\"}}");
        let error = json::parser().parse::<Implicit>(input).unwrap_err();
        assert!(error.message().contains(problem) && error.column() == Some(26), "{error}");
    }
}

#[test]
fn twenty_digits_fit_only_up_to_the_greatest_integer() {
    let near =
        |multiple: u128| (multiple << 64) + 10_u128.pow(19)..(multiple << 64) + 10_u128.pow(19) + 2;
    let edges =
        [10_u128.pow(19), u64::MAX.into(), 1 << 64, 2 * 10_u128.pow(19) - 1, 10_u128.pow(23)];
    for number in edges.into_iter().chain((1..6).flat_map(near)) {
        let parsed = json::parser().parse::<Implicit>(format!("{{\"implicitUint64\":{number}}}"));
        assert_eq!(parsed.ok().map(|it| it.implicit_uint64), number.try_into().ok());
    }
}

#[test]
fn a_list_of_any_length_with_a_large_number_at_any_place() {
    for (len, large) in (1..140).flat_map(|len| [0, len / 2, len - 1, len].map(|at| (len, at))) {
        let number = |at: i32| if at == large { -7_003 * (at + 1) } else { at * at % 1000 };
        let repeated_int32: Vec<_> = (0..len).map(number).collect();
        let repeated_int64: Vec<_> = (0..len).map(|at| i64::from(number(at))).collect();
        let quoted: Vec<_> = repeated_int64.iter().map(i64::to_string).collect();
        let expected = json!({"repeatedInt32": repeated_int32, "repeatedInt64": quoted});
        let message = Repeated { repeated_int32, repeated_int64, ..Repeated::default() };
        assert_eq!(compact().print(&message).unwrap(), expected.to_string());

        let line =
            |name: &str| format!("  \"{name}\": {}", expected[name].to_string().replace(',', ", "));
        let spaced = format!("{{\n{},\n{}\n}}", line("repeatedInt32"), line("repeatedInt64"));
        assert_eq!(json::printer().print(&message).unwrap(), spaced);
        assert_eq!(json::parser().parse::<Repeated>(spaced).unwrap(), message);
    }
}

#[test]
fn members_are_indented_at_any_depth() {
    let level = |child: Option<Value>, depth| {
        let own = [("implicitInt32", json!(depth)), ("implicitString", json!("s"))];
        let members = own.into_iter().chain(child.map(|child| ("child", child)));
        Some(Map::from_iter(members.map(|(name, value)| (name.to_owned(), value))).into())
    };
    let expected = format!("{:#}", (1..40).fold(None, level).unwrap());
    let generated: Implicit = json::parser().parse(&expected).unwrap();
    let dynamic = DynamicMessage::parse_from(Implicit::get_descriptor(), generated.to_byte_array());
    assert_eq!(json::printer().print(&generated).unwrap(), expected);
    assert_eq!(json::printer().print(dynamic.unwrap()).unwrap(), expected);
}

#[test]
fn enum_names_of_every_length_and_number() {
    let numbers = (0..52_i32).map(|at| [at, -at, 1000 * at][at as usize % 3]);
    let values: Vec<_> = numbers.zip(1..).map(|(number, len)| ("N".repeat(len), number)).collect();
    let declared: String =
        values.iter().map(|(name, number)| format!("{name} = {number};")).collect();
    let schemas =
        schema([format!("enum L {{ {declared} }} optional L one = 1; repeated L list = 2;")]);
    for (name, number) in &values {
        let expected = schemas.read("M", &format!("one: {number} list: [0, {number}, 3]"));
        let json = json!({"one": name, "list": ["N", name, "NNNN"]});
        let text = format!("one: {name}\nlist: N\nlist: {name}\nlist: NNNN\n");
        assert_eq!(compact().print(&expected).unwrap(), json.to_string());
        assert_eq!(expected.to_string(), text);
        assert_eq!(schemas.read("M", &text), expected);
        let parse = |input: String| json::parser().parse_dynamic(schemas.find("M"), input);
        assert_eq!(parse(json.to_string()).unwrap(), expected);
        assert_eq!(parse(format!("{json:#}")).unwrap(), expected);

        for wrong in [format!("{name}_"), format!("{}n", &name[1..])] {
            assert_eq!(
                parse(json!({"list": ["N", wrong]}).to_string()).unwrap_err().path().unwrap(),
                "list[1]"
            );
            assert!(
                text::parser().parse_dynamic(schemas.find("M"), format!("one: {wrong}")).is_err()
            );
        }
    }
}

#[test]
fn a_map_key_is_read_as_the_text_format_reads_it() {
    let edges = [0, 7, 1 << 31, 1 << 32, 1 << 63, 1_i128 << 64];
    let keys = edges.into_iter().flat_map(|edge| [edge - 1, edge, -edge, -edge - 1]);
    for keyword in
        "int32 uint32 sint32 fixed32 sfixed32 int64 uint64 sint64 fixed64 sfixed64".split(' ')
    {
        let field = format!("{keyword}_to_{keyword}");
        for key in keys.clone() {
            let text = format!("{field}: [{{key: 5 value: 1}}, {{key: {key} value: 2}}]");
            let json = json!({&field: {"5": 1, key.to_string(): 2}});
            for input in [json.to_string(), format!("{json:#}").replace(':', " : ")] {
                assert_eq!(
                    json::parser().parse::<Maps>(&input).ok(),
                    text::parse(&text).ok(),
                    "{input}"
                );
            }
        }
    }
}

#[test]
fn a_fault_in_a_map_names_its_key() {
    for (input, path) in [
        (r#"{"stringToMessage":{"a":{},"b\n":{"label":1}}}"#, r#"string_to_message["b\n"].label"#),
        (
            r#"{"int64ToChild":{"7":{"boolToBool":{"true":2}}}}"#,
            r#"int64_to_child["7"].bool_to_bool["true"]"#,
        ),
        (r#"{"stringToString":{"a":"\x"}}"#, r#"string_to_string["a"]"#),
        (r#"{"stringToString":{"\x":"a"}}"#, "string_to_string"),
        (r#"{"stringToString":{"a":null}}"#, r#"string_to_string["a"]"#),
        (r#"{"int32ToInt32":{1:1}}"#, "int32_to_int32"),
        (r#"{"int32ToInt32":{"1":1,}}"#, "int32_to_int32"),
    ] {
        assert_eq!(
            json::parser().parse::<Maps>(input).unwrap_err().path().unwrap(),
            path,
            "{input}"
        );
    }
}

#[test]
fn an_ignored_enum_value_takes_its_entry_with_it() {
    let input = r#"{"stringToEnum":{"a":"RED","b":"MAUVE","c":"BLUE"}}"#;
    let parsed = json::parser().ignoring_unknown_fields().parse::<Maps>(input).unwrap();
    let expected = "string_to_enum: [{key: 'a' value: RED}, {key: 'c' value: BLUE}]";
    assert_eq!(parsed, text::parse(expected).unwrap());
}

#[test]
fn a_struct_prints_alike_from_every_storage() {
    let expected =
        json!({"a": [0.5, "", "é\n", true, false, null, {}, [], [{"": -1.5}]], "b": {"c": {}}});
    let generated: Struct = json::parser().parse(expected.to_string()).unwrap();
    // Each adds an entry "x": a struct with an unknown field, one with a group, and a value with no kind.
    let [unknown, group, unset]: [&[u8]; 3] = [
        b"\n\x09\n\x01x\x12\x04\x2a\x02\x10\x01",
        b"\n\x09\n\x01x\x12\x04\x2a\x02\x13\x14",
        b"\n\x03\n\x01x",
    ];
    for (extra, x) in [(unknown, json!({})), (group, json!({})), (unset, json!(null))] {
        let (bytes, mut expected) =
            ([&generated.to_byte_array(), extra].concat(), expected.clone());
        expected["x"] = x;
        let generated = Struct::parse_from(&bytes).unwrap();
        let parsed = DynamicMessage::parse_from(Struct::get_descriptor(), bytes).unwrap();
        assert_eq!(compact().print(&parsed).unwrap(), expected.to_string());
        assert_eq!(compact().print(&generated).unwrap(), expected.to_string());
        assert_eq!(
            json::printer().print(parsed).unwrap(),
            json::printer().print(generated).unwrap()
        );
    }

    let nan = "fields { key: 'a' value { list_value { values { struct_value {
        fields { key: 'b' value { number_value: nan } } } } } } }";
    let parsed = text::parser().parse_dynamic(Struct::get_descriptor(), nan).unwrap();
    let by_descriptor = compact().sorting_map_keys().print(&parsed).unwrap_err().to_string();
    assert!(by_descriptor.contains("finite"), "{by_descriptor}");
    assert_eq!(compact().print(parsed).unwrap_err().to_string(), by_descriptor);
}
