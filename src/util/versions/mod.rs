//! Reads data that other versions of a schema wrote.
//!
//! The model is Avro's: the *writer's* schema says what the bytes mean, and the *reader's* gives the
//! result. Fields are matched by number.

mod copy;
mod number;
mod pairs;
mod resolution;
mod transcode;
mod union;

pub use resolution::Resolution;
pub use union::unite_versions;
