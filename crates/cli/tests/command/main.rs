//! Runs the real binaries.

mod bad_input;
mod breaking;
#[cfg(feature = "grpc")]
mod call;
mod cases;
mod convert;
mod diff;
mod edit;
#[cfg(all(feature = "grpc", feature = "registry", feature = "rules", feature = "tables"))]
mod every_flag;
mod files;
mod get;
mod in_place;
mod inputs;
mod inspect;
mod json;
#[cfg(feature = "registry")]
mod kafka;
mod layers;
mod questions;
#[cfg(all(unix, feature = "registry", feature = "tables"))]
mod recipes;
#[cfg(feature = "rules")]
mod rules;
mod run;
mod schema;
mod stopping;
mod streams;
#[cfg(feature = "tables")]
mod tables;
#[cfg(target_os = "linux")]
mod terminal;
mod trees;
