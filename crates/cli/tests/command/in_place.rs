//! In every format and framing, an edit that changes nothing changes no byte of the file, and one that
//! sets a field changes only that field.
//!
//! Each layout is a function from the orders' ids to a file, written as our own printers would not. So
//! the file for the new ids is the exact result of an edit. The library's tests of `Document` vary the
//! layout inside a message.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::write::GzEncoder;
use protomirror::util::{Framing, StreamWriter};

use crate::run::{Folder, unhex};

/// An order whose fields are out of order, with a padded varint and an unknown field.
fn binary(id: u8) -> Vec<u8> {
    [unhex("7801 2a03 088100 08"), vec![id]].concat()
}

fn text(id: u8) -> String {
    format!("parent <id:0x1>, id : {id} # é")
}

fn json(id: u8) -> String {
    format!(r#"{{ "parent":{{"id": 1e0}}, "id" : {id} }}"#)
}

fn yaml(id: u8) -> String {
    format!("# é\nparent: &a {{id: 0x1}}\n!ignore old: *a\nid:   {id}  # why\n")
}

fn gzip(bytes: &[u8], level: u32) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::new(level));
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn framed(framing: Framing, record: &[u8]) -> Vec<u8> {
    let mut writer = StreamWriter::new(Vec::new(), framing);
    writer.write_record(record).unwrap();
    writer.into_inner()
}

/// The record for each id, with `between` after every one.
fn each<T: AsRef<[u8]>>(ids: &[u8], between: &[u8], record: impl Fn(u8) -> T) -> Vec<u8> {
    ids.iter().flat_map(|&id| [record(id).as_ref(), between].concat()).collect()
}

