//! Cuts an input into its records.

use std::io::Read;

use protomirror::bytes::Bytes;
use protomirror::util::{RecordPlace, StreamReader};
use protomirror::{Error, ErrorKind, Result};
use protomirror_registry::Header;

use crate::io::{ByteStream, Compression, Framing, Input, Layout, MAX_MESSAGE_SIZE};

/// A record as it lies in its input, without its framing.
pub struct Raw {
    pub bytes: Vec<u8>,
    pub place: Place,
}

/// The position of a record in its input.
#[derive(Clone, Copy)]
pub enum Place {
    /// The record is all of the input.
    Whole,
    InStream {
        place: RecordPlace,
        is_compressed: bool,
    },
    /// A table's row, counted from 1.
    #[cfg(feature = "tables")]
    Row(u64),
    /// A row that does not fit the type, and so has no bytes. Its table has the error.
    #[cfg(feature = "tables")]
    BadRow(u64),
}

impl Place {
    /// The record's number in its input, counted from 1.
    pub fn number(self) -> u64 {
        match self {
            Self::Whole => 1,
            Self::InStream { place, .. } => place.number(),
            #[cfg(feature = "tables")]
            Self::Row(number) | Self::BadRow(number) => number,
        }
    }

    /// The number of a table's row.
    #[cfg(feature = "tables")]
    pub fn row(self) -> Option<u64> {
        if let Self::Row(number) | Self::BadRow(number) = self { Some(number) } else { None }
    }

    /// Gives an error about the record's message its place in the input.
    pub fn locate(self, error: Error, layout: Layout) -> Error {
        match self {
            Self::Whole => error,
            Self::InStream { place, is_compressed } => {
                // An offset in a message that was unwrapped is not one in the input.
                match is_compressed || layout.has_header || layout.encoding.is_some() {
                    true => error.with_record(place.number()),
                    false => place.locate(error),
                }
            }
            #[cfg(feature = "tables")]
            Self::Row(number) | Self::BadRow(number) => error.with_record(number),
        }
    }

    /// The record's message, decompressed and decoded, and with Confluent's header if it has one.
    pub fn unwrap(self, bytes: Bytes, layout: Layout) -> Result<Bytes> {
        self.unwrap_up_to(MAX_MESSAGE_SIZE, bytes, layout)
    }

    /// [`unwrap`](Self::unwrap), which fails if a frame expands to more than `limit` bytes.
    pub fn unwrap_up_to(self, limit: u64, bytes: Bytes, layout: Layout) -> Result<Bytes> {
        let unwrapped = match (self, layout.line_encoding()) {
            (Self::InStream { is_compressed: true, .. }, _) => decompress(&bytes, limit),
            (_, Some(encoding)) => encoding.decode_line(bytes.trim_ascii_end()),
            _ if layout.framing == Framing::Lines => {
                return Ok(bytes.slice(..bytes.trim_ascii_end().len()));
            }
            _ => return Ok(bytes),
        };
        unwrapped.map(Bytes::from).map_err(|it| Error::new(ErrorKind::InvalidProtocolBuffer, it))
    }
}

/// Decompresses a gRPC frame by its first bytes, since the header that names its compression is not
/// in the stream.
fn decompress(frame: &[u8], limit: u64) -> Result<Vec<u8>, String> {
    let compression = Compression::detect(frame, Some(Compression::Zlib), false)
        .ok_or("the frame is compressed, but not with gzip, deflate or zstd")?;
    let mut bytes = Vec::new();
    match compression.decoder(frame).and_then(|it| it.take(limit + 1).read_to_end(&mut bytes)) {
        Ok(len) if len as u64 <= limit => Ok(bytes),
        Ok(_) => {
            Err(format!("the frame expands to more than {limit} bytes, too many for a message"))
        }
        Err(error) => Err(format!("the frame cannot be decompressed: {error}")),
    }
}

/// The reader expands only gRPC-Web's trailers, since a message is expanded where it is parsed.
fn decompress_trailers(frame: &[u8]) -> Result<Vec<u8>> {
    const LIMIT: u64 = 16 << 20;
    decompress(frame, LIMIT)
        .map_err(|problem| Error::new(ErrorKind::InvalidProtocolBuffer, problem))
}

/// Splits a record into Confluent's header, which is empty if the layout has none, and its message.
pub fn split_header(mut record: Bytes, layout: Layout) -> Result<(Bytes, Bytes)> {
    let len = if layout.has_header { record.len() - Header::parse(&record)?.1.len() } else { 0 };
    Ok((record.split_to(len), record))
}

/// The records of one input.
pub enum Records {
    One(Option<Input>),
    Stream(Box<StreamReader<'static, ByteStream>>),
    #[cfg(feature = "tables")]
    Table(super::table::TableRecords),
}

impl Records {
    pub fn new(input: Input, framing: Framing) -> Self {
        match framing.of_stream() {
            Some(framing) => Self::Stream(Box::new(
                StreamReader::new(input.bytes, framing).with_decompressor(decompress_trailers),
            )),
            None => Self::One(Some(input)),
        }
    }

    pub fn next(&mut self) -> Result<Option<Raw>> {
        Ok(match self {
            Self::One(input) => {
                let bytes = input.take().map(|mut it| it.read_whole()).transpose()?;
                bytes.map(|bytes| Raw { bytes, place: Place::Whole })
            }
            Self::Stream(reader) => reader.read_record()?.map(|record| Raw {
                bytes: record.bytes,
                place: Place::InStream { place: record.place, is_compressed: record.is_compressed },
            }),
            #[cfg(feature = "tables")]
            Self::Table(rows) => rows.next()?,
        })
    }
}
