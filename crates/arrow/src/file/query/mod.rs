//! Answers a question about a file's rows, at a cost that follows the question.
//!
//! Row groups are skipped by their statistics, and only the leaves of the wanted fields are decoded.
//! Conditions are tested on the columns, so only the rows that pass become messages.

mod filter;
mod mapping;
mod operand;
mod projection;
mod rows;

pub(super) use mapping::{Mapping, Sources, recorded_version};
pub use rows::{Messages, Query, Row, Rows};
