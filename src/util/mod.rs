//! Tools that work on any message: generated, dynamic or stock.
//!
//! | Need | Tool |
//! |---|---|
//! | Reach a value by name, such as `op_inputs[0].tensor.dtype` | [`FieldPath`] |
//! | Parse a value or a filter that a person typed, with the feature `query` | `ValueParser`, `Condition` |
//! | Guess the type of some data; make a message to fill in | [`rank_types`], [`template()`] |
//! | Read or edit every value that is set | [`Walker`] |
//! | Java's `FieldMaskUtil` | [`field_mask`] |
//! | Say how two messages differ | [`Differencer`], [`assert_message_eq!`](crate::assert_message_eq) |
//! | Remove secrets or unknown fields | [`Redactor`], [`discard_unknown_fields`] |
//! | Edit text or JSON and keep its comments and layout | [`Document`] |
//! | Many messages in one file | [`StreamReader`], [`StreamWriter`] |
//! | Read data that other versions of a schema wrote | [`Resolution`], [`unite_versions`] |
//! | What a new schema breaks | [`find_breaking_changes`], [`SchemaVersion`] |
//! | Descriptors as .proto source | [`print_source`], [`print_declaration`] |

mod any;
mod breaking;
#[cfg(feature = "query")]
mod condition;
mod diff;
mod document;
pub mod field_mask;
mod path;
mod plan;
#[cfg(feature = "prost")]
mod prost;
mod rank;
mod redact;
mod source;
mod stream;
mod template;
#[cfg(feature = "query")]
mod value_parser;
mod versions;
mod walk;

#[cfg(feature = "prost")]
pub use self::prost::{from_prost, to_prost};
pub use breaking::{BreakingChange, Compatibility, SchemaVersion, find_breaking_changes};
#[cfg(all(feature = "compile", feature = "yaml"))]
pub(crate) use breaking::{BreakingConfig, ConfigVersion, Module};
#[cfg(feature = "query")]
pub use condition::Condition;
pub use diff::{Change, Difference, Differencer, ListComparison, RecordPairing, Report, Tolerance};
pub use document::Document;
pub use path::{FieldPath, Step};
pub use rank::rank_types;
pub use redact::Redactor;
pub use source::{print_declaration, print_source};
pub use stream::{Framing, Record, RecordPlace, StreamReader, StreamWriter};
pub use template::template;
#[cfg(feature = "query")]
pub use value_parser::ValueParser;
pub use versions::{Resolution, unite_versions};
pub use walk::{Edit, Flow, Visit, Walker, discard_unknown_fields};
