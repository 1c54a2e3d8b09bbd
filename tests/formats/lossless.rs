//! Binary to text to binary.

use protomirror::prelude::*;

use crate::support::{SCHEMAS, data, to_hex};

fn round_trip(name: &str, hex: &str) -> String {
    let text =
        SCHEMAS.text_printer().lossless(true).print_to_string(SCHEMAS.decode(name, hex)).unwrap();
    let parsed =
        SCHEMAS.text_parser().allow_field_numbers(true).parse_dynamic(SCHEMAS.find(name), &text);
    to_hex(parsed.expect(&text).to_byte_array())
}

#[test]
fn what_javas_text_loses_comes_back() {
    for (name, hex, what) in [
        ("shapes3.Leaf", "28011801250100000020021b0801080b1c", "unknown fields out of order"),
        ("shapes3.Leaf", "1a0410010801", "a message in bytes, out of order"),
        ("shapes3.Leaf", "1a03088100", "a padded varint in bytes"),
        ("shapes3.Leaf", "1a0b08ffffffffffffffffff7f", "a varint in bytes with bits to spare"),
        ("shapes3.Leaf", "1a0688808080700a", "a tag in bytes with bits to spare"),
        ("shapes3.Leaf", "0d01000000", "a known number of the wrong wire type"),
        ("s2.N", "1a0361ff62", "a string that is not UTF-8"),
        ("shapes2.Repeated", "720161720180", "one in a list"),
        ("s2.N", "28012863", "an unknown value of a closed enum"),
        ("s2.N", "8d010100c0ff", "a NaN with a payload"),
        ("shapes3.Repeated", "5a0c0000803f0100c07f0000c07f", "one in a packed list"),
        ("shapes3.Maps", "0a04080210000a0408011000", "a map out of order"),
        ("s3.N", "5a0f0a062f73332e4e2e12051a01611001", "an Any of an unknown type"),
        ("s3.N", "5a0e0a052f73332e4e12051a01611001", "an Any out of order"),
        ("s3.N", "5a0b0a052f73322e5212020801", "an Any that lacks a required field"),
        ("s3.N", "5a0d0a075d202f73332e4e12021001", "an Any whose URL cannot stand in brackets"),
        ("shapes2.MessageSet", "0b10051a0208010c", "an unknown item of a MessageSet"),
    ] {
        assert_eq!(round_trip(name, hex), hex, "{what}");
    }
}

#[test]
fn javas_random_messages_come_back() {
    for case in std::fs::read_to_string(data().join("java.tsv")).unwrap().lines() {
        let columns: Vec<_> = case.split('\t').collect();
        assert_eq!(round_trip(columns[0], columns[3]), columns[3]);
    }
}

#[test]
fn numbered_fields_are_refused_when_malformed_or_not_allowed() {
    let (message_type, parser) = (SCHEMAS.find("s3.N"), SCHEMAS.text_parser());
    assert!(
        parser
            .parse_dynamic(message_type, "77: 1")
            .unwrap_err()
            .message()
            .contains("field numbers")
    );
    for input in ["0: 1", "536870912: 1", "77: 1.5", "77: x", "77 { i: 1 }", "77 1", "1: '\\001'"] {
        let result = parser.allow_field_numbers(true).parse_dynamic(message_type, input);
        assert_eq!(result.unwrap_err().kind(), protomirror::ErrorKind::Parse, "{input}");
    }
}
