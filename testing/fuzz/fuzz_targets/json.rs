//! The storages read JSON alike, and what they read prints in a form that reads back.
#![no_main]

use protomirror::descriptor::Descriptor;
use protomirror::prelude::*;
use protomirror::{Result, json};
use protomirror_fuzz::{SCHEMAS, edit_both, generated, split_type};
use serde_json::value::RawValue;

/// `None` unless the type is one of a few that have every kind of field between them.
fn parse_generated(
    parser: &json::Parser<'_>,
    message_type: &Descriptor,
    json: &[u8],
) -> Option<Result<Box<dyn Message>>> {
    fn boxed(message: impl Message) -> Box<dyn Message> {
        Box::new(message)
    }
    match message_type.get_full_name() {
        "s2.N" => Some(parser.parse::<generated::s2::N>(json).map(boxed)),
        "s3.N" => Some(parser.parse::<generated::s3::N>(json).map(boxed)),
        "shapes3.Implicit" => Some(parser.parse::<generated::shapes3::Implicit>(json).map(boxed)),
        "shapes3.Oneofs" => Some(parser.parse::<generated::shapes3::Oneofs>(json).map(boxed)),
        _ => None,
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (message_type, json) = split_type(input);
    let (extensions, types) = (&SCHEMAS.extensions, &SCHEMAS.any_types);
    let parser = json::parser().using_extension_registry(extensions).using_type_registry(types);
    let printer = json::printer().using_extension_registry(extensions).using_type_registry(types);
    let merged = edit_both(message_type, |builder| parser.merge(json, builder));

    // A new message takes other routes than a builder does.
    let whole = merged.as_ref().map(|it| it.as_message_ref()).filter(|it| it.is_initialized());
    let dynamic = parser.parse_dynamic(message_type, json);
    assert_eq!(dynamic.as_ref().ok().map(|it| it.as_message_ref()), whole);
    if let Some(generated) = parse_generated(&parser, message_type, json) {
        assert_eq!(generated.as_ref().ok().map(|it| it.as_message_ref()), whole);
    }

    let Some(message) = merged else { return };
    // A few things parse but have no JSON form, such as a mask whose path is not in camel case.
    let Ok(printed) = printer.sorting_map_keys().print(&message) else { return };
    let back = edit_both(message_type, |builder| parser.merge(&printed, builder));
    assert_eq!(printer.sorting_map_keys().print(back.expect(&printed)).unwrap(), printed);

    // serde_json takes the printer's text unchecked. With a formatter of its own, it is fed value by value.
    let serializable = printer.serializable(&message);
    let whole = serde_json::to_string(&serializable).expect(&printed);
    let checked: &RawValue = serde_json::from_str(&whole).expect(&whole);
    assert_eq!(checked.get(), whole);
    let by_values = serde_json::to_string_pretty(&serializable).expect(&printed);
    let [whole, by_values] = [whole, by_values]
        .map(|json| edit_both(message_type, |builder| parser.merge(&json, builder)));
    let print = |it: Option<_>| printer.sorting_map_keys().print(it.expect(&printed)).unwrap();
    assert_eq!(print(whole), print(by_values));
});
