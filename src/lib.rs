//! A reflective protobuf runtime with Java's builder contract.

pub mod descriptor;
mod error;
mod problem;

pub use error::{Error, ErrorKind, Result};
pub use problem::Problem;
