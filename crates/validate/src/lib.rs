//! Checks any message against the rules in its schema: protovalidate's `buf.validate`, or the older
//! `validate.rules` of protoc-gen-validate.
//!
//! It needs no generated code. Make a [`Validator`] once for a type, and share it. The manual has an
//! example, and what each rule means here: `protomirror::manual::rules`.
#![forbid(unsafe_code)]

mod formats;
mod functions;
#[cfg(feature = "grpc")]
mod interceptor;
mod plan;
mod rule;
mod test;
mod validator;
mod violation;
mod walk;

#[cfg(feature = "grpc")]
pub use interceptor::ValidatingInterceptor;
pub use validator::Validator;
pub use violation::{Violation, Violations};

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rules.md")]
struct Manual;
