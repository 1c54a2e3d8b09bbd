//! The generator's error.

use std::fmt;
use std::path::Path;

/// The result of generating code.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A schema that was refused, or a file that could not be read or written.
pub struct Error(Cause);

enum Cause {
    Schema(protomirror::Error),
    Other(String),
}

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(Cause::Other(format!("{message:#}")))
    }

    pub(crate) fn io(path: &Path, error: std::io::Error) -> Self {
        Self::new(format_args!("{}: {error}", path.display()))
    }

    /// What is wrong with the schema, each problem with its place.
    pub fn problems(&self) -> &[protomirror::Problem] {
        match &self.0 {
            Cause::Schema(error) => error.problems(),
            Cause::Other(_) => &[],
        }
    }
}

impl From<protomirror::Error> for Error {
    fn from(error: protomirror::Error) -> Self {
        Self(Cause::Schema(error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::Schema(error) => error.fmt(f),
            Cause::Other(message) => f.write_str(message),
        }
    }
}

/// The same as `Display`, because this is the form that a build script's `main` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
