use crate::run::{Folder, order, unhex};

#[test]
fn names_the_place_and_says_what_to_try() {
    order("convert --from txtpb", "id: 1\nparent { di: 2 }").refused(1, "2:10: ");
    order("convert --from json", "{\"stauts\": 1}").refused(1, r#"did you mean "status"?"#);
    order("convert", "{\"id\": 1}").refused(1, "can be read with --from json.");
    order("convert", "{\"di\": 1}").refused(1, "give --from txtpb or --from json");
    order("convert --from json", unhex("0801")).refused(1, "can be read with --from binpb.");
    order("convert missing.binpb", "").refused(1, "missing.binpb: ");
    order("convert --to xml", "").refused(2, "binpb");
}

#[test]
fn gzip_that_is_cut_short_is_refused() {
    let folder = Folder::new();
    folder.order("convert -o whole.binpb.gz", unhex("0801")).bytes();
    let whole = folder.read("whole.binpb.gz");
    folder.order("convert", &whole[..whole.len() - 4]).refused(1, "standard input: ");
}

#[test]
fn an_error_never_holds_a_control_character() {
    let ended = order("convert \x1b[2J.json", "");
    ended.refused(1, "\\u001b[2J.json");
}

#[cfg(target_os = "linux")]
mod with_little_memory {
    use crate::run::{BINARY, Ended, Folder, feed, unhex, words};

    const DEPTH: usize = 20_000;

    /// Runs with 192 MiB of address space besides the program itself.
    fn capped(line: &str, input: &[u8]) -> Ended {
        let folder = Folder::new();
        let mut command = folder.command("sh");
        let kib = std::fs::metadata(BINARY).unwrap().len() / 1024 + (192 << 10);
        command
            .args(["-c", &format!("ulimit -v {kib} && exec \"$@\""), "sh", BINARY])
            .args(words(line));
        feed(command.args(["--proto", "shop.proto", "--type", "Order"]), input)
    }

    /// `parent` inside `parent`. Padded lengths keep each level at four bytes.
    fn deep_binary() -> Vec<u8> {
        let level =
            |len: usize| [0x2a, len as u8 | 0x80, (len >> 7) as u8 | 0x80, (len >> 14) as u8];
        (0..DEPTH).rev().flat_map(|below| level(4 * below)).collect()
    }

    #[test]
    fn deep_input_is_refused() {
        let nested = |open: &str, close: &str| open.repeat(DEPTH) + &close.repeat(DEPTH);
        let json = format!("{}{{}}{}", "{\"parent\":".repeat(DEPTH), "}".repeat(DEPTH));
        for (flags, input) in [
            ("", deep_binary()),
            ("", nested("\x7b", "\x7c").into()),
            ("--from txtpb", nested("parent {", "}").into()),
            ("--from txtpb --ignore-unknown", nested("other {", "}").into()),
            ("--from json", json.into()),
            ("--from json --ignore-unknown", format!("{{\"other\":{}}}", nested("[", "]")).into()),
        ] {
            capped(&format!("convert {flags}"), &input).refused(1, "recursion limit");
        }
        for input in [deep_binary(), nested("\x7b", "\x7c").into()] {
            capped("inspect", &input).ended(1, "nested more than 100 deep");
        }
    }

    #[test]
    fn the_recursion_limit_can_be_raised() {
        let line = format!("convert --to binpb --recursion-limit {DEPTH}");
        let once = capped(&line, &deep_binary()).bytes();
        assert!(once.len() > 2 * DEPTH && once.ends_with(b"\x2a\x02\x2a\0"));
    }

    #[test]
    fn a_false_length_of_two_gigabytes_is_refused() {
        for (line, input) in [
            ("convert", "42 f0ffffff07 00"),
            ("convert", "4a f0ffffff07 00"),
            ("convert --in-framing delimited", "f0ffffff07 00"),
            ("convert --in-framing tfrecord", "f0ffff7f00000000 563d7df9 00"),
            ("inspect", "42 f0ffffff07 00"),
        ] {
            capped(line, &unhex(input)).ended(1, "2147483632");
        }
    }

    #[test]
    fn a_large_message_that_is_cut_short_gets_its_error() {
        let whole = unhex("1203 0a0161").repeat(800_000);
        capped("convert --count", &whole[..whole.len() - 1]).refused(1, "in items[799999]");
    }

    #[test]
    fn frames_are_not_all_expanded_at_once() {
        let message = [unhex("42 80808002"), vec![0; 4 << 20]].concat();
        let frame = zstd::encode_all(&message[..], 1).unwrap();
        let frame = [&[1][..], &(frame.len() as u32).to_be_bytes(), &frame].concat();
        capped("convert --in-framing grpc --to binpb -o /dev/null", &frame.repeat(100)).bytes();
    }
}
