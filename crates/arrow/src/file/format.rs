//! The kinds of file, and the errors of the libraries that read and write them.

use std::io;

use protomirror::{Error, ErrorKind};

/// The format of a table file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Parquet. It is written with Snappy.
    Parquet,
    /// Arrow's own format for files, also known as Feather. Its format for streams is read too.
    Ipc,
}

/// Converts an error of Arrow or Parquet. An I/O error among its causes keeps its kind, so that a
/// caller can tell a full disk from a damaged file.
pub(super) fn from_arrow(error: impl std::error::Error + 'static) -> Error {
    let mut causes =
        std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    match causes.find_map(|it| it.downcast_ref::<io::Error>()) {
        Some(cause) => io::Error::new(cause.kind(), cause.to_string()).into(),
        None => Error::new(ErrorKind::InvalidProtocolBuffer, error.to_string()),
    }
}
