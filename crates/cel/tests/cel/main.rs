//! `scripts/checks/rules` runs CEL's own conformance cases.

use protomirror::compile::Compiler;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::prelude::*;
use protomirror::text::{self, TypeRegistry};
use protomirror_cel::{Expression, Value, compile_pattern};
use protomirror_protos::s3::N;

const SCHEMA: &str = "syntax = 'proto3'; package work;
    import 'google/protobuf/any.proto'; import 'google/protobuf/timestamp.proto';
    enum State { NEW = 0; DONE = 1; }
    message Step { string name = 1; double weight = 2; }
    message Job {
      string name = 1; State state = 2; repeated Step steps = 3; map<string, int32> counts = 4;
      string pin = 5 [debug_redact = true]; Job parent = 6; google.protobuf.Any detail = 7;
      repeated google.protobuf.Timestamp times = 8; uint32 run_count = 9; repeated int32 ids = 10;
    }";

fn job_type() -> Descriptor {
    let pool =
        Compiler::new().source("job.proto", SCHEMA).compile(["job.proto"]).unwrap().to_pool();
    pool.unwrap().find_message_type_by_name("work.Job").unwrap().clone()
}

/// The value of `source` for the job in `text`, or the error of compiling or of evaluating it.
fn evaluate(source: &str, text: &str) -> Result<Value, String> {
    let of = job_type();
    let types = TypeRegistry::from_iter([&of]);
    let job: DynamicMessage =
        text::parser().using_type_registry(&types).parse_dynamic(&of, text).unwrap();
    Expression::compile(&of, source).and_then(|it| it.evaluate(&job)).map_err(|it| it.to_string())
}

#[test]
fn fields_are_read_as_cel_maps_them() {
    let job = "name: 'é' state: DONE steps { name: 'a' weight: 2.5 } steps { name: 'b' } counts { key: 'k' value: 3 }
        detail { [t/work.Step] { name: 'z' } } run_count: 2 ids: [1, 2]";
    for source in [
        "this.state == work.State.DONE && this.state == State.DONE && this.state == 1",
        "this.steps.exists(s, s.weight > 2.0) && this.steps.filter(s, s.name == 'b')[0].weight == 0",
        "[1, 2] == this.ids && this.ids == [1.0, 2u] && this.ids + [3] != this.ids && this.ids in [[1, 2]]",
        "{'k': 3} == this.counts && this.counts.k == 3 && has(this.counts.k) && !('x' in this.counts)",
        "this.detail.name == 'z' && !has(this.detail.weight) && type(this.detail) == Step",
        "Step{name: 'b'} in this.steps && this.detail == Step{name: 'z'} && this.parent.detail == null",
        "!has(this.parent) && this.parent.parent.name == '' && this.?parent.name.orValue('x') == 'x'",
        "this.run_count > 1 && size(this.name) == 1 && !this.name.matches('^\\\\w$')",
    ] {
        assert_eq!(evaluate(source, job), Ok(Value::Bool(true)), "{source}");
    }
}

#[test]
fn one_expression_serves_every_kind_of_message_and_thread() {
    let expression =
        Expression::compile(N::get_descriptor(), "this.n.s + string(this.p[1])").unwrap();
    let generated: N = text::parse("n { s: 'a' } p: [1, 2]").unwrap();
    let builder = DynamicBuilder::from(generated.as_message_ref());
    let kinds: [&dyn MessageOrBuilder; 3] = [&generated, &builder, &builder.build_partial()];
    std::thread::scope(|scope| {
        for message in kinds {
            scope.spawn(|| {
                assert_eq!(
                    expression.evaluate(message.as_message_ref()).unwrap(),
                    Value::String("a2".into())
                )
            });
        }
    });
    let paths =
        expression.paths_read(0).map(|it| Vec::from_iter(it.iter().map(|it| it.get_name())));
    assert_eq!(Vec::from_iter(paths), [vec!["n", "s"], vec!["p"]]);
}

