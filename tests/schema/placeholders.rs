//! Files whose imports are not at hand. The results are those of Java's `buildFrom(.., true)`.

use protomirror::descriptor::{Descriptor, FileDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::{Result, text};

fn build(body: &str) -> Result<FileDescriptor> {
    let proto =
        text::parse(format!("name: 'a.proto' package: 'p' dependency: 'gone.proto' {body}"))?;
    FileDescriptor::build_from_allowing_unknown_dependencies(proto, &[])
}

const USES: &str = "public_dependency: 0
    message_type { name: 'M'
        field { name: 'a' number: 1 type_name: '.q.r.Gone' type: TYPE_MESSAGE }
        field { name: 'b' number: 2 type_name: 'Rel' }
        field { name: 'c' number: 3 type_name: 'x.Rel' }
        field { name: 'd' number: 4 type_name: 'M.In' } }
    extension { name: 'e' number: 5 extendee: '.q.Ext' type: TYPE_INT32 }
    service { name: 'S' method { name: 'm' input_type: '.q.In' output_type: 'Out' } }";

#[test]
fn an_unknown_message_becomes_a_placeholder() {
    let file = build(USES).unwrap();
    assert!(file.get_dependencies().is_empty() && file.get_public_dependencies().is_empty());
    let (message, method) =
        (&file.get_message_types()[0], &file.get_services()[0].get_methods()[0]);
    let mut types: Vec<_> =
        message.get_fields().iter().filter_map(|it| it.get_message_type()).collect();
    types.extend([
        file.get_extensions()[0].get_containing_type(),
        method.get_input_type(),
        method.get_output_type(),
    ]);
    let names: Vec<_> = types.iter().map(|it| it.get_full_name()).collect();
    assert_eq!(names, ["q.r.Gone", "Rel", "x.Rel", "p.M.In", "q.Ext", "q.In", "Out"]);
    assert!(types.iter().all(|it| it.is_placeholder()) && !message.is_placeholder());

    let gone: Descriptor = types[0].clone();
    assert!(file.to_stock().is_err());
    drop(file);
    assert_eq!(gone.get_file().get_name(), "q.r.Gone.placeholder.proto");
    assert_eq!(gone.get_file().get_package(), "q.r");
    let proto = text::short_debug_string(gone.to_proto());
    assert_eq!(proto, "name: \"Gone\" extension_range { start: 1 end: 536870912 }");
}

#[test]
fn what_a_placeholder_holds_is_kept() {
    let (file, bytes) = (build(USES).unwrap(), b"\x0a\x02\x08\x07");
    let message = DynamicMessage::parse_from_slice(&file.get_message_types()[0], bytes).unwrap();
    assert_eq!(message.to_string(), "a {\n  1: [REDACTED]\n}\n");
    assert_eq!(message.to_byte_array(), bytes);
}

#[test]
fn an_unknown_enum_is_still_an_error() {
    let error = build(
        "message_type { name: 'M' field { name: 'a' number: 1 type_name: '.q.E' type: TYPE_ENUM } }",
    );
    assert_eq!(error.unwrap_err().problems()[0].message(), "\".q.E\" is not an enum type.");
}
