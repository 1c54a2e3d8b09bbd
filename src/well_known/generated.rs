//! The generated code of the built-in schemas. A test in `protomirror-build` keeps it fresh.
#![allow(clippy::all, clippy::undocumented_unsafe_blocks, deprecated, missing_docs)]
#![allow(nonstandard_style, unused)]

use crate::descriptor::FileDescriptor;
use crate::message::generated::file::GeneratedFile;

macro_rules! files {
    ($($module:ident::$file:ident: $source:literal, $name:literal;)*) => {
        $(pub(crate) mod $module {
            include!(concat!("generated/", $source, ".rs"));
        })*

        static FILES: &[(&str, &GeneratedFile)] =
            &[$((concat!("google/protobuf/", $name, ".proto"), &$module::$file::FILE)),*];
    };
}

files! {
    any::any_proto: "any", "any";
    api::api_proto: "api", "api";
    descriptor::descriptor_proto_: "descriptor", "descriptor";
    duration::duration_proto: "duration", "duration";
    empty::empty_proto: "empty", "empty";
    field_mask::field_mask_proto: "field_mask", "field_mask";
    plugin::plugin_proto: "plugin", "compiler/plugin";
    source_context::source_context_proto: "source_context", "source_context";
    struct_::struct_proto: "struct", "struct";
    timestamp::timestamp_proto: "timestamp", "timestamp";
    type_::type_proto: "type", "type";
    wrappers::wrappers_proto: "wrappers", "wrappers";
}

/// The descriptor of a file whose types this crate has, such as `google/protobuf/any.proto`.
pub fn find_file(name: &str) -> Option<&'static FileDescriptor> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, file)| file.descriptor())
}

/// The descriptors of all those files.
pub(crate) fn files() -> impl Iterator<Item = &'static FileDescriptor> {
    FILES.iter().map(|(_, file)| file.descriptor())
}
