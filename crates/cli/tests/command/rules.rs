//! `validate`, `--validate`, `--filter` and `--expr`.

use serde_json::json;

use crate::run::{Ended, Folder};

pub const RULES: &str = include_str!("../../../validate/tests/schemas/new.proto");

const SCHEMA: &str = r#"syntax = "proto3"; package work;
import "new.proto"; import "google/protobuf/timestamp.proto";
enum State { NEW = 0; DONE = 1; }
message Step { string name = 1 [(buf.validate.field).string.min_len = 2]; double weight = 2; }
message Job {
  int64 id = 1; State state = 2; repeated Step steps = 3; map<string, string> labels = 4;
  google.protobuf.Timestamp due = 5;
  string note = 6 [(buf.validate.field).cel_expression = "this.startsWith('!') ? this : ''"];
}
message Plain { int32 id = 1; }"#;

const JOBS: &str = r#"{"id": 1, "state": "DONE", "steps": [{"name": "mix", "weight": 1}]}

{"id": 2, "steps": [{"name": "bake"}, {"weight": 2.5, "name": "x"}], "due": "2024-05-01T00:00:00Z"}
{"id": 9007199254740993, "labels": {"a": "=1"}}
"#;

const SHORT: &str = "steps[1].name: must be at least 2 characters [string.min_len]\n";

fn folder() -> Folder {
    Folder::new().with("new.proto", RULES).with("work.proto", SCHEMA).with("jobs.jsonl", JOBS)
}

fn run(folder: &Folder, line: &str) -> Ended {
    folder.run(&format!("{line} --proto work.proto -t Job"), "")
}

#[test]
fn a_violation_has_its_place_in_every_format() {
    let folder = folder()
        .with("a.yaml", "id: 1\n---\n# two\nsteps:\n  - name: ok\n  - weight: 1\n    name: x\n")
        .with("a.txtpb", "steps { name: 'ok' }\r\nsteps {\r\n  weight: 1 }")
        .with("a.json", "[{},\n  {\"steps\": [{\"name\": \"ok\"}, {\"name\": \"\"}]}]");
    run(&folder, "convert jobs.jsonl -o a.tfrecord").bytes();
    for (file, place) in [
        ("jobs.jsonl", ":3:55: record 2"),
        ("a.yaml", ":7:5: record 2"),
        ("a.txtpb", ":2:1: record 1"),
        ("a.json", ":2:31: record 2"),
        ("a.tfrecord", ": record 2"),
    ] {
        let report = run(&folder, &format!("validate {file}")).ended(1, "");
        assert_eq!(report, format!("{file}{place}: {SHORT}"));
    }
    assert_eq!(run(&folder.with("good.json", "{}"), "validate good.json").text(), "");
}

#[test]
fn json_has_a_line_for_each_bad_record() {
    let folder = folder().with("flood.txtpb", "steps {} ".repeat(103));
    let report = run(&folder, "validate jobs.jsonl --to json").ended(1, "");
    let element =
        |number, name, of| json!({"fieldNumber": number, "fieldName": name, "fieldType": of});
    let mut steps = element(3, "steps", "TYPE_MESSAGE");
    steps["index"] = "1".into();
    let violation = json!({
        "field": {"elements": [steps, element(1, "name", "TYPE_STRING")]},
        "rule": {"elements": [element(14, "string", "TYPE_MESSAGE"), element(2, "min_len", "TYPE_UINT64")]},
        "ruleId": "string.min_len", "message": "must be at least 2 characters",
    });
    let parse = |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap();
    assert_eq!(parse(&report), json!({"record": 2, "violations": [violation]}));
    run(&folder, "validate jobs.jsonl flood.txtpb -o report.jsonl").refused(1, "");
    let flood =
        parse(str::from_utf8(&folder.read("report.jsonl")).unwrap().lines().nth(1).unwrap());
    assert_eq!((&flood["file"], &flood["omitted"]), (&json!("flood.txtpb"), &json!(3)));
}

#[test]
fn a_value_cannot_pass_for_a_line_of_the_report() {
    let report =
        run(&folder().with("a.txtpb", r"note: '!\nb: fine'"), "validate a.txtpb").ended(1, "");
    assert_eq!(report.lines().count(), 1, "{report}");
}

#[test]
fn trouble_is_not_called_valid() {
    let folder = folder().with("broken.json", "{").with("other.binpb", [0xf8, 7, 1]);
    folder.run("validate jobs.jsonl --proto work.proto -t Plain", "").refused(2, "has no rules");
    run(&folder, "validate broken.json").refused(2, "broken.json");
    run(&folder, "validate other.binpb").refused(2, "no field of work.Job fits");
    let folder = folder.with("work.proto", SCHEMA.replace("string.min_len", "int32.gt"));
    run(&folder, "validate jobs.jsonl").refused(2, "work.proto:4:");
    run(&folder, "convert jobs.jsonl --validate").refused(1, "work.proto:4:");
}

#[test]
fn an_invalid_record_is_a_bad_one() {
    let folder = folder();
    run(&folder, "convert jobs.jsonl --validate --count").refused(1, SHORT.trim_end());
    let ended = run(&folder, "convert jobs.jsonl --validate --count --rejects bad.jsonl");
    assert_eq!(ended.ended(0, "1 record rejected"), "2\n");
    assert_eq!(folder.read("bad.jsonl"), format!("{}\n", JOBS.lines().nth(2).unwrap()).as_bytes());
}

