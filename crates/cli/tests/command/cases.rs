//! `data/messages.tsv`, whose results are protobuf-java's and protoc's.

use std::fs;
use std::process::Command;

use crate::run::{BINARY, data, feed, unhex};

/// Without its layout, but with the order of its keys.
fn parsed(json: &[u8]) -> String {
    serde_json::from_slice::<serde_json::Value>(json).unwrap().to_string()
}

#[test]
fn every_row_passes_through_convert() {
    let table = fs::read_to_string(data("messages.tsv")).unwrap();
    let cases = data("../../../../tests/data/formats");
    assert!(table.lines().count() > 50);
    for row in table.lines().skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        let [schema, type_name, from, to, flags, input, expected, _] = cells[..] else {
            panic!("expected eight cells: {row}");
        };
        let mut command = Command::new(BINARY);
        command.current_dir(&cases).args(["convert", input, "--proto", schema]);
        command.args(["--type", type_name, "--from", from, "--to", to]);
        let ended = feed(command.args(flags.split(' ').filter(|&flag| flag != "-")), b"");
        println!("{row}");
        match (expected, expected.strip_prefix("hex:")) {
            ("refuse", _) => ended.refused(1, &format!("error: {input}: ")),
            (_, Some(hex)) => assert_eq!(ended.bytes(), unhex(hex)),
            (file, None) if to == "json" => {
                assert_eq!(parsed(&ended.bytes()), parsed(&fs::read(cases.join(file)).unwrap()));
            }
            (file, None) => assert_eq!(ended.bytes(), fs::read(cases.join(file)).unwrap()),
        }
    }
}
