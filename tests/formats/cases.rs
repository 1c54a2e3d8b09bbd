//! Conversions between the three formats, whose results come from protobuf-java and protoc.

use std::fs;

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::{ErrorKind, Result};

use crate::support::{Schemas, data, from_hex};

fn convert(schemas: &Schemas, name: &str, from: &str, to: &str, input: Vec<u8>) -> Result<Vec<u8>> {
    let message_type = schemas.find(name);
    let message = match from {
        "binpb" => DynamicMessage::parse_from_with(message_type, input, &schemas.extensions)?,
        "txtpb" => schemas.text_parser().parse_dynamic(message_type, input)?,
        _ => schemas.json_parser().parse_dynamic(message_type, input)?,
    };
    Ok(match to {
        "binpb" => message.to_byte_array(),
        "txtpb" => schemas.text_printer().print_to_string(message)?.into(),
        _ => schemas.json_printer().print(message)?.into(),
    })
}

/// JSON without its layout, keys in order.
fn normal(format: &str, output: Vec<u8>) -> Vec<u8> {
    match format {
        "json" => serde_json::from_slice::<serde_json::Value>(&output).unwrap().to_string().into(),
        _ => output,
    }
}

#[test]
fn each_conversion_gives_the_expected_output() {
    let read = |path: &str| fs::read(data().join(path)).unwrap();
    let table = String::from_utf8(read("messages.tsv")).unwrap();
    assert!(table.lines().count() > 20);
    for row in table.lines().skip(1) {
        let [schema, name, from, to, input, expected, what] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("malformed row {row}");
        };
        let schemas = Schemas::compile(&String::from_utf8(read(schema)).unwrap());
        let output = convert(&schemas, name, from, to, read(input));
        if expected == "refuse" {
            assert_ne!(output.expect_err(what).kind(), ErrorKind::Io);
        } else {
            let expected = expected.strip_prefix("hex:").map_or_else(|| read(expected), from_hex);
            assert_eq!(normal(to, output.expect(what)), normal(to, expected), "{what}");
        }
    }
}
