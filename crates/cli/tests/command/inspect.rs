use crate::run::{Folder, order, unhex};

const ORDER: &str = "0807 12030a0161 4a020102 530a0178 54 7d0000803f";

#[test]
fn guesses_without_a_schema() {
    assert_eq!(
        Folder::new().run("inspect", unhex(ORDER)).text().lines().collect::<Vec<_>>(),
        [
            " 0  1: 7",
            " 2  2 { 3 bytes",
            " 4    1: \"a\"",
            "    }",
            " 7  9: \"\\001\\002\"",
            "11  10 { group",
            "12    1: \"x\"",
            "    }",
            "16  15: 0x3f800000 (float 1.0)",
        ]
    );
}

#[test]
fn with_a_schema_it_names_fields_and_adds_up_their_sizes() {
    let tree = order("inspect --depth 1", unhex(ORDER)).text();
    for line in
        [" 2  2 items { 3 bytes", " 7  9 codes: [-1, 1]", "16  15 ?: 0x3f800000 (float 1.0)"]
    {
        assert!(tree.lines().any(|found| found == line), "{line:?} is not in:\n{tree}");
    }
    let sizes = order("inspect --depth 0", unhex("12030a0161 12030a0162")).text();
    assert_eq!(
        sizes.lines().map(|line| line.split_whitespace().collect()).collect::<Vec<Vec<_>>>(),
        [
            ["bytes", "share", "count", "field"],
            ["10", "100.0%", "1", "(all)"],
            ["10", "100.0%", "2", "items"],
            ["6", "60.0%", "2", "items.sku"],
        ]
    );
}

#[test]
fn shows_what_is_left_of_a_message_that_was_cut() {
    let ended = Folder::new().run("inspect", unhex("0807 2a09 0801 3a05 6162"));
    assert_eq!(
        ended.ended(1, "(at offset 6, in 5.7)").lines().collect::<Vec<_>>(),
        [
            " 0  1: 7",
            " 2  5 { 9 bytes",
            " 4    1: 1",
            " 6    7: \"ab\"",
            " 6    damage: field 7 declares 5 bytes, but 2 remain",
            "    }",
            " 2  damage: field 5 declares 9 bytes, but 6 remain",
        ]
    );
}

#[test]
fn goes_on_after_damage_inside_a_known_message() {
    let tree = order("inspect", unhex("2a02 0f00 2001")).ended(1, "(at offset 2, in parent)");
    assert!(tree.contains("invalid wire type 7") && tree.contains("4  4 status: PAID"), "{tree}");
}

#[test]
fn shows_each_record_of_a_stream() {
    let ended = Folder::new().run("inspect --in-framing delimited", unhex("020801 0508"));
    assert_eq!(ended.ended(1, "record 2: "), "record 1: 2 bytes\n0  1: 1\n");
}

/// A Node called "n1" in Kubernetes' envelope.
const ENVELOPE: &str = "6b387300 0a0a 0a027631 12044e6f6465 1206 0a04 0a026e31 1a00 2200";

#[test]
fn opens_kubernetes_envelope() {
    let tree = Folder::new().run("inspect", unhex(ENVELOPE)).text();
    for line in ["Kubernetes' envelope", "10    2 kind: \"Node\"", "20      1: \"n1\""] {
        assert!(tree.contains(line), "{line:?} is not in:\n{tree}");
    }
    let schema =
        "syntax = 'proto3'; message Node { Meta metadata = 1; } message Meta { string name = 1; }";
    let folder = Folder::new().with("node.proto", schema);
    let tree = folder.run("inspect --proto node.proto -t Node", unhex(ENVELOPE)).text();
    assert!(tree.contains("20      1 name: \"n1\""), "{tree}");
    let in_etcd = folder.run("inspect", unhex(&format!("2a1c {ENVELOPE}"))).text();
    assert!(in_etcd.contains("2 kind: \"Node\""), "{in_etcd}");
    folder.run("inspect", &unhex(ENVELOPE)[..22]).ended(1, "remain");
}

#[test]
fn names_other_formats_and_framings() {
    let inputs: [(&[u8], &str); 9] = [
        (b"PAR1\x15\x04", "Parquet"),
        (b"ARROW1\0\0\xff\xff", "Arrow file"),
        (b"\xff\xff\xff\xff\x78\0\0\0", "Arrow stream"),
        (b"k8s:enc:aescbc:v1:key1:", "encrypted"),
        (b"{\"id\": 1}\n", "JSON"),
        (b"CAcSAwoBYQ==\n", "--in-encoding base64"),
        (b"\x02\x08\x01\x02\x08\x02", "--in-framing delimited"),
        (b"\0\0\0\0\x02\x08\x01", "--in-framing grpc"),
        (b"\0\0\0\0\x07\0\x08\x01", "--in-framing confluent"),
    ];
    for (input, name) in inputs {
        Folder::new().run("inspect", input).refused(2, name);
    }
}
