//! Messages nested far deeper than any stack.

use std::hash::{BuildHasher, RandomState};
use std::mem::ManuallyDrop;

use protomirror::dynamic::{DynamicBuilder, DynamicMessage};
use protomirror::prelude::*;
use protomirror::reflect::ParseOptions;
use protomirror::{json, text};
use protomirror_protos::s2::N;

const DEPTH: usize = 100_000;

/// Nests through a singular field, a list and a map in turn.
fn nest(mut builder: &mut dyn Builder) {
    let named = |name| N::get_descriptor().find_field_by_name(name).unwrap();
    for level in 0..DEPTH {
        builder = match level % 3 {
            0 => builder.get_field_builder(named("n")),
            1 => builder.add_repeated_field_builder(named("rn")),
            _ => builder.get_mutable_map(named("m")).unwrap().into_value_builder("key"),
        }
        .unwrap();
    }
}

fn assert_usable(message: &impl Message) {
    let bytes = message.to_byte_array();
    assert_eq!(message.get_serialized_size(), bytes.len());
    assert!(message.to_deterministic_bytes() == bytes && message.is_initialized());
    assert!(DynamicMessage::parse_from_slice(N::get_descriptor(), &bytes).is_err());
    let unlimited = ParseOptions::new().recursion_limit(u32::MAX);
    let parse = || DynamicMessage::parse_from_with(N::get_descriptor(), bytes.clone(), unlimited);
    let parsed = parse().unwrap();
    assert!(parsed == parse().unwrap());
    assert!(parsed == *message && parsed.hash_code() == message.hash_code());
    let mut merged = DynamicBuilder::new(N::get_descriptor());
    assert!(merged.merge_from(message).unwrap().build().unwrap() == parsed);
    assert!(text::printer().print_to_string(message).is_err());
    assert!(json::printer().print(message).is_err());
}

#[test]
fn a_dynamic_message_is_written_compared_merged_and_dropped() {
    let mut builder = DynamicBuilder::new(N::get_descriptor());
    nest(&mut builder);
    assert_usable(&builder.build().unwrap());
}

#[test]
fn a_generated_message_is_written_compared_and_merged() {
    let mut builder = N::new_builder();
    nest(&mut builder);
    // Dropping it would recurse in code that the compiler writes, as the limits page says.
    let message: &N = Box::leak(Box::new(builder.into_partial_message()));
    assert_usable(message);
    assert!(Box::leak(Box::new(message.clone())) == message);
    let state = RandomState::new();
    assert_eq!(state.hash_one(message), state.hash_one(message.as_message_ref()));
    let merged = Box::leak(Box::new(N::new_builder()));
    assert!(merged.merge_from(message).unwrap().as_message_ref() == message.as_message_ref());
}

/// An optimised build counts these levels, and looks at the stack only at some.
#[test]
fn a_chain_of_children_or_of_lists_is_cloned() {
    let wraps: [fn(N) -> N; 2] =
        [|child| N { n: Some(child).into(), ..N::new() }, |it| N { rn: vec![it], ..N::new() }];
    for wrap in wraps {
        let message = ManuallyDrop::new((0..DEPTH).fold(N::new(), |child, _| wrap(child)));
        assert!(message.clone() == message);
    }
}

#[test]
fn unknown_groups_are_written_compared_cloned_and_dropped() {
    let bytes = [b"\xe3\x12".repeat(DEPTH), b"\xe4\x12".repeat(DEPTH)].concat();
    assert!(N::parse_from(&bytes).is_err());
    let message =
        N::parse_from_with(&bytes, ParseOptions::new().recursion_limit(u32::MAX)).unwrap();
    let set = message.get_unknown_fields();
    assert!(set.clone() == set && set.to_byte_array() == bytes);
}
