//! The storages read JSON alike, and what they read prints in a form that reads back.
#![no_main]

use protomirror::json;
use protomirror_fuzz::{SCHEMAS, edit_both, split_type};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (message_type, json) = split_type(input);
    let (extensions, types) = (&SCHEMAS.extensions, &SCHEMAS.any_types);
    let parser = json::parser().using_extension_registry(extensions).using_type_registry(types);
    let printer = json::printer().using_extension_registry(extensions).using_type_registry(types);
    let Some(message) = edit_both(message_type, |builder| parser.merge(json, builder)) else {
        return;
    };
    // A few things parse but have no JSON form, such as a mask whose path is not in camel case.
    let Ok(printed) = printer.sorting_map_keys().print(&message) else { return };
    let back = edit_both(message_type, |builder| parser.merge(&printed, builder));
    assert_eq!(printer.sorting_map_keys().print(back.expect(&printed)).unwrap(), printed);
});
