//! A file keeps its format, encoding, compression, mode and links, and cut input is refused.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder, ZlibDecoder, ZlibEncoder};

use crate::run::{BINARY, Folder, words};

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn records(framing: &str) -> Vec<u8> {
    let line = format!("convert --in-framing lines --out-framing {framing}");
    Folder::new().order(&line, "{\"id\":\"1\"}\n{\"id\":\"2\"}\n").bytes()
}

#[test]
fn an_edit_in_place_keeps_the_format_and_the_compression() {
    let text = all(GzEncoder::new(&b"id: 1  # kept\n"[..], Compression::fast()));
    let folder = Folder::new().with("config.pb", text);
    folder.order("edit --from txtpb --set id=2 config.pb -o ./config.pb", "").bytes();
    assert_eq!(all(GzDecoder::new(&folder.read("config.pb")[..])), b"id: 2  # kept\n");
}

#[test]
fn utf16_is_read_and_stays_utf16() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved = |text: &str| {
            format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
        };
        let schema = String::from_utf8(Folder::new().read("shop.proto")).unwrap();
        let folder = Folder::new().with("shop.proto", saved(&schema));
        let folder = folder.with("a.json", saved("{\"buyer_name\": \"Zoë\", \"id\": 1}\r\n"));
        assert_eq!(folder.order("get buyer_name a.json", "").text(), "Zoë\n");
        folder.order("edit --set id=2 a.json -o a.json", "").bytes();
        assert_eq!(folder.read("a.json"), saved("{\"buyer_name\": \"Zoë\", \"id\": 2}\r\n"));
    }
}

#[test]
fn a_name_that_promises_a_compression_gets_it_or_is_refused() {
    let folder = Folder::new();
    folder.order("convert -o a.binpb.zz", b"\x08\x01").bytes();
    assert_eq!(all(ZlibDecoder::new(&folder.read("a.binpb.zz")[..])), b"\x08\x01");
    assert_eq!(folder.order("get id a.binpb.zz", "").text(), "1\n");
    folder.order("convert --to binpb -o a.binpb.xz", "").refused(2, "cannot compress a.binpb.xz");
}

#[test]
fn a_compressed_stream_is_read_whole_and_refused_if_cut_at_any_byte() {
    let (delimited, tfrecord) = (records("delimited"), records("tfrecord"));
    for (framing, whole) in [
        ("delimited", all(GzEncoder::new(&delimited[..], Compression::fast()))),
        ("tfrecord", all(ZlibEncoder::new(&tfrecord[..], Compression::fast()))),
    ] {
        let (folder, line) = (Folder::new(), format!("get id --in-framing {framing}"));
        assert_eq!(folder.order(&line, whole.repeat(2)).text(), "1\n2\n1\n2\n");
        (1..whole.len()).for_each(|len| _ = folder.order(&line, &whole[..len]).ended(1, "error: "));
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let folder = Folder::new();
    for (name, line) in
        [("big.json", "convert -t Any big.json"), ("big.proto", "describe --proto big.proto")]
    {
        fs::File::create(folder.path(name)).unwrap().set_len(1 << 31).unwrap();
        folder.run(line, "").refused(1, if name == "big.json" { "2 GiB" } else { "size limit" });
    }
}

#[test]
fn a_record_is_passed_on_before_the_next_has_come_and_a_kill_leaves_no_draft() {
    let folder = Folder::new();
    let start = |output| {
        let line = format!("get id --in-framing lines --proto shop.proto -t Order {output}");
        let mut command = folder.command(BINARY);
        command.args(words(&line)).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    };
    let (mut live, mut line) = (start(""), String::new());
    live.stdin.as_ref().unwrap().write_all(b"{\"id\": 7}\n{").unwrap();
    BufReader::new(live.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "7\n");

    // More than a pipe holds, so the command is at work when the write returns.
    let mut to_file = start("-o out.txt");
    to_file.stdin.as_ref().unwrap().write_all(&b"{}\n".repeat(100_000)).unwrap();
    for child in [&mut live, &mut to_file] {
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_mode_its_owner_and_its_links() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    let folder = Folder::new().with("a.txtpb", "id: 1\n");
    let status =
        |name| fs::metadata(folder.path(name)).map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    folder.order("convert a.txtpb -o new.txtpb", "").bytes();
    assert_eq!(status("new.txtpb"), status("a.txtpb"));

    fs::set_permissions(folder.path("a.txtpb"), fs::Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away. For others, the owner to keep is their own.
    _ = chown(folder.path("a.txtpb"), Some(1234), Some(1234));
    let before = status("a.txtpb");
    symlink("a.txtpb", folder.path("soft.txtpb")).unwrap();
    folder.order("edit --set id=22 soft.txtpb -o soft.txtpb", "").bytes();
    assert_eq!((folder.read("a.txtpb"), status("a.txtpb")), (b"id: 22\n".to_vec(), before));

    fs::hard_link(folder.path("a.txtpb"), folder.path("hard.txtpb")).unwrap();
    for id in ["333", "4"] {
        folder.order(&format!("edit --set id={id} hard.txtpb -o hard.txtpb"), "").bytes();
        assert_eq!(folder.read("a.txtpb"), format!("id: {id}\n").as_bytes());
    }

    symlink("later.txtpb", folder.path("dangling.txtpb")).unwrap();
    folder.order("convert a.txtpb -o dangling.txtpb", "").bytes();
    assert_eq!(folder.read("later.txtpb"), b"id: 4\n");
}

#[cfg(unix)]
#[test]
fn standard_output_by_its_name_is_appended_to() {
    let folder = Folder::new().with("log", "earlier\n").with("a.txtpb", "id: 1\n");
    let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
    let line = "convert a.txtpb --to txtpb -o /dev/stdout --proto shop.proto -t Order";
    assert!(folder.command(BINARY).args(words(line)).stdout(log).status().unwrap().success());
    assert_eq!(folder.read("log"), b"earlier\nid: 1\n");
}

#[test]
fn printing_afresh_never_replaces_a_file_that_has_comments() {
    for (name, text, line) in [
        ("a.txtpb", "# why\nid: 1\n", "convert"),
        ("a.txtpb", "buyer_name: 'it\\'s' # why", "convert --to json"),
        ("a.txtpb", "id: 1\r# why\r", "edit --compact --set id=2"),
        ("a.txtpb", "id: 1\nid: 2  # why\n", "get id --in-framing lines"),
        ("a.yaml", "id: 1  # why\n", "convert"),
        ("a.yaml", "id: 1\n---\nid: 2\n# why\n", "convert --limit 1"),
    ] {
        let folder = Folder::new().with(name, text);
        folder
            .order(&format!("{line} {name} -o ./{name}"), "")
            .refused(1, "would lose its comments");
        assert_eq!(folder.read(name), text.as_bytes());
    }
    let folder = Folder::new().with("a.txtpb", "buyer_name:'#'\n# empty\n");
    folder.order("convert --in-framing lines a.txtpb -o a.txtpb", "").bytes();
    assert_eq!(folder.read("a.txtpb"), b"buyer_name: \"#\"\n# empty\n");
}
