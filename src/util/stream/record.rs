//! One record of a stream, before it is parsed.

use super::json_values::Position;
use crate::Error;

/// A record's bytes, without its framing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The record's bytes. A line of JSON includes its line ending.
    pub bytes: Vec<u8>,
    /// Whether a gRPC frame has its flag for compression.
    pub is_compressed: bool,
    /// The record's position in its stream.
    pub place: RecordPlace,
}

/// The position of a record in its stream: its number, its offset and, in text, its line.
#[derive(Clone, Copy, Debug)]
pub struct RecordPlace {
    pub(super) number: u64,
    pub(super) offset: u64,
    pub(super) position: Position,
}

impl RecordPlace {
    /// The record's number, counted from 1.
    pub fn number(self) -> u64 {
        self.number
    }

    /// The offset of the record's first byte in the stream, after any header.
    pub fn offset(self) -> u64 {
        self.offset
    }

    /// Turns an error about the record's bytes into one about the stream. It adds the record's
    /// number, and moves the offset or the line.
    #[must_use]
    pub fn locate(self, error: Error) -> Error {
        error.in_record(self.number, self.offset, (self.position.lines, self.position.columns))
    }
}
