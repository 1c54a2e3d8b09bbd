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

mod clash;
mod decimal;
mod escape;
mod field_mask;
mod hex;
mod lexer;
mod parser;
mod printer;
mod read;
mod read_fast;
mod read_map;
pub(crate) mod read_member;
mod read_object;
mod read_scalar;
mod read_store;
mod read_well_known;
#[cfg(feature = "serde")]
pub mod serde;
#[cfg(feature = "serde_json")]
mod value;
mod write;
pub(crate) mod write_fast;
mod write_layout;
mod write_well_known;

#[cfg(feature = "yaml")]
pub(crate) use escape::write_plainly as write_string;
#[cfg(feature = "query")]
pub(crate) use hex::decode as decode_hex;
pub(crate) use lexer::Lexer;
pub use parser::Parser;
pub(crate) use parser::read_key;
pub use printer::Printer;

pub use crate::textual::TypeRegistry;

/// The member that holds the bytes of an `Any` whose type is not known.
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

/// The binary format takes up to three levels for one of JSON's: a `Value`, its `Struct` and an
/// entry.
#[inline]
fn binary_levels(json_levels: u32) -> u32 {
    json_levels.saturating_add(1).saturating_mul(3)
}
