//! Finds the changes between two versions of a schema that break data, peers or generated code.
//!
//! The rules, their names and their categories are buf's. `index` pairs files and declarations,
//! and the rules for each kind of declaration have a file of their own.

mod checker;
mod config;
mod enums;
mod fields;
mod files;
mod index;
mod messages;
mod rules;
mod services;
mod version;

pub use checker::BreakingChange;
pub use version::SchemaVersion;
#[cfg(all(feature = "compile", feature = "yaml"))]
pub(crate) use {config::BreakingConfig, index::Module, rules::ConfigVersion};

use crate::descriptor::DescriptorPool;

/// What has to keep working after a change of schema: one of buf's categories of rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compatibility {
    /// The binary format: `WIRE`. A deleted type or method is no change of the format.
    Wire,
    /// The binary format and JSON: `WIRE_JSON`.
    WireAndJson,
    /// Those, and generated code that is imported by package, as in Go: `PACKAGE`.
    Package,
    /// Those, and generated code that is imported by file, as in C++ and Python: `FILE`.
    File,
}

/// The changes from `old` to `new` that break `compatibility`, by file and line.
///
/// Files are paired by name, types and services by full name, and fields and enum values by number.
/// [`SchemaVersion`] also follows buf.yaml, and refuses two schemas that have nothing in common.
pub fn find_breaking_changes(
    old: &DescriptorPool,
    new: &DescriptorPool,
    compatibility: Compatibility,
) -> Vec<BreakingChange> {
    let category = match compatibility {
        Compatibility::Wire => "WIRE",
        Compatibility::WireAndJson => "WIRE_JSON",
        Compatibility::Package => "PACKAGE",
        Compatibility::File => "FILE",
    };
    let compared = SchemaVersion::from(new).compare(&old.into(), &[category]);
    compared.expect("each of these is a category").0
}