#[test]
fn a_mistake_is_found_when_compiling_and_has_its_place() {
    for (source, expected) in [
        ("this.nmae == ''", "1:6: work.Job has no field named \"nmae\"; did you mean \"name\"?"),
        (
            "'é' != '' &&\n this.steps.all(s, s.wieght > 1)",
            "2:22: work.Step has no field named \"wieght\"; did you mean \"weight\"?",
        ),
        ("'é' == this.steps.filter(s, true)[0].x", "1:38: work.Step has no field named \"x\""),
        (
            "this.runCount > 0",
            "1:6: work.Job has no field named \"runCount\"; did you mean \"run_count\"?",
        ),
        ("name == 'a'", "1:1: nothing is named \"name\"; did you mean this.name?"),
        ("this.state == DONE", "1:15: nothing is named \"DONE\"; did you mean work.State.DONE?"),
        ("this.state == 'DONE'", "1:12: `==` does not take (int, string)"),
        ("this.name.size(1)", "1:15: `size` does not take (string, int)"),
        ("this.name.matches('(')", "1:18: the regular expression is not valid: unclosed group"),
    ] {
        assert_eq!(evaluate(source, ""), Err(expected.to_owned()));
    }
}

#[test]
fn size_depth_and_cost_are_bounded() {
    let ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
    for (source, expected) in [
        ("1 + ".repeat(5000) + "1", "at most 16384 bytes"),
        ("1+".repeat(8000) + "1", ""),
        ("this".to_owned() + &".parent".repeat(2000), ""),
        ("[".repeat(8000) + &"]".repeat(8000), ""),
        ("!".repeat(16000) + "this.nothing", "no field"),
        ("(".repeat(16000), ""),
        (format!("{ten}.all(x, ").repeat(10) + "true" + &")".repeat(10) + " || true", "limit"),
        ("['aaaaaaaaaaaaaaaa']".to_owned() + &".map(x, x + x)".repeat(40), "limit"),
        ("[1]".to_owned() + &".map(x, [x, x])".repeat(40), "limit"),
        ("'a'".to_owned() + &".replace('a', 'aaaaaaaaaaaaaaaa')".repeat(20), "limit"),
        ("this.name.matches('(a{1000}){1000}')".to_owned(), "size limit"),
        ("'%.999999999f'.format([1.0])".to_owned(), ""),
    ] {
        let error = evaluate(&source, "").expect_err(&source[..20]);
        assert!(error.contains(expected), "{error}");
    }
    // The deepest expression fits a thread's stack, and one pass over any input fits the limit.
    assert_eq!(evaluate(&("1 + ".repeat(30) + "1"), ""), Ok(Value::Int(31)));
    let many = format!("ids: [{}1]", "1, ".repeat(250_000));
    assert_eq!(evaluate("this.ids.all(it, it > 0 && it != 2)", &many), Ok(Value::Bool(true)));
}

#[test]
fn no_error_quotes_a_secret() {
    for source in [
        "int(this.pin)",
        "this.counts[this.pin]",
        "timestamp(this.pin)",
        "dyn(this.pin) + 1",
        "'a'.matches(this.pin)",
        "'%d'.format([this.pin])",
    ] {
        let error = evaluate(source, "pin: 'hunter('").unwrap_err();
        assert!(error.contains("fails") && !error.contains("hunter"), "{error}");
    }
    assert!(evaluate("this.counts[this.name]", "name: 'a'").unwrap_err().ends_with("no key \"a\""));
}

#[test]
fn an_element_that_cel_cannot_hold_fails_the_evaluation() {
    let error = evaluate("this.times.all(it, it == null)", "times { nanos: -1 }").unwrap_err();
    assert!(error.contains("outside the range"), "{error}");
}

/// The verdicts are those of RE2's documented syntax.
#[test]
fn a_pattern_is_read_as_re2_reads_it() {
    for (pattern, text, matches) in [
        (r"^\d$", "٣", false),
        (r"^[\w-.]+$", "a-.", true),
        (r"^\Q.*\E$", ".*", true),
        (r"^[a&&b]$", "&", true),
        (r"^[[a]$", "[", true),
        (r"^[[:alpha:]]{2}$", "ab", true),
        (r"^a{x}$", "a{x}", true),
        (r"^[^\000\n]\p{Greek}$", "aα", true),
    ] {
        assert_eq!(compile_pattern(pattern).unwrap().is_match(text), matches, "{pattern}");
    }
}

