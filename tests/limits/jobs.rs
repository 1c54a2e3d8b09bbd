//! Jobs that a careless runtime does in quadratic time or memory. The tests check their memory, and
//! `benches/growth.rs` measures their time.

use std::hint::black_box;

use protomirror::compile::Compiler;
use protomirror::descriptor::{Descriptor, DescriptorPool};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::wire::CodedOutputStream;
use protomirror::{json, text};
use protomirror_protos::s2::N;

/// Prepares a job of the given size.
pub type Job = fn(usize) -> Box<dyn Fn()>;

pub const JOBS: [(&str, Job); 15] = [
    ("tiny sub-messages", |size| through_every_format(field(12, b"").repeat(size))),
    ("sub-messages between other fields", |size| {
        through_every_format([field(12, b""), field(3, b"x"), field(4, &[1])].concat().repeat(size))
    }),
    ("unknown fields", |size| {
        through_every_format((0..size as u32).flat_map(|at| field(300 + at, b"x")).collect())
    }),
    ("map keys with a long prefix", |size| {
        through_every_format((0..size).flat_map(|at| entry(&format!("{at:064}"))).collect())
    }),
    ("map keys that repeat", |size| {
        through_every_format((0..size).flat_map(|at| entry(&(at % 3).to_string())).collect())
    }),
    ("merges into one field", |size| through_every_format(part().repeat(size))),
    ("merges of messages", merge_messages),
    ("a map, index by index", index_through_a_map),
    ("edits of a parsed map", edit_every_entry),
    ("a map emptied oldest first", |size| empty_a_map(size, |_| 0)),
    ("a map emptied from its middle", |size| empty_a_map(size, |len| len / 2)),
    ("a type with many fields", |size| compile(vec![wide_source(size)])),
    ("messages of such a type", messages_of_a_wide_type),
    ("a file with many imports", many_imports),
    ("a chain of imports", chain_of_imports),
];

pub fn field(number: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    CodedOutputStream::new(&mut bytes).write_bytes(number, body).unwrap().flush().unwrap();
    bytes
}

fn entry(key: &str) -> Vec<u8> {
    field(8, &field(1, key.as_bytes()))
}

fn part() -> Vec<u8> {
    field(1, &[field(12, b""), field(4, &[1; 70]), field(300, b"x")].concat())
}

fn both_kinds(input: &[u8]) -> [Box<dyn Message>; 2] {
    let dynamic = DynamicMessage::parse_from_slice(N::get_descriptor(), input).unwrap();
    [Box::new(N::parse_from(input).unwrap()), Box::new(dynamic)]
}

fn through_every_format(input: Vec<u8>) -> Box<dyn Fn()> {
    Box::new(move || {
        for message in both_kinds(&input) {
            black_box(message.to_byte_array());
            let printer = text::printer().printing_unknown_fields(false);
            let (text, json) = (printer.print_to_string(&message), json::printer().print(&message));
            text::merge(text.unwrap(), &mut *message.new_builder_for_type()).unwrap();
            json::parser().merge(json.unwrap(), &mut *message.new_builder_for_type()).unwrap();
        }
    })
}

fn merge_messages(size: usize) -> Box<dyn Fn()> {
    let parts = both_kinds(&part());
    Box::new(move || {
        for part in &parts {
            let mut builder = part.new_builder_for_type();
            (0..size).try_for_each(|_| builder.merge_from(part).map(drop)).unwrap();
        }
    })
}

fn maps(size: usize) -> [Box<dyn Message>; 2] {
    both_kinds(&(0..size).flat_map(|at| entry(&at.to_string())).collect::<Vec<_>>())
}

fn index_through_a_map(size: usize) -> Box<dyn Fn()> {
    let (messages, map) = (maps(size), N::get_descriptor().find_field_by_number(8).unwrap());
    Box::new(move || {
        for message in &messages {
            (0..size).for_each(|at| _ = black_box(message.get_repeated_field(map, at).unwrap()));
        }
    })
}

fn edit_every_entry(size: usize) -> Box<dyn Fn()> {
    let (messages, map) = (maps(size), N::get_descriptor().find_field_by_number(8).unwrap());
    let value = map.get_map_value_field().unwrap().get_default_value();
    Box::new(move || {
        for mut builder in messages.iter().map(|message| message.to_builder()) {
            let mut entries = builder.get_mutable_map(map).unwrap();
            (0..size).try_for_each(|at| entries.put(at.to_string(), value).map(drop)).unwrap();
        }
    })
}

/// Removes the entry at the index that `next` gives for the map's length, until none is left.
fn empty_a_map(size: usize, next: fn(usize) -> usize) -> Box<dyn Fn()> {
    let (messages, map) = (maps(size), N::get_descriptor().find_field_by_number(8).unwrap());
    Box::new(move || {
        for mut builder in messages.iter().map(|message| message.to_builder()) {
            (1..=size)
                .rev()
                .for_each(|len| _ = builder.remove_repeated_field(map, next(len)).unwrap());
        }
    })
}

/// Compiles the last of the files, each of which is named after its index.
fn pool_of(sources: &[String]) -> DescriptorPool {
    let mut compiler = Compiler::new();
    for (at, source) in sources.iter().enumerate() {
        compiler.source(format!("{at}.proto"), format!("syntax = 'proto3'; {source}"));
    }
    let last = format!("{}.proto", sources.len() - 1);
    compiler.include_imports(true).compile([last]).unwrap().to_pool().unwrap()
}

fn compile(sources: Vec<String>) -> Box<dyn Fn()> {
    Box::new(move || drop(pool_of(&sources)))
}

fn wide_source(size: usize) -> String {
    let fields: String = (20_000..20_000 + size).map(|at| format!("int32 f{at} = {at};")).collect();
    format!("message W {{ repeated W w = 1; int32 first = 2; {fields} }}")
}

fn messages_of_a_wide_type(size: usize) -> Box<dyn Fn()> {
    let wide: Descriptor =
        pool_of(&[wide_source(size)]).find_message_type_by_name("W").unwrap().clone();
    // The second kind of child repeats a field, and so becomes a builder's node.
    let input = [field(1, b"\x10\x01"), field(1, b"\x10\x01\x10\x02")].concat().repeat(size);
    Box::new(move || {
        let message = DynamicMessage::parse_from_slice(&wide, &input).unwrap();
        black_box(message.to_byte_array());
        json::parser().parse_dynamic(&wide, json::printer().print(&message).unwrap()).unwrap();
    })
}

fn many_imports(size: usize) -> Box<dyn Fn()> {
    let uses = (0..size).map(|at| format!("import '{at}.proto'; message U{at} {{ M{at} m = 1; }}"));
    compile((0..size).map(|at| format!("message M{at} {{}}")).chain([uses.collect()]).collect())
}

fn chain_of_imports(size: usize) -> Box<dyn Fn()> {
    let link = |at: usize| format!("import '{at}.proto'; message M{} {{ M{at} m = 1; }}", at + 1);
    compile(["message M0 {}".to_owned()].into_iter().chain((0..size).map(link)).collect())
}
