//! Parquet and Arrow files.

use crate::run::{Folder, unhex};

/// A nested order, an empty one, and one with an extension and an unknown field.
const ORDERS: &str = "08 0801 2a04 0802 2a00  00  06 a00601 c83e07";

#[test]
fn a_table_comes_back_with_no_schema() {
    for name in ["a.parquet", "a.arrow"] {
        let folder = Folder::new();
        folder.order(&format!("convert --in-framing delimited -o {name}"), unhex(ORDERS)).bytes();
        assert_eq!(folder.run(&format!("convert {name} --to binpb"), "").bytes(), unhex(ORDERS));
        let line = format!("get id --from {} --where `(shop.rush) missing`", &name[2..]);
        assert_eq!(folder.run(&line, folder.read(name)).text(), "1\n0\n");
        let whole = folder.read(name);
        folder
            .with(name, &whole[..whole.len() - 1])
            .run(&format!("convert {name}"), "")
            .refused(1, name);
    }
}

#[test]
fn columns_can_be_chosen_and_must_match_fields() {
    let folder =
        Folder::new().with("other.proto", "package shop; message Order { optional bool id = 1; }");
    folder.order("convert --in-framing delimited --columns id -o a.parquet", unhex(ORDERS)).bytes();
    assert_eq!(folder.run("convert a.parquet --to binpb", "").bytes(), unhex("020801 00 00"));
    folder
        .run("convert a.parquet --proto other.proto", "")
        .refused(1, "Int64 does not fit shop.Order.id");
    folder.order("convert --columns di -o b.parquet", "").refused(2, "did you mean");
}

#[test]
fn a_bad_row_is_named_or_set_aside() {
    let (folder, times) = (Folder::new(), "\"2024-05-01T00:00:00Z\"\n\"2300-01-01T00:00:00Z\"\n");
    let schema = "import 'google/protobuf/timestamp.proto'; message At { optional google.protobuf.Timestamp at = 1; }";
    let lines: String = times.lines().map(|it| format!("{{\"at\":{it}}}\n")).collect();
    let folder = folder.with("at.proto", schema).with("in.jsonl", &lines);
    let write = |flags| {
        folder.run(&format!("convert --proto at.proto -t At in.jsonl -o a.parquet {flags}"), "")
    };
    write("").refused(1, "record 2: ");
    assert!(!folder.path("a.parquet").exists());
    write("--rejects bad.jsonl").refused(0, "1 record rejected");
    assert_eq!(folder.run("convert a.parquet --count", "").text(), "1\n");
    write("--table truncate-times").refused(2, "needs microseconds");
    write("--table microseconds,times-as-structs").refused(2, "not both");
    write("--table microseconds").bytes();
    assert_eq!(folder.run("convert a.parquet --to json", "").text(), lines);
}
