//! The generated code for `protos/`: the five documented messages, and the test schemas.
#![forbid(unsafe_code)]

protomirror::include_protos!();

/// Where the generated source is, for tests that read it.
pub const GENERATED_FOLDER: &str = env!("OUT_DIR");
