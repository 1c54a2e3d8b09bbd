//! Folders of part files, with Hive's partitions.

use std::fs;
use std::path::Path;

use protomirror::util::{Condition, ValueParser};
use protomirror_arrow::file::{Compression, FolderWriter, Format, Query, Reader, parts};
use protomirror_arrow::{Converter, Options};

use crate::{converter, lines, message, parquet};

const SOURCE: &str = "enum E { A = 0; B = 1; }
    message M { int32 id = 1; E e = 2; optional string s = 3; g.Timestamp t = 4; g.BoolValue b = 5; }";

fn put(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn read(folder: &Path, converter: &Converter) -> Vec<String> {
    parts(folder).unwrap().iter().flat_map(|it| lines(&it.open().unwrap(), converter)).collect()
}

fn writer(
    folder: &Path,
    converter: &Converter,
    keys: &[&str],
) -> protomirror::Result<FolderWriter> {
    let keys =
        keys.iter().map(|it| converter.message_type().find_field_by_name(it).unwrap().clone());
    FolderWriter::new(
        folder,
        Format::Parquet,
        converter,
        &keys.collect::<Vec<_>>(),
        Compression::Zstd,
    )
}

#[test]
fn a_partitioned_folder_gives_its_rows_back() {
    let (folder, converter) = (tempfile::tempdir().unwrap(), converter(SOURCE, Options::new()));
    let rows = [
        (r#"id: 1 s: """#, "e=A/s="),
        (r#"id: 2 s: "../a b=%""#, "e=A/s=..%2Fa%20b%3D%25"),
        (r#"id: 3 s: "NULL""#, "e=A/s=%4EULL"),
        (r#"id: 4 s: "__HIVE_DEFAULT_PARTITION__""#, "e=A/s=%5F_HIVE_DEFAULT_PARTITION__"),
        ("id: 5 e: B", "e=B/s=__HIVE_DEFAULT_PARTITION__"),
        (r#"id: 6 e: 7 s: "a""#, "e=7/s=a"),
    ];
    let mut writer = writer(folder.path(), &converter, &["e", "s"]).unwrap();
    rows.iter().for_each(|(row, _)| writer.write(message(&converter, row)).unwrap());
    for bad in [format!("s: '{}'", "x".repeat(254)), "t { nanos: -1 }".into()] {
        assert!(writer.write(message(&converter, &bad)).is_err());
    }
    writer.finish().unwrap();
    assert!(rows.iter().all(|(_, path)| folder.path().join(path).is_dir()));
    let mut found = read(folder.path(), &converter);
    found.sort();
    assert_eq!(found, rows.map(|it| it.0));
    assert!(
        parts(folder.path()).unwrap()[0].open().unwrap().schema().column_with_name("e").is_none()
    );
}

#[test]
fn a_folder_is_written_only_where_there_is_none_and_by_keys_that_can_name_one() {
    let (folder, converter) = (tempfile::tempdir().unwrap(), converter(SOURCE, Options::new()));
    assert!(writer(folder.path(), &converter, &["t"]).is_err());
    assert!(writer(folder.path(), &converter, &["e", "e"]).is_err());
    writer(folder.path(), &converter, &["e"]).unwrap().finish().unwrap();
    assert!(parts(folder.path()).unwrap()[0].open().unwrap().recorded_type().unwrap().is_some());
    assert!(writer(folder.path(), &converter, &["e"]).is_err());
}

#[test]
fn another_tools_folders_are_columns() {
    let (folder, converter) = (tempfile::tempdir().unwrap(), converter(SOURCE, Options::new()));
    let only_id = Converter::new(converter.message_type(), Options::new().columns(["id"])).unwrap();
    // A folder above the table's that names no field is no column, and a file's own column wins.
    let lake = folder.path().join("run=7/id=9/lake");
    put(&lake.join("t=2024-05-01 00%3A00%3A01/B=true/part-10"), &parquet(&only_id, &["id: 2"]));
    put(&lake.join("t=2024-05-01 00%3A00%3A01/B=true/part-9"), &parquet(&only_id, &["id: 1"]));
    put(&lake.join("t=NULL/B=false/000000_0"), &parquet(&only_id, &["id: 3"]));
    ["_SUCCESS", ".part-9.crc", "_temporary/0/part"].iter().for_each(|it| put(&lake.join(it), b""));
    let mut found = read(&lake, &converter);
    found.rotate_left(1);
    let at = "t { seconds: 1714521601 } b { value: true }";
    assert_eq!(found, [format!("id: 1 {at}"), format!("id: 2 {at}"), "id: 3 b { }".into()]);
    let one = Reader::open(lake.join("t=NULL/B=false/000000_0"), Format::Parquet).unwrap();
    assert_eq!(lines(&one, &converter), ["id: 3 b { }"]);
    let count = |text| {
        let condition = Condition::parse(converter.message_type(), text, ValueParser::default());
        one.query(&converter, Query::new().filter(condition.unwrap()))
            .unwrap()
            .count_rows()
            .unwrap()
    };
    assert_eq!(["b == false", "b == true", "t exists", "id == 3"].map(count), [1, 0, 0, 1]);

    let outer = parts(folder.path()).unwrap()[0].open().unwrap().messages(&converter).unwrap_err();
    assert_eq!(outer.to_string(), "the column matches no field of M (in run)");
}

#[test]
fn a_folder_that_would_give_wrong_rows_is_refused() {
    for (name, problem) in
        [("part-1.parquet", "neither Parquet nor Arrow"), ("_delta_log/0.json", "only the log")]
    {
        let folder = tempfile::tempdir().unwrap();
        put(&folder.path().join(name), b"");
        assert!(parts(folder.path()).unwrap_err().message().contains(problem));
    }
}
