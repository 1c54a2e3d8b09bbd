//! Parquet and Arrow files.

use std::io::Read;

use flate2::Compression;
use flate2::read::GzEncoder;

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
    let folder = Folder::new()
        .with("other.proto", "package shop; message Order { optional string id = 1; }");
    folder.order("convert --in-framing delimited --columns id -o a.parquet", unhex(ORDERS)).bytes();
    assert_eq!(folder.run("convert a.parquet --to binpb", "").bytes(), unhex("020801 00 00"));
    folder.run("convert a.parquet --proto other.proto", "").refused(1, "record 1: ");
    folder.order("convert --columns di -o b.parquet", "").refused(2, "did you mean");
}

/// A folder with the schemas `v1` and `v2` of a `Row`.
fn versions(old: &str, new: &str) -> Folder {
    let file = |fields| {
        format!(
            "syntax = 'proto3'; import 'google/protobuf/timestamp.proto'; message Row {{ {fields} }}"
        )
    };
    Folder::new().with("v1/row.proto", file(old)).with("v2/row.proto", file(new))
}

/// Converts lines of JSON with one version. `flags` has the output.
fn write(folder: &Folder, version: &str, flags: &str, lines: &str) {
    folder
        .run(&format!("convert --proto {version} -t Row --in-framing lines {flags}"), lines)
        .bytes();
}

#[test]
fn a_time_comes_back_whole_unless_its_unit_cannot_hold_it() {
    let folder = versions("google.protobuf.Timestamp at = 1;", "");
    let lines = "{\"at\":\"2024-05-01T00:00:00.000000001Z\"}\n{\"at\":\"9999-12-31T00:00:00Z\"}\n";
    let write = |flags| {
        folder.run(
            &format!("convert --proto v1 -t Row --in-framing lines -o a.parquet {flags}"),
            lines,
        )
    };
    write("--table nanoseconds").refused(1, "record 2: ");
    assert!(!folder.path("a.parquet").exists());
    write("--table nanoseconds --rejects bad.jsonl").refused(0, "1 record rejected");
    assert_eq!(folder.run("convert a.parquet --count", "").text(), "1\n");
    write("--table nanoseconds,truncate-times").refused(2, "is for microseconds");
    write("--table microseconds,times-as-structs").refused(2, "only one of");
    for flags in ["", "--ignore-unknown", "--columns at", "--compression brotli"] {
        write(flags).bytes();
        assert_eq!(folder.run("convert a.parquet --to json", "").text(), lines);
    }
}

