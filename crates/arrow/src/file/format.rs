//! The kinds of file, and the errors of the libraries that read and write them.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use protomirror::{Error, ErrorKind, Result};

/// The format of a table file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Parquet. It is written with Snappy by default.
    Parquet,
    /// Arrow's own format for files, also known as Feather. Its format for streams is read too. It
    /// is written uncompressed by default.
    Ipc,
}

/// How the columns of a file are compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Not at all.
    None,
    /// Snappy, which only Parquet has.
    Snappy,
    /// gzip, which only Parquet has.
    Gzip,
    /// Brotli, which only Parquet has. Spark reads it only with a codec that it does not ship.
    Brotli,
    /// LZ4.
    Lz4,
    /// Zstandard.
    Zstd,
}

impl Format {
    /// The compression that the format is written with, unless another is chosen.
    pub fn default_compression(self) -> Compression {
        match self {
            Self::Parquet => Compression::Snappy,
            Self::Ipc => Compression::None,
        }
    }

    /// The format of a file that starts with these bytes.
    pub(super) fn detect(start: &[u8]) -> Option<Self> {
        match start {
            [b'P', b'A', b'R', b'1' | b'E', ..] => Some(Self::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', ..] | [0xff, 0xff, 0xff, 0xff, ..] => {
                Some(Self::Ipc)
            }
            _ => None,
        }
    }
}

/// Converts an error of Arrow or Parquet. An I/O error among its causes keeps its kind, so that a
/// caller can tell a full disk from a damaged file.
pub(super) fn from_arrow(error: impl std::error::Error + 'static) -> Error {
    let mut causes =
        std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    match causes.find_map(|it| it.downcast_ref::<io::Error>()) {
        Some(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => damaged("it is cut short"),
        Some(cause) => io::Error::new(cause.kind(), cause.to_string()).into(),
        None => {
            // Arrow wraps an error of Parquet's in one about arguments, which misleads.
            let text = error.to_string().replace("Parquet argument error: ", "");
            Error::new(ErrorKind::InvalidProtocolBuffer, text)
        }
    }
}

pub(super) fn damaged(problem: impl Display) -> Error {
    Error::new(ErrorKind::InvalidProtocolBuffer, format!("the file is damaged: {problem}"))
}

/// An error for a table that is past one of the limits in `docs/table-files.md`.
pub(super) fn past_limit(problem: String) -> Error {
    Error::new(ErrorKind::UnsupportedOperation, problem)
}

/// Runs one of Arrow's readers, and turns its panic into an error.
pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        Err(damaged(
            message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("its reader failed"),
        ))
    })
}
