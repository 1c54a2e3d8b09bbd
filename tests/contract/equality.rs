//! Equality and hashing, within a storage and across storages.

use std::hash::{BuildHasher, Hash, RandomState};

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;

use crate::by_name::*;
use crate::properties::samples;
use crate::storage::Storage;
use crate::traces::trace;

on_storages!(
    nans_are_equal_whatever_their_payloads,
    the_order_of_a_map_does_not_count,
    the_order_of_a_list_counts,
    only_values_count_and_not_their_place_in_the_input,
    unknown_fields_count,
    unknown_fields_keep_their_order_only_within_a_number_and_kind,
    a_default_that_is_set_differs_from_one_that_is_not,
    messages_of_different_types_differ,
);
on_storages!(not stock: negative_zero_is_not_zero, invalid_strings_compare_by_the_text_that_they_show);

/// Compares two encodings as `storage` holds them, and each with the other's dynamic twin.
#[track_caller]
fn are_equal(storage: &Storage, message_type: &str, left: &str, right: &str) -> bool {
    let (left, right) = (storage.message(message_type, left), storage.message(message_type, right));
    let twin = storage.dynamic_twin(&*right);
    let equal = *left == *right;
    assert_eq!(left.as_message_ref() == twin.as_message_ref(), equal);
    assert_eq!(twin.as_message_ref() == left.as_message_ref(), equal);
    assert_eq!(right.hash_code(), twin.hash_code());
    assert!(!equal || left.hash_code() == right.hash_code());
    equal
}

fn nans_are_equal_whatever_their_payloads(storage: &Storage) {
    assert!(are_equal(storage, "shapes3.Implicit", "5d0000c07f", "5d2301c0ff"));
    assert!(are_equal(storage, "shapes3.Repeated", "6208000000000000f87f", "6208010000000000f87f"));
}

fn negative_zero_is_not_zero(storage: &Storage) {
    assert!(!are_equal(storage, "shapes3.Implicit", "5d00000080", ""));
    assert!(!are_equal(storage, "shapes3.Explicit", "5d00000080", "5d00000000"));
}

fn the_order_of_a_map_does_not_count(storage: &Storage) {
    let entries = "0a0408011002 0a0408031004";
    assert!(are_equal(storage, "shapes3.Maps", entries, "0a0408031004 0a0408011002"));
    assert!(!are_equal(storage, "shapes3.Maps", entries, "0a0408031002 0a0408011004"));
}

fn the_order_of_a_list_counts(storage: &Storage) {
    assert!(are_equal(storage, "shapes3.Repeated", "0a020102", "0801 0802"));
    assert!(!are_equal(storage, "shapes3.Repeated", "0a020102", "0a020201"));
}

/// The first tag on the right has a spare byte, which moves all that follows.
fn only_values_count_and_not_their_place_in_the_input(storage: &Storage) {
    let left = "0a020102 12020304 720161 7a0162 8a0105 0807 120163";
    let right = "8a00020102 12020304 720161 7a0162 8a0105 0807 120163";
    assert!(are_equal(storage, "shapes3.Repeated", left, right));
    let changes = [
        ("0102", "0109"),
        ("0304", "0309"),
        ("61", "7a"),
        ("62", "7a"),
        ("07", "09"),
        ("63", "7a"),
    ];
    for (old, new) in changes {
        assert!(!are_equal(storage, "shapes3.Repeated", left, &right.replace(old, new)), "{old}");
    }
    assert!(!are_equal(storage, "shapes3.Repeated", "720161", "7a0161"));
}

fn unknown_fields_count(storage: &Storage) {
    assert!(!are_equal(storage, "shapes3.Leaf", "0801", "0801 2801"));
}

fn unknown_fields_keep_their_order_only_within_a_number_and_kind(storage: &Storage) {
    assert!(are_equal(storage, "shapes3.Leaf", "2801 3001", "3001 2801"));
    assert!(are_equal(storage, "shapes3.Leaf", "2801 2a00", "2a00 2801"));
    assert!(!are_equal(storage, "shapes3.Leaf", "2801 2802", "2802 2801"));
}

fn a_default_that_is_set_differs_from_one_that_is_not(storage: &Storage) {
    assert!(!are_equal(storage, "shapes3.Explicit", "0800", ""));
    assert!(!are_equal(storage, "shapes3.Implicit", "8a0100", ""));
    assert!(are_equal(storage, "shapes3.Implicit", "0800", ""));
}

fn messages_of_different_types_differ(storage: &Storage) {
    let (leaf, other) =
        (storage.message("shapes3.Leaf", "0801"), storage.message("shapes2.Leaf", "0801"));
    assert_eq!(leaf.hex(), other.hex());
    assert!(*leaf != *other);
}

