//! JSON for other programs.

use crate::run::{Folder, order, unhex};

#[test]
fn each_spelling_reads_back() {
    for (flags, binary, json) in [
        ("--int64-as-numbers", "08ffffffffffffffff7f", r#"{"id":9223372036854775807}"#),
        ("--hex blob", "4202 00ff", r#"{"blob":"00ff"}"#),
        ("--raw-any", "3209 0a03612f58 12020801", r#"{"detail":{"@type":"a/X","@value":"CAE="}}"#),
    ] {
        let printed = order(&format!("convert --to json --compact {flags}"), unhex(binary)).text();
        assert_eq!(printed.trim(), json);
        // Only hex cannot be told from its spelling.
        let flags = if flags.starts_with("--hex") { flags } else { "" };
        assert_eq!(
            order(&format!("convert --from json --to binpb {flags}"), json).bytes(),
            unhex(binary)
        );
    }
    order("convert --to json", unhex("3205 0a03612f58")).refused(1, "--raw-any");
    order("convert --hex id --to json", "").refused(2, "no bytes field is named");
    assert_eq!(order("get blob --hex blob", unhex("4201ff")).text(), "ff\n");
    order("get parent --hex blob", "").refused(2, "--hex is for JSON");
}

/// The ids are from the example in OTLP's specification.
#[test]
fn otlp_has_its_ids_in_hex() {
    let schema = r#"syntax = "proto3"; package opentelemetry.proto.trace.v1;
        message Span { bytes trace_id = 1; bytes span_id = 2; bytes other = 3; }"#;
    let folder = Folder::new().with("trace.proto", schema);
    let span = |line: &str, input: &[u8]| {
        folder.run(&format!("{line} --proto trace.proto -t Span"), input)
    };
    let json = r#"{"traceId":"5B8EFFF798038103D269B633813FC60C","spanId":"EEE19B7EC3C1B174","other":"0000"}"#;
    let binary = unhex("0a10 5b8efff798038103d269b633813fc60c 1208 eee19b7ec3c1b174 1a03 d34d34");
    assert_eq!(span("convert --from json --to binpb", json.as_bytes()).bytes(), binary);
    let printed = span("convert --to json --compact", &binary).text();
    assert!(printed.trim().eq_ignore_ascii_case(json) && printed.contains("eee19b"), "{printed}");
    let edited = span("edit --from json --set span_id=00000000000000ff", json.as_bytes()).text();
    assert_eq!(edited.trim(), json.replace("EEE19B7EC3C1B174", "00000000000000ff"));
    let found = span("get span_id --where span_id==EEE19B7EC3C1B174", &binary).text();
    assert_eq!(found, "eee19b7ec3c1b174\n");
    // As a printer writes it that does not know OTLP.
    assert_eq!(span("get span_id --from json", br#"{"spanId": "7uGbfsPBsXQ="}"#).text(), found);
    span("convert --from json", br#"{"spanId": "eee19b7ec3c1b17g"}"#).refused(1, "hex");
}
