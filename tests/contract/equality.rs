//! Equality and hashing, within a storage and across storages.

use protomirror::prelude::*;

use crate::by_name::*;
use crate::storage::Storage;

on_storages!(
    nans_are_equal_whatever_their_payloads,
    the_order_of_a_map_does_not_count,
    the_order_of_a_list_counts,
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
