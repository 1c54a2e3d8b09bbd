//! Converts protobuf messages of any schema to Arrow, and back with nothing lost.
//!
//! A [`Converter`] is built once for a type, from the [`Options`]. The module `file` has Parquet and
//! Arrow IPC files. The manual has a page on each: `protomirror::manual::arrow` and `table_files`.
#![forbid(unsafe_code)]

// From the bottom up: error, options, plan, decode and encode, rows, converter, batch_builder, file.
mod batch_builder;
mod converter;
mod decode;
mod encode;
mod error;
#[cfg(feature = "files")]
pub mod file;
mod options;
mod plan;
mod rows;

pub use batch_builder::BatchBuilder;
pub use converter::Converter;
pub use options::Options;
pub use {arrow_array, arrow_schema};

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/arrow.md")]
#[doc = include_str!("../../../docs/table-files.md")]
struct Manual;
