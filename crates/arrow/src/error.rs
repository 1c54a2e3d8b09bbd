//! The errors of a conversion.

use protomirror::{Error, ErrorKind};

/// An error for a value that its column or its field cannot hold.
#[cold]
pub(crate) fn misfit(problem: impl Into<String>) -> Error {
    Error::new(ErrorKind::IllegalArgument, problem)
}
