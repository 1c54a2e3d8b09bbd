//! The imports that the registry takes for granted, and lists no reference for.

use protomirror::compile::Compiler;

macro_rules! files {
    ($($name:literal)*) => {
        [$((concat!($name, ".proto"), include_str!(concat!("../../schemas/", $name, ".proto")))),*]
    };
}

const FILES: [(&str, &str); 19] = files! {
    "confluent/meta" "confluent/type/decimal" "confluent/type/variant"
    "google/type/calendar_period" "google/type/color" "google/type/date" "google/type/datetime"
    "google/type/dayofweek" "google/type/decimal" "google/type/expr" "google/type/fraction"
    "google/type/interval" "google/type/latlng" "google/type/money" "google/type/month"
    "google/type/phone_number" "google/type/postal_address" "google/type/quaternion"
    "google/type/timeofday"
};

pub(super) fn has(name: &str) -> bool {
    name.starts_with("google/protobuf/") || FILES.iter().any(|(known, _)| *known == name)
}

/// One that reads no file from disk, and takes source as the registry prints it.
pub(super) fn compiler() -> Compiler {
    let mut compiler = Compiler::new();
    // An option that marks a secret must count even if it is meant for the source alone.
    compiler.allow_explicit_map_entries(true).retain_options(true).allow_unresolved_options(true);
    FILES.into_iter().for_each(|(name, source)| _ = compiler.source(name, source));
    compiler
}
