//! The imports that the registry takes for granted, and lists no reference for.

use protomirror::compile::Compiler;

macro_rules! files {
    ($($name:literal)*) => {
        [$((concat!($name, ".proto"), include_str!(concat!("../../schemas/", $name, ".proto")))),*]
    };
}

const FILES: [(&str, &str); 3] =
    files! { "confluent/meta" "confluent/type/decimal" "confluent/type/variant" };

/// The files of `google/type` that the registry has. The compiler supplies their source.
const GOOGLE_TYPES: &str = "calendar_period color date datetime dayofweek decimal expr fraction \
    interval latlng money month phone_number postal_address quaternion timeofday";

pub(super) fn has(name: &str) -> bool {
    let google_type = name.strip_prefix("google/type/").and_then(|it| it.strip_suffix(".proto"));
    name.starts_with("google/protobuf/")
        || FILES.iter().any(|(known, _)| *known == name)
        || GOOGLE_TYPES.split(' ').any(|known| Some(known) == google_type)
}

/// One that reads no file from disk, and takes source as the registry prints it.
pub(super) fn compiler() -> Compiler {
    let mut compiler = Compiler::new();
    // An option that marks a secret must count even if it is meant for the source alone.
    compiler.allow_explicit_map_entries(true).retain_options(true).allow_unresolved_options(true);
    FILES.into_iter().for_each(|(name, source)| _ = compiler.source(name, source));
    compiler
}