#[test]
fn tables_of_two_versions_keep_their_values() {
    let folder = versions(
        "string code = 1; int32 cents = 2;",
        "string sku = 1; int64 cents = 2; string code = 3;",
    );
    write(&folder, "v1", "-o 1.parquet", r#"{"code":"a","cents":5}"#);
    write(&folder, "v2", "-o 2.parquet", r#"{"sku":"a","cents":4294967301,"code":"c"}"#);
    folder.run("convert 1.parquet 2.parquet -o all.parquet", "").bytes();
    assert_eq!(
        folder.run("get sku,cents,code all.parquet", "").text(),
        "sku,cents,code\na,5,\na,4294967301,c\n"
    );
    assert_eq!(folder.run("get cents 2.parquet 1.parquet", "").text(), "4294967301\n5\n");
    assert_eq!(
        folder.run("get cents 1.parquet 2.parquet --where code==c", "").text(),
        "4294967301\n"
    );
    assert_eq!(
        folder.run("convert 1.parquet --proto v2 --to json", "").text(),
        "{\"sku\":\"a\",\"cents\":\"5\"}\n"
    );
    folder.run("get cents 2.parquet --proto v1", "").refused(1, "record 1: ");
    assert!(
        folder.run("diff 1.parquet 2.parquet", "").ended(1, "").contains("cents: 5 -> 4294967301")
    );
}

#[test]
fn a_table_of_some_columns_needs_no_other_required_field() {
    let folder = Folder::new()
        .with("row.proto", "message Row { required string sku = 1; optional int32 n = 2; }");
    write(&folder, "row.proto", "--columns n -o t.parquet", r#"{"sku":"a","n":2}"#);
    assert_eq!(folder.run("get n t.parquet", "").text(), "2\n");
    assert_eq!(folder.run("convert t.parquet --to json", "").text(), "{\"n\":2}\n");
    folder.run("convert t.parquet --to binpb", "").refused(1, "--partial");
}

#[test]
fn a_lake_is_a_folder() {
    let folder = versions("int32 id = 1; string shelf = 2;", "int32 id = 1;");
    let lines = "{\"id\":1,\"shelf\":\"a/b\"}\n{\"id\":2,\"shelf\":\"top\"}\n{\"id\":3,\"shelf\":\"a/b\"}\n";
    write(&folder, "v1", "-o lake --partition-by shelf", lines);
    write(&folder, "v1", "-o all.parquet", lines);
    let folder = folder.with("lake/_SUCCESS", "");
    assert_eq!(folder.run("get id,shelf lake", "").text(), "id,shelf\n1,a/b\n3,a/b\n2,top\n");
    assert_eq!(folder.run("convert lake --where shelf==a/b --count", "").text(), "2\n");
    assert_eq!(folder.run("get shelf lake/shelf=top/part-00001.parquet", "").text(), "top\n");
    folder.run("diff all.parquet lake --key id", "").bytes();
    assert!(folder.run("describe lake", "").text().contains("string shelf = 2;"));
    assert_eq!(
        folder.run("describe all.parquet --template", "").text(),
        folder.run("describe --proto v1 Row --template", "").text()
    );

    folder.run("convert all.parquet -o lake --partition-by id", "").refused(1, "not empty");
    folder
        .run("convert all.parquet --to parquet --partition-by id", "")
        .refused(2, "needs a folder");
    folder
        .run("convert --proto v1 -t Row --in-framing lines -o new --partition-by id", "{}\n?")
        .refused(1, "record 2");
    let names = std::fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(names.filter(|it| it == "new" || it.to_string_lossy().starts_with('.')).count(), 0);
}

#[test]
fn a_compressed_part_keeps_its_partition() {
    let folder = versions("int32 n = 1;", "int32 n = 1; string shelf = 2;");
    std::fs::create_dir(folder.path("shelf=a")).unwrap();
    write(&folder, "v1", "-o part.parquet", "{\"n\":1}");
    let mut gzipped = Vec::new();
    let plain = folder.read("part.parquet");
    GzEncoder::new(&plain[..], Compression::fast()).read_to_end(&mut gzipped).unwrap();
    let folder = folder.with("shelf=a/part.parquet.gz", gzipped);
    let line = "get n,shelf shelf=a/part.parquet.gz --proto v2";
    assert_eq!(folder.run(line, "").text(), "n,shelf\n1,a\n");
}

#[test]
fn a_row_that_does_not_fit_is_set_aside_with_its_partition() {
    let folder = versions("int32 n = 1; string shelf = 2;", "int64 n = 1; string shelf = 2;");
    let lines = "{\"n\":1,\"shelf\":\"a\"}\n{\"n\":5000000000,\"shelf\":\"a\"}\n{\"n\":6000000000,\"shelf\":\"b\"}";
    write(&folder, "v2", "-o lake --partition-by shelf", lines);
    let good = folder.run("get n lake --proto v1 --rejects bad.parquet", "");
    assert_eq!(good.ended(0, "2 records rejected"), "1\n");
    assert_eq!(
        folder.run("get n,shelf bad.parquet", "").text(),
        "n,shelf\n5000000000,a\n6000000000,b\n"
    );
    assert_eq!(
        folder
            .run("convert lake --proto v1 --count --rejects bad.parquet", "")
            .ended(0, "2 records"),
        "1\n"
    );
}

#[test]
fn an_edit_in_place_keeps_the_columns() {
    let folder = versions("string name = 1;", "string name = 1; uint32 n = 2; string other = 3;");
    write(
        &folder,
        "v2",
        "-o t.parquet --table upcast-unsigned --compression zstd",
        r#"{"name":"a","n":7,"other":"x"}"#,
    );
    write(
        &folder,
        "v2",
        "-o expected.parquet --table upcast-unsigned --compression zstd",
        r#"{"name":"b","n":7,"other":"x"}"#,
    );
    let (old, edit) =
        (folder.read("t.parquet"), "edit t.parquet -o t.parquet --proto v1 --ignore-unknown");
    folder.run(&format!("{edit} --set name=a"), "").bytes();
    assert_eq!(folder.read("t.parquet"), old);
    folder.run(&format!("{edit} --redact"), "").refused(2, "write to another file");
    folder
        .run(&format!("{edit} --set name=b --enums-as-ints"), "")
        .refused(2, "write to another file");
    folder.run(&format!("{edit} --set name=b"), "").bytes();
    assert_eq!(folder.read("t.parquet"), folder.read("expected.parquet"));
}