#[test]
fn a_comparison_has_a_condition_that_holds_for_the_same_messages() {
    let schema = "syntax = 'proto2'; import 'google/protobuf/timestamp.proto';
        import 'google/protobuf/wrappers.proto'; enum E { A = 1; B = 2; }
        message M {
          optional int32 i = 1 [default = 3]; optional uint64 u = 2; optional float f = 3;
          optional double d = 4; optional string s = 5; optional E e = 6; optional M m = 7;
          optional google.protobuf.Timestamp t = 8; optional google.protobuf.Int32Value w = 9;
          optional google.protobuf.StringValue ws = 10; optional google.protobuf.FloatValue wf = 11;
          optional bool b = 12; repeated int32 list = 13; map<string, int32> table = 14;
          repeated M ms = 15; map<int32, M> by_id = 16; repeated google.protobuf.Int32Value many = 17;
        }";
    let pool = Compiler::new().source("m.proto", schema).compile(["m.proto"]).unwrap().to_pool();
    let of = pool.unwrap().find_message_type_by_name("M").unwrap().clone();
    let messages = [
        "",
        "i: 2147483647 u: 18446744073709551615 f: 0.1 d: 0.1 s: 'é' e: B m { i: -1 } t { seconds: 9 }",
        "i: 0 u: 3 f: inf d: -0 s: 'b' e: A m {} t { seconds: -9 }",
        "f: nan d: nan wf { value: nan } w {} ws {} b: false",
        "w { value: 3 } ws { value: 'b' } wf { value: 0.1 } m { w { value: -1 } b: true } b: true",
        "list: 0 table { key: '' value: 0 } ms {} by_id { key: 1 }",
        "list: [0, 3] table { key: 'k' value: 3 } table { key: 'é\"]' value: -1 } many {}
         ms { i: -1 b: true t { seconds: 9 } } by_id { key: -1 value { i: 0 } }",
    ];
    let messages = messages.map(|it| text::parser().parse_dynamic(&of, it).unwrap());
    let numbers =
        ["0", "3", "-1", "3u", "2147483648", "18446744073709551615u", "3.0", "-0.5", "2.5"];
    let fractions = ["0", "0.1", "0.10000000149011612", "1e300", "-0.5"];
    let times = ["timestamp('1970-01-01T00:00:00Z')", "timestamp('1970-01-01T00:00:09Z')"];
    let subscripts = ["list[1]", "table.k", "table['é\"]']", "ms[0].i", "by_id[-1].m.i", "many[0]"];
    let cases: [(&[&str], &[&str]); 6] = [
        (&subscripts, &numbers),
        (&["i", "u", "m.i", "m.m.i", "w", "m.w"], &numbers),
        (&["f", "d", "wf"], &fractions),
        (&["s", "ws"], &["''", "'b'", "'z'"]),
        (&["e"], &["E.A", "E.B", "7"]),
        (&["t", "ms[0].t"], &times),
    ];
    let pairs =
        cases.iter().flat_map(|(a, b)| a.iter().flat_map(|a| b.iter().map(move |b| (a, b))));
    let mut sources = Vec::new();
    for (field, constant) in pairs {
        for op in ["==", "!=", "<", "<=", ">", ">="] {
            sources.push(format!("this.{field} {op} {constant}"));
            sources.push(format!("{constant} {op} this.{field} && this.i > 0"));
        }
    }
    for field in ["i", "m", "m.i", "m.m.i", "w", "list", "table", "table.k"] {
        sources.extend([format!("has(this.{field})"), format!("!has(this.{field})")]);
    }
    let others = ["this.b", "!this.m.b", "this.w == null", "null != this.m.w"];
    let keyed = ["this.ms[0].b", "!this.ms[0].b", "'é\"]' in this.table", "!(1 in this.by_id)"];
    sources.extend(others.into_iter().chain(keyed).map(String::from));
    for source in sources {
        let expression = Expression::compile(&of, &source).unwrap();
        let conditions = expression.to_conditions().expect(&source);
        for message in &messages {
            let outcomes: Vec<_> = conditions.iter().map(|it| it.holds(message).ok()).collect();
            let all_hold = match outcomes.contains(&Some(false)) {
                true => Some(false),
                false => outcomes.iter().all(Option::is_some).then_some(true),
            };
            assert_eq!(expression.holds(message).ok(), all_hold, "{source} of {message}");
        }
    }
    for source in [
        "this.i == this.m.i",
        "has(this.i) == true",
        "this.i < 1 || true",
        "0 in this.list",
        "has(this.ms[0].i)",
        "this.ms[0].w == 1",
        "this.ms[0].list[0] == 1",
    ] {
        assert!(Expression::compile(&of, source).unwrap().to_conditions().is_none(), "{source}");
    }
}
