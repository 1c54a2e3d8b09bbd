//! The source of the `google/protobuf` files, which can be imported without an include path.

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
    "cpp_file_options" "cpp_options" "json_enumvalue_options" "json_options"
};

pub(super) fn source(name: &str) -> Option<&'static str> {
    SCHEMAS.iter().find(|(known, _)| *known == name).map(|(_, source)| *source)
}

#[cfg(feature = "yaml")]
pub(super) fn sources() -> impl Iterator<Item = &'static str> {
    SCHEMAS.iter().map(|&(_, source)| source)
}
