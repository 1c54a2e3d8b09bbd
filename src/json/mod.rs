//! The JSON mapping, as in Java's `JsonFormat`.
//!
//! ```
//! use protomirror::json;
//! use protomirror::well_known::{Duration, Struct};
//!
//! let duration: Duration = json::parser().parse(r#""1.5s""#)?;
//! assert_eq!((duration.seconds, duration.nanos), (1, 500_000_000));
//!
//! let object: Struct = json::parser().parse(r#"{"sizes": [1, 2.5]}"#)?;
//! let compact = json::printer().omitting_insignificant_whitespace();
//! assert_eq!(compact.print(&object)?, r#"{"sizes":[1.0,2.5]}"#);
//! # Ok::<(), protomirror::Error>(())
//! ```

mod decimal;
mod escape;
mod field_mask;
mod hex;
mod lexer;
mod names;
mod read;
#[cfg(feature = "serde")]
pub mod serde;
#[cfg(feature = "serde_json")]
mod value;
mod write;

#[cfg(feature = "yaml")]
pub(crate) use escape::write_plainly as write_string;
#[cfg(feature = "query")]
pub(crate) use hex::decode as decode_hex;
#[cfg(feature = "yaml")]
pub(crate) use lexer::Lexer;
pub(crate) use lexer::ValueScanner;
pub use read::Parser;
#[cfg(feature = "query")]
pub(crate) use read::decode_base64;
pub(crate) use read::read_key;
pub use write::Printer;

pub use crate::textual::TypeRegistry;

/// The name of the member that holds an `Any`'s payload in base64, in place of its fields.
pub(crate) const RAW_VALUE: &str = "@value";

/// The printer with Java's defaults.
#[inline]
pub const fn printer<'r>() -> Printer<'r> {
    Printer::new()
}

/// The parser with Java's defaults.
#[inline]
pub const fn parser<'r>() -> Parser<'r> {
    Parser::new()
}

impl<'r> Parser<'r> {
    /// A printer of single lines with this parser's registries and options, so that this parser
    /// reads its output. An edit uses it for new values.
    pub(crate) fn printer(&self, proto_names: bool) -> Printer<'r> {
        let Self { types, extensions, recursion_limit, raw_any, hex_fields, .. } = *self;
        let own = Printer {
            proto_names,
            compact: true,
            escapes_html: false,
            whole_values: true,
            ..Printer::new()
        };
        Printer { types, extensions, recursion_limit, raw_any, hex_fields, ..own }
    }
}

/// The binary parser's recursion limit for JSON of this depth. One level of JSON can take three in
/// the binary format: a `Value`, its `Struct` and a map entry.
#[inline]
fn binary_levels(json_levels: u32) -> u32 {
    json_levels.saturating_add(1).saturating_mul(3)
}
