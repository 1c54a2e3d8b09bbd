//! Where a parse error says that the fault is, and the limits that bound a parse.

use protomirror::ErrorKind::InvalidProtocolBuffer;
use protomirror::prelude::*;
use protomirror::reflect::ParseOptions;
use protomirror::wire::{CodedInputStream, CodedOutputStream};
use protomirror::{Error, Result};

use crate::by_name::*;
use crate::storage::Storage;

on_storages!(
    an_error_gives_the_path_to_the_fault,
    an_error_gives_an_offset_within_the_faulty_field,
    a_length_beyond_the_input_is_refused,
    a_hundred_levels_are_accepted_and_no_more,
    the_recursion_limit_is_adjustable,
    a_coded_stream_has_its_own_recursion_limit,
    the_size_limit_stops_an_endless_reader,
    unknown_fields_can_be_discarded_at_every_level,
);
on_storages!(not stock: unknown_groups_count_towards_the_recursion_limit);

/// The errors of parsing whole and of merging into a builder.
#[track_caller]
fn errors(storage: &Storage, message_type: &str, input: &str) -> [Error; 2] {
    [
        refused(storage.parse(message_type, &hex(input)), InvalidProtocolBuffer),
        refused(storage.builder(message_type).merge_from_bytes(hex(input)), InvalidProtocolBuffer),
    ]
}

fn an_error_gives_the_path_to_the_fault(storage: &Storage) {
    for (message_type, input, path) in [
        ("shapes3.Leaf", "1201ff", "label"),
        ("shapes3.Implicit", "920106 8a0103 1201ff", "child.implicit_message.label"),
        ("shapes3.Repeated", "8a0100 8a0102 0880", "repeated_message[1].id"),
    ] {
        for error in errors(storage, message_type, input) {
            assert_eq!(error.path().as_deref(), Some(path), "{error}");
            assert!(error.to_string().contains(path), "{error}");
        }
    }
}

fn an_error_gives_an_offset_within_the_faulty_field(storage: &Storage) {
    for (input, field) in [
        ("0801 1001 00 1801", 4..=5),
        ("0801 1001 0f 1801", 4..=5),
        ("0801 1001 7201ff 1801", 4..=7),
        ("0801 1001 920105 0801 7205 61 1801", 9..=12),
    ] {
        for error in errors(storage, "shapes3.Implicit", input) {
            assert!(field.contains(&error.offset().unwrap()), "{input}: {error}");
        }
    }
}

fn a_length_beyond_the_input_is_refused(storage: &Storage) {
    for tag in ["0a", "3a", "72", "8a01", "c23e"] {
        for length in ["05", "ffffffff07", "ffffffff0f", "ffffffffffffffffff01"] {
            let input = format!("{tag} {length} 08010801");
            errors(storage, "shapes3.Repeated", &input);
            let bytes = hex(&input);
            let mut stream = CodedInputStream::from_reader(&bytes[..]);
            let mut builder = storage.builder("shapes3.Repeated");
            refused(builder.merge_from_coded(&mut stream), InvalidProtocolBuffer);
        }
    }
}

/// A `shapes3.Shuffled` with so many more of them, each inside the one before.
fn nested(levels: usize) -> Vec<u8> {
    (0..levels).fold(Vec::new(), |inner, _| {
        let mut outer = Vec::new();
        CodedOutputStream::new(&mut outer).write_bytes(15, &inner).unwrap().flush().unwrap();
        outer
    })
}

fn parse_nested(storage: &Storage, levels: usize, options: ParseOptions<'_>) -> Result<()> {
    let bytes = nested(levels);
    let merged = storage.builder("shapes3.Shuffled").merge_from_bytes_with(&bytes, options).is_ok();
    let parsed = storage.parse_with("shapes3.Shuffled", &bytes, options);
    assert_eq!(merged, parsed.is_ok());
    parsed.map(|message| assert_eq!(message.to_byte_array(), bytes))
}

fn a_hundred_levels_are_accepted_and_no_more(storage: &Storage) {
    parse_nested(storage, 100, ParseOptions::new()).unwrap();
    refused(parse_nested(storage, 101, ParseOptions::new()), InvalidProtocolBuffer);
}

fn the_recursion_limit_is_adjustable(storage: &Storage) {
    for limit in [0, 3, 500] {
        let options = ParseOptions::new().recursion_limit(limit);
        parse_nested(storage, limit as usize, options).unwrap();
        refused(parse_nested(storage, limit as usize + 1, options), InvalidProtocolBuffer);
    }
}

fn a_coded_stream_has_its_own_recursion_limit(storage: &Storage) {
    let merge = |levels| {
        let bytes = nested(levels);
        let mut input = CodedInputStream::from_bytes(&bytes);
        input.set_recursion_limit(2);
        storage.builder("shapes3.Shuffled").merge_from_coded(&mut input).map(drop)
    };
    merge(2).unwrap();
    refused(merge(3), InvalidProtocolBuffer);
}

fn the_size_limit_stops_an_endless_reader(storage: &Storage) {
    let (endless, options) = (std::io::repeat(0x08), ParseOptions::new().size_limit(1000));
    let mut builder = storage.builder("shapes3.Leaf");
    refused(builder.merge_from_reader_with(endless, options), InvalidProtocolBuffer);
}

fn unknown_fields_can_be_discarded_at_every_level(storage: &Storage) {
    let (bytes, options) =
        (hex("7a04 0801 1001 1002"), ParseOptions::new().discard_unknown_fields(true));
    assert_eq!(storage.parse_with("shapes3.Shuffled", &bytes, options).unwrap().hex(), "7a020801");
    let mut builder = storage.builder("shapes3.Shuffled");
    assert_eq!(builder.merge_from_bytes_with(&bytes, options).unwrap().hex(), "7a020801");
}

fn unknown_groups_count_towards_the_recursion_limit(storage: &Storage) {
    let groups = |levels| "2b".repeat(levels) + &"2c".repeat(levels);
    assert_eq!(storage.message("shapes3.Leaf", &groups(100)).hex(), groups(100));
    errors(storage, "shapes3.Leaf", &groups(101));
    errors(storage, "shapes3.Leaf", &groups(100_000));
}
