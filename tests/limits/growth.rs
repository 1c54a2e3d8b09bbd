//! Costs grow with the size of the job, and no faster.

use protomirror::compile::Compiler;
use protomirror::descriptor::Descriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::wire::CodedOutputStream;
use protomirror_protos::example::Features;
use protomirror_protos::s2::N;

use crate::memory::allocated_by;

/// Ten times the size may cost twice that again, where a vector has just doubled. A quadratic cost
/// would be a hundredfold.
#[track_caller]
fn assert_linear(cost: impl Fn(usize) -> usize) {
    cost(10);
    let (small, large) = (cost(1000), cost(10_000));
    assert!(large <= 20 * small + 4096, "{small} bytes grew to {large}");
}

#[track_caller]
fn assert_parses_in_linear_memory(input: impl Fn(usize) -> Vec<u8>) {
    assert_linear(|size| {
        let input = input(size);
        allocated_by(|| N::parse_from(&input).unwrap())
    });
    assert_linear(|size| {
        let input = input(size);
        allocated_by(|| DynamicMessage::parse_from(N::get_descriptor(), input).unwrap())
    });
}

fn field(number: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    CodedOutputStream::new(&mut bytes).write_bytes(number, body).unwrap().flush().unwrap();
    bytes
}

#[test]
fn many_tiny_sub_messages() {
    assert_parses_in_linear_memory(|size| field(12, b"").repeat(size));
}

#[test]
fn many_unknown_fields() {
    assert_parses_in_linear_memory(|size| {
        (0..size as u32).flat_map(|at| field(300 + at, b"x")).collect()
    });
}

#[test]
fn many_map_entries_whether_or_not_their_keys_repeat() {
    let entry = |key: usize| field(8, &field(1, key.to_string().as_bytes()));
    assert_parses_in_linear_memory(|size| (0..size).flat_map(entry).collect());
    assert_parses_in_linear_memory(|size| (0..size).flat_map(|at| entry(at % 3)).collect());
}

#[test]
fn many_merges_into_one_field() {
    let part = field(1, &[field(12, b""), field(4, &[1; 70]), field(300, b"x")].concat());
    assert_parses_in_linear_memory(|size| part.repeat(size));
}

fn wide_type(fields: usize) -> Descriptor {
    let fields: String = (2..fields + 2).map(|at| format!("int32 f{at} = {at};")).collect();
    let source = format!("syntax = \"proto3\"; message W {{ repeated W w = 1; {fields} }}");
    let pool = Compiler::new().source("w.proto", source).compile(["w.proto"]).unwrap().to_pool();
    pool.unwrap().find_message_type_by_name("W").unwrap().clone()
}

#[test]
fn a_message_costs_what_it_holds_however_many_fields_its_type_has() {
    assert_linear(|size| {
        let message_type = wide_type(size);
        // The second kind of child repeats a field, and so becomes a builder's node.
        let input = [field(1, b"\x10\x01"), field(1, b"\x10\x01\x10\x02")].concat().repeat(size);
        allocated_by(|| DynamicMessage::parse_from(&message_type, input).unwrap())
    });
}

#[test]
fn editing_one_field_of_a_dynamic_message_costs_only_its_path() {
    let named = |name| N::get_descriptor().find_field_by_name(name).unwrap();
    let cost = |size: usize| {
        let input = [
            field(3, &vec![b'a'; size]),
            field(4, &vec![1; size]),
            field(12, b"\x10\x01").repeat(size),
        ];
        let message = DynamicMessage::parse_from(N::get_descriptor(), input.concat()).unwrap();
        allocated_by(|| {
            let mut builder = message.to_builder();
            builder
                .get_repeated_field_builder(named("rn"), 5)
                .unwrap()
                .set_field(named("i"), 2)
                .unwrap();
            builder.build_partial()
        })
    };
    assert_eq!(cost(10), cost(100_000));
}

#[test]
fn editing_one_entry_of_a_parsed_map_costs_only_its_path() {
    let features = Features::get_descriptor();
    let cost = |entries: usize| {
        let entry = |key: usize| field(1, &field(1, key.to_string().as_bytes()));
        let input: Vec<u8> = (0..entries).flat_map(entry).collect();
        let message = DynamicMessage::parse_from(features, input).unwrap();
        let map = &features.get_fields()[0];
        allocated_by(|| {
            let mut builder = message.to_builder();
            for key in ["5", "new"] {
                let value = builder.get_mutable_map(map).unwrap().into_value_builder(key).unwrap();
                value.merge_from_bytes(field(1, b"")).unwrap();
            }
            assert_eq!(builder.get_repeated_field_count(map).unwrap(), entries + 1);
            builder.build_partial()
        })
    };
    assert_eq!(cost(10), cost(100_000));
}

#[test]
fn reading_by_descriptor_allocates_nothing() {
    let input =
        [field(3, b"text"), field(4, &[1, 2]), field(8, &field(1, b"key")), field(12, b"\x10\x01")]
            .concat();
    let dynamic = DynamicMessage::parse_from_slice(N::get_descriptor(), &input).unwrap();
    let generated = N::parse_from(&input).unwrap();
    for message in [dynamic.as_message_ref(), generated.as_message_ref()] {
        let read = || {
            let lists = message.get_all_fields().filter_map(|(_, value)| value.as_list());
            assert_eq!(lists.flatten().count(), 4);
            N::get_descriptor()
                .get_fields()
                .iter()
                .for_each(|field| _ = message.get_field(field).unwrap());
        };
        assert_eq!(allocated_by(read), 0);
    }
}

#[test]
fn a_declared_length_of_two_gigabytes_allocates_next_to_nothing() {
    let length = b"\xff\xff\xff\xff\x07";
    N::get_descriptor();
    for tag in [0x0a, 0x1a, 0x22, 0x42, 0x6a, 0x7a] {
        let input = [&[tag], &length[..], b"abc"].concat();
        let refuse = || {
            N::parse_from(&input).unwrap_err();
            DynamicMessage::parse_from_slice(N::get_descriptor(), &input).unwrap_err();
            N::parse_delimited_from(&input[1..]).unwrap_err();
            protomirror::wire::CodedInputStream::from_reader(&input[1..]).read_bytes().unwrap_err();
            <N as protomirror::protobuf::Message>::parse_from_reader(&mut &input[..]).unwrap_err();
        };
        assert!(allocated_by(refuse) < 64 * 1024);
    }
}
