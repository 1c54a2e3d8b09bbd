use std::fs;

use crate::run::{Folder, order, unhex};

const TEXT: &str = "id: 7\nitems {\n  sku: \"t\\303\\251\"\n}\nstatus: PAID\nbuyer_name: \"B\"\n";
const BINARY: &str = "0807 12050a0374c3a9 2001 3a0142";

#[test]
fn goes_by_the_files_extensions() {
    let folder = Folder::new().with("a.txtpb", TEXT);
    for line in ["a.txtpb -o b.JSON", "b.JSON -o c.pb.gz", "c.pb.gz -o d.binpb"] {
        assert_eq!(folder.order(&format!("convert {line}"), "").text(), "");
    }
    assert_eq!(folder.read("c.pb.gz")[..2], [0x1f, 0x8b]);
    assert_eq!(folder.read("d.binpb"), unhex(BINARY));
    assert_eq!(folder.order("convert", folder.read("c.pb.gz")).text(), TEXT);
    folder.order("convert a.txtpb -o e.unknown", "").refused(2, "give --to");
}

#[test]
fn has_the_printers_options() {
    let convert = |flags: &str| order(&format!("convert {flags}"), unhex(BINARY)).text();
    assert_eq!(
        convert("--to json"),
        "{\n  \"id\": \"7\",\n  \"items\": [{\n    \"sku\": \"té\"\n  }],\n  \
         \"status\": \"PAID\",\n  \"buyerName\": \"B\"\n}\n"
    );
    assert_eq!(
        convert("--to json --compact --proto-names --enums-as-ints"),
        "{\"id\":\"7\",\"items\":[{\"sku\":\"té\"}],\"status\":1,\"buyer_name\":\"B\"}\n"
    );
    assert!(convert("--to json --defaults").contains("\"price\": 1.5"));
    let one_line = "id: 7 items { sku: \"té\" } status: PAID buyer_name: \"B\"\n";
    assert_eq!(convert("--compact --unicode"), one_line);
}

#[test]
fn deterministic_output_sorts_maps() {
    let input = r#"{"labels": {"b": "", "a": ""}}"#;
    let convert = |flags: &str| order(&format!("convert --from json {flags}"), input);
    assert_eq!(convert("--to json --compact").text(), "{\"labels\":{\"b\":\"\",\"a\":\"\"}}\n");
    assert_eq!(
        convert("--to json --compact --deterministic").text(),
        "{\"labels\":{\"a\":\"\",\"b\":\"\"}}\n"
    );
    let sorted = unhex("1a050a01611200 1a050a01621200");
    assert_eq!(convert("--to binpb --deterministic").bytes(), sorted);
}

#[test]
fn knows_extensions_and_the_types_of_any() {
    let json =
        r#"{"detail":{"@type":"a/google.protobuf.Duration","value":"1s"},"[shop.rush]":true}"#;
    let text = order("convert --from json --compact", json).text();
    assert_eq!(text, "detail { [a/google.protobuf.Duration] { seconds: 1 } } [shop.rush]: true\n");
}

#[test]
fn required_fields_may_be_missing_only_with_partial() {
    for (format, input) in
        [("binpb", "\x12\0"), ("txtpb", "items {}"), ("json", r#"{"items":[{}]}"#)]
    {
        let line = format!("convert --from {format} --to binpb");
        order(&line, input).refused(1, "items[0].sku");
        assert_eq!(order(&format!("{line} --partial"), input).bytes(), b"\x12\0");
    }
}

#[test]
fn json_drops_unknown_fields_only_when_told_to() {
    let input = unhex("2a02 7801");
    for cause in ["parent has unknown fields", "type may be wrong", "--ignore-unknown"] {
        order("convert --to json", &input).refused(1, cause);
    }
    let json = order("convert --to json --compact --ignore-unknown", &input).text();
    assert_eq!(json, "{\"parent\":{}}\n");
    assert_eq!(order("convert --to binpb --ignore-unknown", &input).bytes(), b"\x2a\0");
}

#[test]
fn lossless_text_brings_back_the_same_bytes() {
    let input = unhex("3a01ff 7801 5a020801");
    let text = order("convert --lossless", &input).text();
    assert_eq!(order("convert --lossless --from txtpb --to binpb", &text).bytes(), input);
    order("convert --from txtpb", &text).refused(1, "--lossless");
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let json = order("convert --to json", unhex(BINARY)).text();
    let schema = String::from_utf8(Folder::new().read("shop.proto")).unwrap();
    let from_windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let folder = Folder::new().with("shop.proto", from_windows(&schema));
    for (format, input) in [("txtpb", TEXT), ("json", &json)] {
        let ended =
            folder.order(&format!("convert --from {format} --to binpb"), from_windows(input));
        assert_eq!(ended.bytes(), unhex(BINARY));
    }
}

#[test]
fn the_output_file_is_replaced_only_on_success() {
    let folder = Folder::new().with("out.jsonl", "old");
    let line = "convert --in-framing delimited -o out.jsonl";
    folder.order(line, unhex("020801 0208")).refused(1, "record 2");
    assert_eq!(folder.read("out.jsonl"), b"old");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
    folder.order(line, unhex("020801")).bytes();
    assert_eq!(folder.read("out.jsonl"), b"{\"id\":\"1\"}\n");
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_mode_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new().with("real.txtpb", "old");
    fs::set_permissions(folder.path("real.txtpb"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.txtpb", folder.path("link.txtpb")).unwrap();
    folder.order("convert -o link.txtpb", unhex("0801")).bytes();
    assert_eq!(folder.read("real.txtpb"), b"id: 1\n");
    assert_eq!(
        fs::metadata(folder.path("real.txtpb")).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn a_string_that_is_not_utf8_keeps_its_bytes_or_is_refused() {
    let (acute, grave) = (b"\x3a\x04caf\xe9", b"\x3a\x04caf\xe8");
    let text = order("convert", acute).text();
    assert_eq!(order("convert --from txtpb --to binpb", text).bytes(), acute);
    assert_eq!(order("get buyer_name", acute).bytes(), b"caf\xe9\n");
    for command in ["convert", "get buyer_name"] {
        order(&format!("{command} --to json"), acute).refused(1, "not UTF-8");
    }
    let report = Folder::new().with("a.binpb", acute).order("diff a.binpb -", grave).ended(1, "");
    assert_eq!(report, "modified: buyer_name: \"caf\\351\" -> \"caf\\350\"\n");
}

#[test]
fn text_gives_a_singular_field_twice_only_to_merge() {
    let twice = "parent { id: 1 }\nparent { status: PAID }";
    for cause in ["2:1: ", "--merge"] {
        order("convert --from txtpb", twice).refused(1, cause);
    }
    let merged = order("convert --from txtpb --merge --compact", twice).text();
    assert_eq!(merged, "parent { id: 1 status: PAID }\n");
}

#[test]
fn a_stream_goes_to_a_text_file_only_with_its_framing_named() {
    let folder = Folder::new().with("in.jsonl", "{\"id\": 1}\n{\"status\": 1}\n");
    folder.order("convert in.jsonl -o out.txtpb", "").refused(2, "--out-framing");
    assert!(!folder.path("out.txtpb").exists());
    folder.order("convert in.jsonl -o out.txtpb --out-framing lines", "").bytes();
    assert_eq!(folder.read("out.txtpb"), b"id: 1\nstatus: PAID\n");
}
