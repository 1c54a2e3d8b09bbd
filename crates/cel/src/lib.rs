//! The Common Expression Language (CEL) on any message: generated, dynamic, a view or a builder.
//!
//! ```
//! use protomirror::prelude::*;
//! use protomirror::well_known::Api;
//! use protomirror_cel::Expression;
//!
//! let source = "this.methods.exists(m, m.name == 'Get' && !m.request_streaming)";
//! let has_get = Expression::compile(Api::get_descriptor(), source)?;
//! let api: Api = protomirror::text::parse("methods { name: 'Get' }")?;
//! assert!(has_get.holds(&api)?);
//! # Ok::<(), protomirror::Error>(())
//! ```
//!
//! The [`cel`] crate parses and evaluates. This one checks an expression against the schema, and lends
//! it the fields that it asks for. The manual has the mapping and the limits: `protomirror::manual::rules`.
#![forbid(unsafe_code)]

mod compile;
mod conditions;
mod cost;
mod environment;
mod expression;
mod fault;
mod functions;
mod pattern;
mod program;
mod schema;
mod types;
mod value;
mod values;

pub use cel;
pub use environment::Environment;
pub use expression::{Evaluation, Expression};
pub use pattern::compile_pattern;
pub use types::Type;
pub use value::Value;
