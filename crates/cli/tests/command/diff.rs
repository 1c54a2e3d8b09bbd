use crate::run::{Folder, unhex};

#[test]
fn exits_as_diff_does() {
    let folder = Folder::new().with("a.binpb", unhex("0801")).with("b.json", r#"{"id": 1}"#);
    assert_eq!(folder.order("diff a.binpb b.json", "").text(), "");
    assert_eq!(folder.order("diff b.json -", unhex("0802")).ended(1, ""), "modified: id: 1 -> 2\n");
    folder.order("diff a.binpb -", unhex("08")).refused(2, "standard input: ");
    folder.order("diff a.binpb missing", "").refused(2, "missing: ");
    folder.order("diff - -", "").refused(2, "only one");
}

#[test]
fn has_the_differencers_options() {
    for (flags, a, b, report) in [
        ("--ignore items[*].note", "items { sku: '' note: 'n' }", "items { sku: '' }", ""),
        ("--ignore-presence", "id: 0", "", ""),
        ("--unordered codes", "codes: [1, 2]", "codes: [2, 1]", ""),
        ("--align", "codes: [1, 2]", "codes: [0, 1, 2]", "added: codes[0]: 0\n"),
        ("--tolerance 0.5", "items { sku: '' price: 1 }", "items { sku: '' price: 1.5 }", ""),
        (
            "--relative-tolerance 0.1",
            "items { sku: '' price: 10 }",
            "items { sku: '' price: 11 }",
            "",
        ),
        (
            "--key items=sku",
            "items { sku: 'a' } items { sku: 'b' }",
            "items { sku: 'b' }",
            "deleted: items[0]: { sku: \"a\" }\n",
        ),
    ] {
        let folder = Folder::new().with("a.txtpb", a).with("b.txtpb", b);
        let diff = |flags| folder.order(&format!("diff a.txtpb b.txtpb {flags}"), "");
        assert_ne!(diff("").ended(1, ""), report);
        assert_eq!(diff(flags).ended(i32::from(!report.is_empty()), ""), report, "{flags}");
    }
}

#[test]
fn compares_streams_record_by_record() {
    let folder =
        Folder::new().with("a.jsonl", "{}\n{}\n").with("b.jsonl", "{}\n{\"id\":1}\n{\"id\":2}\n");
    let report = folder.order("diff a.jsonl b.jsonl", "").ended(1, "");
    assert_eq!(report, "record 2: added: id: 1\nrecord 3: added: { id: 2 }\n");
}

#[test]
fn records_are_paired_by_a_key() {
    let schema = "message Row { optional int32 id = 1; optional int32 n = 2; optional int32 pin = 3 [debug_redact = true]; }";
    let lines = |rows: &[(u8, u8)]| {
        String::from_iter(
            rows.iter().map(|(id, n)| format!("{{\"id\":{id},\"n\":{n},\"pin\":77}}\n")),
        )
    };
    let folder = (crate::run::Folder::new().with("row.proto", schema))
        .with("a.jsonl", lines(&[(1, 1), (2, 2), (3, 3), (5, 1), (5, 2)]))
        .with("b.jsonl", lines(&[(5, 2), (4, 4), (3, 9), (5, 1), (1, 1)]));
    let diff = |flags| {
        folder
            .run(&format!("diff a.jsonl b.jsonl --proto row.proto -t Row {flags}"), "")
            .ended(1, "")
    };
    let expected = "record { id: 2 }: deleted: { id: 2 n: 2 pin: [REDACTED] }\n\
        record { id: 3 }: modified: n: 3 -> 9\n\
        record { id: 4 }: added: { id: 4 n: 4 pin: [REDACTED] }\n";
    assert_eq!(diff("--key id"), expected);
    assert_eq!(diff("--key id --ignore n").lines().count(), 2);
    assert!(!diff("--key id,pin").contains("77"));
}
