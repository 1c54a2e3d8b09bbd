//! The text format, JSON and the well-known types.

mod cases;
mod ecosystem;
mod errors;
mod fast_paths;
mod impostors;
mod inputs;
mod java;
mod limits;
mod locations;
mod lossless;
mod numbers;
mod options;
mod prost;
#[cfg(feature = "serde")]
mod serde;
mod since_java_3;
mod support;
mod well_known;
#[cfg(feature = "yaml")]
mod yaml;
