//! The text format, as in Java's `TextFormat`.
//!
//! A message's `Display` is the default [`Printer`]'s output, with sensitive fields redacted.
//!
//! ```
//! use protomirror::text;
//! use protomirror::well_known::Duration;
//!
//! let duration: Duration = text::parser().parse("nanos: 0x10, seconds: 3  # a comment")?;
//! assert_eq!(text::printer().print_to_string(&duration)?, "seconds: 3\nnanos: 16\n");
//! assert_eq!(text::short_debug_string(&duration), "seconds: 3 nanos: 16");
//! # Ok::<(), protomirror::Error>(())
//! ```

mod debug_format;
mod escape;
mod lexer;
mod locations;
mod logs;
mod parser;
mod printer;
mod read;
mod read_unknown;
mod write;
mod write_unknown;

pub use debug_format::DebugFormat;
pub use escape::{escape_bytes, escape_double_quotes_and_backslashes, unescape_bytes};
pub use lexer::has_comments;
pub use locations::{ParseInfoTree, ParseLocation};
pub(crate) use logs::{Redaction, logged, placeholder};
pub(crate) use parser::Resolver;
pub use parser::{Parser, SingularOverwritePolicy};
pub use printer::Printer;
pub(crate) use write::name_of;

use std::borrow::Cow;

use crate::Result;
use crate::descriptor::FieldDescriptor;
use crate::reflect::{Builder, GeneratedMessage, MessageOrBuilder};
pub use crate::textual::TypeRegistry;

/// The printer with Java's defaults.
#[inline]
pub const fn printer<'r>() -> Printer<'r> {
    Printer::new()
}

/// The printer of `Display` and [`DebugFormat`], which shows a sensitive field as `[REDACTED]`.
#[doc(alias = "debugFormatPrinter", alias = "defaultFormatPrinter")]
pub const fn debug_format_printer<'r>() -> Printer<'r> {
    Printer::new().for_logs()
}

/// The parser with Java's defaults.
#[doc(alias = "getParser", alias = "newBuilder")]
#[inline]
pub const fn parser<'r>() -> Parser<'r> {
    Parser::new()
}

/// The message on one line. See [`Printer::short_debug_string`].
#[doc(alias = "shortDebugString")]
pub fn short_debug_string(message: impl MessageOrBuilder) -> String {
    printer().short_debug_string(message)
}

/// A field's name in the text format: a group has that of its type, and an extension its full name in
/// square brackets.
pub fn field_name(field: &FieldDescriptor) -> Cow<'_, str> {
    match field.is_extension() {
        true => format!("[{}]", field.printed_name()).into(),
        false => name_of(field).into(),
    }
}

/// Merges text into a builder. See [`Parser::merge`].
pub fn merge(text: impl AsRef<[u8]>, builder: &mut dyn Builder) -> Result<()> {
    parser().merge(text, builder)
}

/// Parses text as a generated message. See [`Parser::parse`].
pub fn parse<M: GeneratedMessage>(text: impl AsRef<[u8]>) -> Result<M> {
    parser().parse(text)
}
