//! The ways in which decoding a row can end early.

use protomirror::Error;

/// Why the decoding of a row stopped. The caller drops what was written of the row.
pub(crate) enum Stop {
    /// The input is irregular or malformed, and is left to the runtime's parser.
    Declined,
    /// A column has reached the end of Arrow's 32-bit offsets.
    Full,
    /// A value does not fit its column.
    Failed(Error),
}

pub(super) type Step<T = ()> = Result<T, Stop>;
