//! A reflective protobuf runtime with Java's builder contract.

mod error;

pub use error::{Error, ErrorKind, Result};
