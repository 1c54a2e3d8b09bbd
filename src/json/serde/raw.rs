//! Passes JSON text whole to serde_json and from it, where any other format is fed value by value.
//!
//! serde has no way to ask which format it is given, so this goes by the name of the type. A name that
//! is not known only means the slower way.

use std::any::type_name;

use serde_core::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// Whether `S` writes JSON with no white space, as `serde_json::to_string` does.
pub(super) fn takes_text<S: Serializer>() -> bool {
    let arguments = type_name::<S>().strip_prefix("&mut serde_json::ser::Serializer<");
    arguments
        .is_some_and(|it| !it.contains(',') || it.ends_with(", serde_json::ser::CompactFormatter>"))
}

/// Writes `json`, which the compact printer made, to a serializer that [takes text](takes_text).
pub(super) fn serialize<S: Serializer>(json: String, serializer: S) -> Result<S::Ok, S::Error> {
    // SAFETY: the printer writes one well-formed value, with no white space around it. Checking that
    // again would take as long as printing it.
    unsafe { RawValue::from_string_unchecked(json) }.serialize(serializer)
}

pub(super) fn gives_text<'de, D: Deserializer<'de>>() -> bool {
    type_name::<D>().starts_with("&mut serde_json::de::Deserializer<")
}

/// The next value of a deserializer that [gives text](gives_text).
pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    Ok(Box::<str>::from(Box::<RawValue>::deserialize(deserializer)?).into_string().into_bytes())
}
