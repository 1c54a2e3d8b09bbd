//! The schemas that can be imported without being on an include path.

use once_cell::sync::Lazy;

use super::parse::{Detail, parse};
use super::unit::{Settings, compile_unit};
use crate::descriptor::symbols::FileSet;
use crate::descriptor::{FileDescriptor, build};

macro_rules! schemas {
    ($($name:literal)*) => {
        [$((
            concat!("google/protobuf/", $name, ".proto"),
            include_str!(concat!("../../schemas/google/protobuf/", $name, ".proto")),
        )),*]
    };
}

const SCHEMAS: &[(&str, &str)] = &schemas! {
    "descriptor" "compiler/plugin"
    "any" "api" "duration" "empty" "field_mask" "source_context" "struct" "timestamp" "type"
    "wrappers"
    "c_sharp_features" "cpp_features" "go_features" "java_features"
};

pub(super) fn source(name: &str) -> Option<&'static str> {
    SCHEMAS.iter().find(|(known, _)| *known == name).map(|(_, source)| *source)
}

/// `descriptor.proto`, which says what the standard options are and where each may be used.
///
/// It says so in options of its own, so a copy without any is built first to interpret them. The
/// runtime's descriptor would do, but is itself this compiler's output.
pub(super) fn standard_options() -> &'static FileDescriptor {
    static FILE: Lazy<FileDescriptor> = Lazy::new(|| {
        let (name, source) = SCHEMAS[0];
        let files = FileSet::default();
        let compile = || {
            let parsed = parse(name, source.as_bytes(), Detail::Bare)?;
            let bare = build::build(parsed.proto.clone(), &files)?;
            compile_unit(parsed, &files, Settings { standard: &bare, retain_options: true })
        };
        compile().expect("the built-in descriptor.proto is valid").descriptor
    });
    &FILE
}
