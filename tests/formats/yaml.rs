//! YAML by the JSON mapping. What the scalars mean is from the core schema of YAML 1.2.

use protomirror::compile::Compiler;
use protomirror::json::TypeRegistry;
use protomirror::{Refusal, Result, json, yaml};
use protomirror_protos::s3::N;

fn types() -> TypeRegistry {
    [N::get_descriptor()].into_iter().collect()
}

fn parse(yaml: &str) -> Result<N> {
    yaml::parse(yaml, json::parser().using_type_registry(&types()))
}

#[test]
fn a_document_means_what_its_json_does() {
    for (yaml, json) in [
        ("# nothing", "{}"),
        ("\u{feff}---\r\ni: 1\r\n\r\ns: |\r\n  a\r\n  b\r\n...\r\n", r#"{"i": 1, "s": "a\nb\n"}"#),
        ("s: |\n  a", r#"{"s": "a"}"#),
        ("n:\n  p: [\n  1\n  ]\n  s: 'a\n  b'", r#"{"n": {"p": [1], "s": "a b"}}"#),
        ("s: 1.10", r#"{"s": "1.10"}"#),
        ("s: no", r#"{"s": "no"}"#),
        ("s: ~\nn:", "{}"),
        ("p: [0x1f, 0o17, +3, '4', 1e2]", r#"{"p": [31, 15, 3, 4, 100]}"#),
        ("u: 18446744073709551615", r#"{"u": "18446744073709551615"}"#),
        ("d: -.inf\ne: B", r#"{"d": "-Infinity", "e": 1}"#),
        ("v: {a: [no, true, 1.10, '2', null]}", r#"{"v": {"a": ["no", true, 1.1, "2", null]}}"#),
        ("t: 2024-05-01T00:00:00Z\ndu: 1.5s", r#"{"t": "2024-05-01T00:00:00Z", "du": "1.5s"}"#),
        ("e: b\nn: {e: 'b'}", r#"{"e": 1, "n": {"e": 1}}"#),
        ("p: [1_000, 0b11]\nv: 1_000", r#"{"p": [1000, 3], "v": "1_000"}"#),
        ("v: [! 12, ! null, ! true]\ni: ! 12", r#"{"v": ["12", "null", "true"], "i": 12}"#),
        ("!ignore x: [&a {i: 1}, !Ref b]\nn: *a\nv: {!ignore y: 1}", r#"{"n": {"i": 1}, "v": {}}"#),
        (
            "v: [9007199254740992, 9007199254740993, -0x20000000000001, 10000000000000000]",
            r#"{"v": [9007199254740992, "9007199254740993", "-9007199254740993", 1e16]}"#,
        ),
        ("t: 2024-05-01 02:00:00+02:00", r#"{"t": "2024-05-01T00:00:00Z"}"#),
        ("y: !!binary |\n  AAEC\n  Aw==", r#"{"y": "AAECAw=="}"#),
        ("any: {s: 7, '@type': a/s3.N}", r#"{"any": {"@type": "a/s3.N", "s": "7"}}"#),
        (
            "m: {1: &a {i: 1, s: x}, 2: {<<: *a, i: 2}}",
            r#"{"m": {"1": {"i": 1, "s": "x"}, "2": {"i": 2, "s": "x"}}}"#,
        ),
    ] {
        let expected: N = json::parser().using_type_registry(&types()).parse(json).unwrap();
        assert_eq!(parse(yaml).unwrap(), expected, "{yaml}");
    }
}

#[test]
fn an_enum_name_may_have_any_letter_case_if_only_one_value_fits() {
    let source = "syntax = 'proto2';
                  enum E { option deprecated_legacy_json_field_conflicts = true;
                           Z = 0; NULL = 1; Up = 2; UP = 3; }
                  message M { optional E e = 1; repeated E all = 2; }";
    let pool = Compiler::new().source("a.proto", source).compile(["a.proto"]).unwrap().to_pool();
    let pool = pool.unwrap();
    let of = pool.find_message_type_by_name("M").unwrap();
    let read = |yaml| yaml::parse_dynamic(of, yaml, json::parser()).map(|it| it.to_string());
    assert_eq!(
        read("e: NULL\nall: [z, Up, NULL]").unwrap(),
        "e: NULL\nall: Z\nall: Up\nall: NULL\n"
    );
    assert_eq!(read("e: null").unwrap(), "");
    assert!(read("e: up").unwrap_err().to_string().contains("no value named"));
}

#[test]
fn a_whole_number_is_printed_without_a_point() {
    let message = parse("d: -0.0\nv: [8080, 12345678901, 0.5, 1e30]").unwrap();
    let expected = "d: -0.0\nv:\n  - 8080\n  - 12345678901\n  - 0.5\n  - 1.0e+30\n";
    assert_eq!(yaml::print(&message, json::printer()).unwrap(), expected);
}

#[test]
fn comments_are_told_from_hashes_in_scalars() {
    for yaml in
        ["s: \"\\x23\"  # a", "s: | # a\n  b", "s: 'é' # a\ni: 1", "!ignore a: 1", "# a\n---\n"]
    {
        assert!(yaml::has_comments_or_aliases(yaml).unwrap(), "{yaml}");
    }
    for yaml in ["s: \"é # a\"", "s: |\n  # b\n---\n- a#b", "{{ a }}: ['#']"] {
        assert!(!yaml::has_comments_or_aliases(yaml).unwrap(), "{yaml}");
    }
}

#[test]
fn an_error_has_the_documents_line() {
    for (yaml, line, cause) in [
        ("i: 1\nn:\n  opy: 2", 3, "did you mean \"opt\""),
        ("i: 1\ns: a\ni: 2", 3, "already"),
        ("\ni: 0755", 2, "octal"),
        ("s: !Ref a", 1, "tag"),
        ("i: 1\n---\ni: 2", 3, "one document"),
        ("n:\n\ti: 1", 2, "tab"),
        ("n: &a {n: *a}", 1, "alias"),
    ] {
        let error = parse(yaml).unwrap_err();
        assert_eq!(error.line(), Some(line), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn aliases_and_depth_are_bounded() {
    let level = |at: usize| format!("  k{}: &k{0} [{}]\n", at + 1, format!("*k{at},").repeat(9));
    let bomb =
        format!("v:\n  k0: &k0 {}\n{}", "x".repeat(999), (0..20).map(level).collect::<String>());
    assert!(parse(&bomb).unwrap_err().to_string().contains("aliases"));
    // Its JSON is one digit, but each alias has the whole text read again.
    let zeros = format!("p: [&z {}{}]", "0".repeat(200_000), ", *z".repeat(200));
    assert!(parse(&zeros).unwrap_err().to_string().contains("aliases"));
    let deep = |levels| parse(&format!("v:\n  {}", "- ".repeat(levels))).unwrap_err();
    assert_eq!(deep(240).refusal(), Some(Refusal::RecursionLimit));
    assert!(deep(20_000).to_string().contains("recursion limit"));
}

#[test]
fn printed_text_stays_text() {
    let texts = [
        "",
        " a",
        "no",
        "Y",
        "1.0",
        "0x1",
        "1_0",
        "12:30",
        "~",
        "null",
        "a: b",
        "a #b",
        "- a",
        "*a",
        "<<",
        "2024-05-01",
        "a\nb\n",
        "\"'\\",
        "\0\u{85}\u{2028}\u{feff}é",
        "---",
        "=",
    ];
    for text in texts {
        let quoted = serde_json::Value::from(text);
        let json = format!(r#"{{"s": {quoted}, "v": {{{quoted}: [{quoted}, [], {{}}, 1e30]}}}}"#);
        let message: N = json::parser().parse(json).unwrap();
        let printed = yaml::print(&message, json::printer()).unwrap();
        assert!(printed.starts_with("s: \"") || text.is_empty(), "{printed}");
        assert_eq!(parse(&printed).unwrap(), message, "{printed}");
        assert!(!yaml::has_comments_or_aliases(printed).unwrap());
    }
}
