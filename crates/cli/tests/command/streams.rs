use std::io::Read;
use std::process::Stdio;

use crate::run::{BINARY, Folder, order, unhex, words};

const DELIMITED: &str = "020801 00 020803";
const LINES: &str = "{\"id\":\"1\"}\n{}\n{\"id\":\"3\"}\n";

#[test]
fn a_stream_stays_one_through_every_framing() {
    let folder = Folder::new().with("a.jsonl", LINES);
    folder.order("convert a.jsonl -o b.tfrecord.gz", "").bytes();
    let text = folder.order("convert b.tfrecord.gz", "").text();
    assert_eq!(text, "id: 1\n# empty\nid: 3\n");
    let binary = order("convert --from txtpb --in-framing lines --to binpb", text).bytes();
    assert_eq!(binary, unhex(DELIMITED));
    assert_eq!(order("convert --in-framing delimited --to json", binary).text(), LINES);
}

#[test]
fn without_framing_text_is_printed_in_full() {
    let text = order("convert --in-framing delimited --out-framing none", unhex(DELIMITED)).text();
    assert_eq!(text, "# record 1\nid: 1\n# record 2\n# record 3\nid: 3\n");
}

#[test]
fn framings_that_make_no_sense_are_wrong_usage() {
    order("convert --from json --in-framing tfrecord", "").refused(2, "does not go with");
    order("convert --in-framing lines --to binpb --out-framing none", "")
        .refused(2, "run together");
}

#[test]
fn a_bad_record_is_named_and_those_before_it_are_written() {
    let convert = |stream| order("convert --in-framing delimited --to json", unhex(stream));
    let ended = convert("020801 042a020880");
    assert!(ended.stderr.contains("(at offset 7, in parent.id)"), "{}", ended.stderr);
    assert_eq!(ended.ended(1, "record 2: "), "{\"id\":\"1\"}\n");
    let ended = convert("020801 021200");
    assert_eq!(
        ended.ended(1, "record 2: Message missing required fields: items[0].sku (at offset 4)"),
        "{\"id\":\"1\"}\n"
    );
    let unprintable = convert("020801 09 0802 32050a03612f58");
    assert_eq!(unprintable.ended(1, "record 2: "), "{\"id\":\"1\"}\n");
}

#[test]
fn a_record_whose_length_looks_like_gzip_is_read_as_it_is() {
    let mut message = unhex("42 9b9622");
    message.resize(0x08_8b1f, b'x');
    let framed = order("convert --out-framing tfrecord", &message).bytes();
    assert_eq!(framed[..3], [0x1f, 0x8b, 0x08]);
    assert_eq!(
        order("convert --in-framing tfrecord --out-framing tfrecord", &framed).bytes(),
        framed
    );
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new().with("long.bin", unhex("020801").repeat(200_000));
    let mut command = folder.command(BINARY);
    command.args(words("convert long.bin --in-framing delimited --proto shop.proto -t Order"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
