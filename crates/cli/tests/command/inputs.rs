//! Data as people get it: many files, encodings, framings and YAML.

use std::io::Read;

use flate2::Compression;
use flate2::read::GzEncoder;

use crate::run::{Folder, order, unhex};

#[test]
fn many_files_are_one_stream_and_an_error_names_its_file() {
    let folder = Folder::new().with("a.json", r#"{"id": 1}"#).with("b.txtpb", "id: 2");
    for name in ["t.tfrecord-00003-of-00128", "events.out.tfevents.17.host.v2", "z.jsonl.zst"] {
        folder.order(&format!("convert a.json b.txtpb -o {name}"), "").bytes();
        assert_eq!(folder.order(&format!("get id {name} a.json"), "").text(), "1\n2\n1\n");
    }
    assert_eq!(folder.read("t.tfrecord-00003-of-00128")[..8], 2_u64.to_le_bytes());
    assert_eq!(folder.read("z.jsonl.zst")[..4], unhex("28b52ffd"));
    let folder = folder.with("c.jsonl", "{}\n{\"id\": true}");
    assert_eq!(folder.order("get id a.json c.jsonl", "").ended(1, "c.jsonl: record 2"), "1\n0\n");
    folder.order("convert a.json b.txtpb -o a.json", "").refused(2, "one of several inputs");
}

#[test]
fn zstd_that_is_cut_short_is_refused() {
    let folder = Folder::new();
    folder.order("convert -o a.binpb.zst", unhex("0801")).bytes();
    let whole = folder.read("a.binpb.zst");
    (4..whole.len()).for_each(|len| order("convert", &whole[..len]).refused(1, "standard input"));
}

#[test]
fn grpc_frames_may_be_compressed_and_end_in_trailers() {
    let frame = |flag, bytes: &[u8]| [&[flag, 0, 0, 0, bytes.len() as u8], bytes].concat();
    let mut gzipped = Vec::new();
    GzEncoder::new(&b"\x08\x02"[..], Compression::fast()).read_to_end(&mut gzipped).unwrap();
    let call = |trailers: &str| {
        let frames = [frame(0, b"\x08\x01"), frame(1, &gzipped), frame(0x80, trailers.as_bytes())];
        order("get id --in-framing grpc", frames.concat())
    };
    assert_eq!(call("grpc-status: 0\r\n").text(), "1\n2\n");
    assert_eq!(call("grpc-status:5\r\ngrpc-message:gone").ended(1, "gone"), "1\n2\n");
    // gRPC-Web's text has each frame in base64 of its own.
    let text = order("get id --in-framing grpc --in-encoding base64", "AAAAAAIIAQ==AAAAAAIIAg==");
    assert_eq!(text.text(), "1\n2\n");
    assert_eq!(order("convert --out-framing grpc", b"\x08\x01").bytes(), frame(0, b"\x08\x01"));
}

#[test]
fn hex_and_base64_are_read_however_they_are_printed() {
    let read = |encoding, text: &str| order(&format!("get id --in-encoding {encoding}"), text);
    for text in ["08ff01", "08 FF 01\r\n", "\u{feff}\\x08ff01", "0x08, 0xff,\n0x01", "08:ff:01"] {
        assert_eq!(read("hex", text).text(), "255\n", "{text}");
    }
    for text in ["CP8B", "\u{feff}CP\r\n8B\r\n\r\n", " \"CP8B\" "] {
        assert_eq!(read("base64", text).text(), "255\n", "{text}");
    }
    for text in ["0801\r0802\r", "0801\r\n\r\n0802"] {
        assert_eq!(order("get id --in-encoding hex --in-framing lines", text).text(), "1\n2\n");
    }
    assert_eq!(order("get id --from yaml", "id: 1\r---\rid: 2\r").text(), "1\n2\n");
    read("hex", "08f").refused(1, "half a byte");
    read("hex", "08\nfg").refused(1, "line 2, column 2");
    read("base64", "CAE=\nCAI=\n").refused(1, "--in-framing lines");
}

#[test]
fn an_empty_message_keeps_its_line_in_an_encoding() {
    let lines = "{\"id\":\"1\"}\n{}\n";
    for (encoding, expected) in [("hex", "0801\n\"\"\n"), ("base64", "CAE=\n\"\"\n")] {
        let written =
            order(&format!("convert --from json --out-encoding {encoding}"), lines).text();
        assert_eq!(written, expected);
        let line = format!("convert --in-encoding {encoding} --in-framing lines --to json");
        assert_eq!(order(&line, written).text(), lines);
    }
}

#[test]
fn json_says_itself_how_many_messages_it_has() {
    for json in ["{\n\"id\": 1\n}\n{\"id\": 2}", "\u{feff} [{\"id\": 1},\r\n{\"id\": 2}]\r\n"] {
        assert_eq!(order("get id --from json", json).text(), "1\n2\n");
    }
    assert_eq!(order("convert --from json --count", "[]").text(), "0\n");
    order("convert --from json --count", "[{}, {}").refused(1, "standard input");
    let list = Folder::new().run("convert -t ListValue --from json --count", "[1, 2]");
    assert_eq!(list.text(), "1\n");
}

#[test]
fn an_error_names_the_flags_that_fit_and_never_uses_them() {
    for (input, flags) in [
        (unhex("00 00000003 3a0161"), "--in-framing grpc"),
        (unhex("03 3a0161 02 0801"), "--in-framing delimited"),
        (unhex("00 00000007 02 02 3a0161"), "--in-framing confluent"),
        (b"OgFh\n".to_vec(), "--in-encoding base64"),
        (b"3a0161\n".to_vec(), "--in-encoding hex"),
        (b"CAE=\nCAI=\n".to_vec(), "--in-encoding base64 --in-framing lines"),
    ] {
        order("convert --to json", input).refused(1, &format!("read with {flags}."));
    }
}

#[test]
fn bad_records_are_set_aside_unchanged() {
    let folder = Folder::new().with("in.jsonl", "{\"id\":1}\n{ \"id\": x }\r\n{\"id\":3}\n{");
    let ended = folder.order("get id in.jsonl --rejects bad.jsonl", "");
    assert_eq!(ended.ended(0, "2 records rejected"), "1\n3\n");
    assert_eq!(folder.read("bad.jsonl"), b"{ \"id\": x }\r\n{\n");
    let line = "get id --in-framing delimited --rejects bad.bin";
    assert_eq!(folder.order(line, unhex("0108 020802")).ended(0, "1 record rejected"), "2\n");
    assert_eq!(folder.read("bad.bin"), unhex("0108"));
    // After a fault in the framing there is no next record to go on with.
    assert_eq!(folder.order(line, unhex("020802 0908")).ended(1, "record 2"), "2\n");
    folder.order("get id in.jsonl --rejects in.jsonl", "").refused(2, "a file of its own");
}

#[test]
fn a_long_stream_keeps_its_order() {
    let lines: String = (0..30_000).map(|id| format!("{{\"id\":\"{id}\"}}\n")).collect();
    assert!(order("convert --from json --in-framing lines --to json", &lines).text() == lines);
}

#[test]
fn yaml_is_replaced_only_if_nothing_is_lost() {
    let commented = "id: 1  # the first\n";
    let folder = Folder::new().with("a.yaml", commented).with("b.yml", "id: 1\n---\nid: 2\n");
    folder.order("edit --proto-names --set id=2 a.yaml -o a.yaml", "").refused(1, "comments");
    assert_eq!(folder.read("a.yaml"), commented.as_bytes());
    folder.order("edit --set status=PAID b.yml -o b.yml", "").bytes();
    let edited = folder.order("get id,status b.yml", "").text();
    assert_eq!(edited, "id,status\n1,PAID\n2,PAID\n");
    order("convert --from yaml", "id: 1\n---\nid: 2\nstauts: 1\n").ended(1, "4:1: ");
}