fn utf16(text: Vec<u8>) -> Vec<u8> {
    let text = format!("\u{feff}{}", String::from_utf8(text).unwrap());
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

const TOMBSTONE: &[u8] = &[0xff; 4];
const TRAILERS: &[u8] = b"\x80\0\0\0\x0fgrpc-status:0\r\n";
const HEADER: &[u8] = &[0, 0, 0, 0, 7, 2, 2];

/// A file's name with the flags for it, and its contents for some ids.
type Layout = (&'static str, fn(&[u8]) -> Vec<u8>);

#[rustfmt::skip]
const LAYOUTS: &[Layout] = &[
    ("a.binpb", |ids| binary(ids[0])),
    ("a.binpb --in-framing confluent", |ids| [HEADER, &binary(ids[0])].concat()),
    ("a.bin --in-framing delimited", |ids| each(ids, b"", |id| framed(Framing::Delimited, &binary(id)))),
    ("a.tfrecord", |ids| each(ids, b"", |id| framed(Framing::TfRecord, &binary(id)))),
    ("a.bin --in-framing be32", |ids| each(ids, TOMBSTONE, |id| framed(Framing::Be32, &binary(id)))),
    ("a.bin --in-framing be32 --confluent", |ids| {
        each(ids, TOMBSTONE, |id| framed(Framing::Be32, &[HEADER, &binary(id)].concat()))
    }),
    ("a.bin --in-framing grpc", |ids| each(ids, TRAILERS, |id| framed(Framing::Grpc, &binary(id)))),
    ("a.bin --in-framing grpc", |ids| {
        each(ids, b"", |id| [&[1], &framed(Framing::Grpc, &gzip(&binary(id), 6))[1..]].concat())
    }),
    ("a.b64", |ids| format!("{}\n", BASE64_STANDARD.encode(binary(ids[0]))).into()),
    ("a.b64 --in-framing lines", |ids| each(ids, b" \r\n\r\n", |id| BASE64_STANDARD.encode(binary(id)))),
    ("a.txtpb", |ids| format!("\u{feff}# Ours.\r\n{}\r\n", text(ids[0])).into()),
    ("a.txtpb", |ids| utf16(text(ids[0]).into())),
    ("a.txtpb --in-framing lines", |ids| each(ids, b"\r\n \n", text)),
    ("a.json", |ids| format!("\n{}\n\n", json(ids[0])).into()),
    ("a.json", |ids| each(ids, b"\t", json)),
    ("a.json", |ids| [b" [\n", &each(ids, b" ,\n", json)[..], json(ids[0]).as_bytes(), b"]"].concat()),
    ("a.jsonl", |ids| each(ids, b" \r\n\r\n", json)),
    ("a.jsonl", |ids| utf16(each(ids, b"\r\n", json))),
    ("a.jsonl.gz", |ids| gzip(&each(ids, b"\n", json), 6)),
    ("a.yaml", |ids| format!("%YAML 1.2\n---\n{}...\n# end\n", yaml(ids[0])).into()),
    ("a.yaml", |ids| each(ids, b"...\n---\n# none\n--- # next\n", yaml)),
    ("a.yaml", |ids| utf16(each(ids, b"---\r\n", yaml))),
];

/// Edits a file in place, and returns its new contents.
fn edited(name_and_flags: &str, contents: &[u8], edit: &str) -> Vec<u8> {
    let name = name_and_flags.split(' ').next().unwrap();
    let folder = Folder::new().with(name, contents);
    let ended = folder.order(&format!("edit {name_and_flags} -o {name} {edit}"), "");
    assert_eq!(ended.status, Some(0), "{name_and_flags} {edit}: {}", ended.stderr);
    folder.read(name)
}

/// From one to five ids, by a seed.
fn ids(seed: usize) -> Vec<u8> {
    (0..=seed % 5).map(|index| ((seed * 37 + index * 61) % 127 + 1) as u8).collect()
}

#[test]
fn an_edit_that_changes_nothing_changes_no_byte() {
    let edits =
        ["--set parent.id=1", "--clear buyer_name", "--set items[*].sku=a", "--rejects bad"];
    let recompressed: &[Layout] = &[
        ("a.binpb.gz", |ids| gzip(&binary(ids[0]), 0)),
        ("a.hex", |ids| format!("0x78, 0x01,\n0x2A 02 08 01 08 {:02X}", ids[0]).into()),
    ];
    for (seed, (name, file)) in LAYOUTS.iter().chain(recompressed).enumerate() {
        let contents = file(&ids(seed));
        for edit in [edits[0], edits[1 + seed % 3]] {
            assert!(edited(name, &contents, edit) == contents, "{name} ({seed}): {edit}");
        }
    }
}

#[test]
fn an_edit_that_sets_a_field_changes_only_that_field() {
    for (seed, (name, file)) in LAYOUTS.iter().enumerate() {
        // One record has the new id already, so it is copied.
        let old = [ids(seed), vec![42]].concat();
        let (found, wanted) =
            (edited(name, &file(&old), "--set id=42"), file(&vec![42; old.len()]));
        let (found, wanted) = match name.ends_with(".gz") {
            // The stream's checksum and length stand for its contents.
            true => {
                (found.last_chunk::<8>().unwrap().into(), wanted.last_chunk::<8>().unwrap().into())
            }
            false => (found, wanted),
        };
        assert_eq!(found.escape_ascii().to_string(), wanted.escape_ascii().to_string(), "{name}");
    }
}

#[test]
fn a_record_that_is_set_aside_leaves_the_others_as_they_are() {
    for (name, before, after) in [
        ("a.json", r#"[ 1, 2, {"id":1} , 3, {} , 4 ]"#, r#"[ {"id":1}, {} ]"#),
        ("a.json", "[1]\n[2, {}]", "[]\n[{}]"),
        ("a.jsonl", "1\n{ }\n2\n", "{ }\n"),
        ("a.yaml", "x: 1\n---\nid: 1 # a\n---\nx: 2\n", "---\nid: 1 # a\n"),
    ] {
        assert_eq!(edited(name, before.as_bytes(), "--rejects bad"), after.as_bytes(), "{before}");
    }
    let before = unhex("ffffffff 00000001 08 00000002 0801");
    let after = edited("a.bin --in-framing be32", &before, "--rejects bad");
    assert_eq!(after, unhex("ffffffff 00000002 0801"));
}

#[cfg(feature = "tables")]
#[test]
fn a_table_is_replaced_only_if_a_row_changes() {
    for name in ["a.parquet", "a.arrow"] {
        let folder = Folder::new();
        let convert = format!("convert --from json -o {name} --table nulls-for-defaults");
        folder.order(&convert, "{\"id\": 1} {\"id\": 1}").bytes();
        let table = folder.read(name);
        assert!(edited(name, &table, "--set id=1") == table);
        let folder = folder.with(name, edited(name, &table, "--set id=2"));
        assert_eq!(folder.order(&format!("get id {name}"), "").text(), "2\n2\n");
    }
}

#[test]
fn several_inputs_keep_their_comments_and_spelling() {
    let folder = Folder::new().with("a.yaml", yaml(1)).with("b.yaml", "\u{feff}# b\n---\nid: 2");
    let folder = folder.with("c.yaml", "%YAML 1.2\n---\nid: 9 # c\n");
    let joined = format!("---\n{}# b\n---\nid: 9\n...\n%YAML 1.2\n---\nid: 9 # c\n", yaml(9));
    assert_eq!(folder.order("edit a.yaml b.yaml c.yaml --set id=9", "").text(), joined);
    let folder = folder.with("a.json", format!("[{}]", json(1)));
    let joined = format!("[\n{0},\n{0}\n]\n", json(9));
    let folder = folder.with("a.jsonl", json(1) + "\r\n");
    let lines = folder.order("edit a.jsonl a.jsonl --set id=9", "").text();
    assert_eq!(lines, format!("{0}\n{0}\n", json(9)));
    assert_eq!(folder.order("edit a.json a.json --set id=9", "").text(), joined);
}