#[test]
fn an_unset_wrapper_is_null_in_a_stream_and_a_table() {
    let schema = "syntax = 'proto3'; import 'google/protobuf/wrappers.proto';
        message Job { int64 id = 1; google.protobuf.Int32Value limit = 2; }";
    let jobs = "{\"id\": 1, \"limit\": 0}\n{\"id\": 2}\n{\"id\": 3, \"limit\": 7}\n";
    let folder = Folder::new().with("work.proto", schema).with("jobs.jsonl", jobs);
    run(&folder, "convert jobs.jsonl -o jobs.parquet").bytes();
    for file in ["jobs.jsonl", "jobs.parquet"] {
        let ask = |filter| run(&folder, &format!("get id {file} --filter `{filter}`"));
        for (filter, ids) in [
            ("this.limit == 0", "1\n"),
            ("this.limit != 0", "2\n3\n"),
            ("this.limit == null", "2\n"),
            ("has(this.limit)", "1\n3\n"),
            ("this.limit > 0.5 && has(this.limit)", "3\n"),
            ("this.limit < 9 && this.id != 2", "1\n3\n"),
        ] {
            assert_eq!(ask(filter).text(), ids, "{filter} on {file}");
        }
        // No row group may be skipped for having no value that passes.
        ask("this.limit > 100").ended(1, "the expression fails");
        let count = format!("convert {file} --count --filter this.limit<9");
        run(&folder, &count).ended(1, "the expression fails");
    }
}

#[test]
fn a_filter_chooses_the_same_records_in_a_stream_and_a_table() {
    let (folder, mut files) = (folder(), vec!["jobs.jsonl"]);
    if cfg!(feature = "tables") {
        run(&folder, "convert jobs.jsonl -o jobs.parquet").bytes();
        files.push("jobs.parquet");
    }
    for (filter, ids) in [
        ("this.state == work.State.DONE || this.steps.exists(s, s.weight > 2.0)", "1\n2\n"),
        ("has(this.due) && this.due < timestamp('2025-01-01T00:00:00Z')", "2\n"),
        ("'a' in this.labels", "9007199254740993\n"),
        ("this != Job{} && this.id in [2]", "2\n"),
        ("false", ""),
    ] {
        for file in &files {
            assert_eq!(run(&folder, &format!("get id {file} --filter `{filter}`")).text(), ids);
            let count = run(&folder, &format!("convert {file} --count --filter `{filter}`")).text();
            assert_eq!(count, format!("{}\n", ids.lines().count()), "{filter} on {file}");
        }
    }
    let refused = |flag| run(&folder, &format!("convert jobs.jsonl {flag}"));
    refused("--filter this.stat==1").refused(2, r#"1:6: work.Job has no field named "stat""#);
    refused("--filter this.id").refused(2, "expected a condition");
    refused("--filter this.labels.a=='b'").refused(1, "record 1");
    refused("--where `id == 1 or id == 2`").refused(2, "--filter");
}

#[test]
fn a_filter_on_an_edit_leaves_the_other_records_as_they_are() {
    let folder = folder();
    run(&folder, "edit jobs.jsonl --filter this.id==1 --redact").refused(2, "with their secrets");
    run(&folder, "edit jobs.jsonl -o jobs.jsonl --filter this.id==1 --set id=5").bytes();
    assert_eq!(folder.read("jobs.jsonl"), JOBS.replace(r#""id": 1"#, r#""id": 5"#).as_bytes());
}

#[test]
fn an_expression_prints_as_a_path_does() {
    let folder = folder();
    for (arguments, printed) in [
        ("--expr `this.steps.filter(s, s.name == 'bake')`", "name: \"bake\"\n"),
        ("--expr this.steps.map(s,s.name)", "mix\nbake\nx\n"),
        ("--expr this.steps.map(s,s.weight) --to json", "[1.0]\n[0.0,2.5]\n[]\n"),
        ("--expr this.id --to json", "1\n2\n\"9007199254740993\"\n"),
        ("--expr this.?due", "null\n2024-05-01T00:00:00Z\nnull\n"),
        ("--expr {this.id:b'a'} --limit 1", "{\"1\":\"YQ==\"}\n"),
        (
            "--expr size(this.steps) --expr this.labels.?a",
            "size(this.steps),this.labels.?a\n1,\n2,\n0,'=1\n",
        ),
    ] {
        assert_eq!(run(&folder, &format!("get jobs.jsonl {arguments}")).ended(0, ""), printed);
    }
}

#[test]
fn setting_records_aside_loses_none_and_invents_none() {
    let folder = folder().with("a.txtpb", "steps {}").with("b.txtpb", "id: 2 steps {}");
    let convert = |line| run(&folder, &format!("convert --validate {line}"));
    convert("a.txtpb b.txtpb --rejects bad.txtpb").refused(1, "would read back as one");
    convert("a.txtpb -o a.txtpb --rejects lone.txtpb").refused(1, "no message is left");
    assert_eq!(folder.read("a.txtpb"), b"steps {}");
    let in_place = "jobs.jsonl -o jobs.jsonl --rejects bad.jsonl";
    convert(in_place).ended(0, "1 record rejected");
    convert(in_place).refused(2, "the only copy");
    convert("jobs.jsonl --rejects bad.parquet").refused(2, "its name says another");
    if cfg!(feature = "tables") {
        convert("jobs.jsonl -o lake --partition-by state").bytes();
        convert("lake --count --rejects lake/bad.parquet").refused(2, "the input's folder");
        let secret = SCHEMA.replace("state = 2", "state = 2 [debug_redact = true]");
        run(
            &folder.with("work.proto", secret),
            "convert jobs.jsonl -o secret --partition-by state",
        )
        .ended(2, "it is sensitive");
    }
}
