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