fn invalid_strings_compare_by_the_text_that_they_show(storage: &Storage) {
    assert!(are_equal(storage, "shapes2.Leaf", "1201ff", "1201fe"));
}

/// Holds the typed code of `M`, and the code for parsed messages, to the general code. Java's traces
/// judge that, and it is what compares a generated message with a dynamic one.
fn check_fast_paths<M: GeneratedMessage + Hash>(samples: &[Vec<u8>], merge: fn(&M, &M) -> M) {
    let state = RandomState::new();
    let parse = |bytes: &[u8]| {
        let options = protomirror::reflect::ParseOptions::new().allow_partial(true);
        let dynamic = DynamicMessage::parse_from_with(M::get_descriptor(), bytes.to_vec(), options);
        (M::parse_partial_from(bytes).unwrap(), dynamic.unwrap())
    };
    assert!(!samples.is_empty());
    let samples = &samples[..samples.len().min(12)];
    for (one, other) in samples.iter().flat_map(|one| samples.iter().map(move |it| (one, it))) {
        // Each order of the two gives maps and unknown fields another order.
        let [joined, swapped] =
            [[one, other], [other, one]].map(|it| it.map(Vec::as_slice).concat());
        let [one, other, joined, swapped] = [one, other, &joined, &swapped].map(|it| parse(it));
        let twice = parse(&[swapped.0.to_byte_array(), joined.0.to_byte_array()].concat());
        for (left, right) in [(&one, &other), (&joined, &swapped), (&joined, &twice)] {
            let are_equal = left.0.as_message_ref() == right.1.as_message_ref();
            assert_eq!((left.0 == right.0, left.1 == right.1), (are_equal, are_equal));
            assert_eq!(state.hash_one(&left.0) == state.hash_one(&right.1), are_equal);
        }
        assert_eq!(merge(&one.0, &other.0).to_byte_array(), joined.0.to_byte_array());
        let mut dynamic = one.1.to_builder();
        assert_eq!(
            dynamic.merge_from(&other.1).unwrap().build_partial().to_byte_array(),
            joined.1.to_byte_array()
        );
    }
}

#[test]
fn the_fast_paths_compare_hash_and_merge_as_the_general_code_does() {
    let all = samples(&trace("protos"));
    macro_rules! check {
        ($($package:ident::$name:ident),*) => {$(
            let name = concat!(stringify!($package), ".", stringify!($name));
            let samples = all.get(name).expect(name);
            check_fast_paths::<protomirror_protos::$package::$name>(samples, |one, other| {
                one.to_builder().merge_from(other).unwrap().build_partial()
            });
            check_fast_paths::<shared_protos::$package::$name>(samples, |one, other| {
                one.to_builder().merge_from(other).unwrap().build_partial()
            });
        )*};
    }
    check!(
        shapes2::Singular,
        shapes2::Repeated,
        shapes2::Extendable,
        shapes2::Oneofs,
        shapes2::Leaf
    );
    check!(shapes3::Implicit, shapes3::Repeated, shapes3::Maps, shapes3::Oneofs, shapes3::Explicit);
}

#[test]
fn one_input_gives_unequal_messages_if_only_one_parse_keeps_its_unknown_fields() {
    let of = protomirror_protos::shapes2::Leaf::get_descriptor();
    let parse = |discards| {
        let options = protomirror::reflect::ParseOptions::new().discard_unknown_fields(discards);
        DynamicMessage::parse_from_with(of, vec![0xf8, 0x07, 1], options).unwrap()
    };
    assert_eq!(parse(false), parse(false));
    assert_eq!(parse(true), parse(true));
    assert_ne!(parse(true), parse(false));
    assert_ne!(parse(false), parse(true));
}

#[test]
fn a_generated_nan_equals_and_hashes_as_any_other() {
    use protomirror_protos::shapes3::{Implicit, Repeated};

    fn check<M: GeneratedMessage + Hash>(encodings: [&[u8]; 2]) {
        let ([one, other], state) =
            (encodings.map(|it| M::parse_from(it).unwrap()), RandomState::new());
        assert!(one == other && state.hash_one(&one) == state.hash_one(other.as_message_ref()));
    }
    check::<Implicit>([b"\x5d\0\0\xc0\x7f", b"\x5d\x23\x01\xc0\xff"]);
    check::<Repeated>([b"\x62\x08\0\0\0\0\0\0\xf8\x7f", b"\x62\x08\x01\0\0\0\0\0\xf8\x7f"]);
}
