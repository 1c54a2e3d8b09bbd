//! Replays what protobuf-java printed for random messages. `FormatReferee.java` has the layout.
//!
//! `scripts/checks/formats` sets `FORMAT_CASES` to a folder of fresh cases, and has Java parse
//! the outputs that are left there.

use std::fs;
use std::path::PathBuf;

use protomirror::dynamic::DynamicMessage;
use protomirror::{Result, text};

use crate::support::{Schemas, data, escape, unescape};

#[test]
fn agrees_with_java_on_random_messages() {
    let fresh = std::env::var_os("FORMAT_CASES").map(PathBuf::from);
    let folder = fresh.clone().unwrap_or_else(data);
    let schemas = Schemas::load(&folder.join("schemas.binpb"));
    let cases = fs::read_to_string(folder.join("java.tsv")).unwrap();
    assert!(cases.lines().count() >= 100);
    let mut for_java = String::new();
    for case in cases.lines() {
        let [name, style, usage, hex, javas] = case.split('\t').collect::<Vec<_>>()[..] else {
            panic!("malformed case {case}");
        };
        let (message, javas) = (schemas.decode(name, hex), unescape(javas));
        let ours = print(&schemas, style, &message).unwrap();
        if usage == "PARSE" {
            for_java += &format!("{name}\t{style}\t{usage}\t{hex}\t{}\n", escape(&ours));
        } else {
            assert_eq!(ours, javas, "{name} {style} {hex}");
        }
        if usage != "PRINT" {
            let parsed = match style.starts_with("json") {
                true => schemas.json_parser().parse_dynamic(schemas.find(name), &javas),
                false => schemas.text_parser().parse_dynamic(schemas.find(name), &javas),
            };
            assert_eq!(parsed.unwrap(), message, "{name} {style} {javas}");
        }
    }
    if let Some(folder) = fresh {
        fs::write(folder.join("ours.tsv"), for_java).unwrap();
    }
}

fn print(schemas: &Schemas, style: &str, message: &DynamicMessage) -> Result<String> {
    let json = schemas.json_printer();
    match style {
        "text" => text::printer().print_to_string(message),
        "text-short" => text::printer().emitting_single_line(true).print_to_string(message),
        "text-unicode" => text::printer().escaping_non_ascii(false).print_to_string(message),
        "text-any" => schemas.text_printer().print_to_string(message),
        "json" => json.print(message),
        "json-defaults" => json.including_default_value_fields().print(message),
        "json-names-ints" => {
            json.preserving_proto_field_names().printing_enums_as_ints().print(message)
        }
        "json-compact" => json.omitting_insignificant_whitespace().print(message),
        "json-sorted" => json.sorting_map_keys().print(message),
        _ => panic!("unknown style {style}"),
    }
}
