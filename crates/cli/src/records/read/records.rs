//! Cuts an input into its records.

use protomirror::util::{RecordPlace, StreamReader};
use protomirror::{Error, ErrorKind, Result};

use crate::io::{Compression, Framing, Input, Layout, MAX_MESSAGE_SIZE, TOO_LARGE};

/// A record as it lies in its input.
pub struct Raw {
    pub bytes: Vec<u8>,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// The record is all of the input.
    Whole,
    InStream {
        place: RecordPlace,
        is_compressed: bool,
    },
    #[cfg(feature = "tables")]
    Row(u64),
}

impl Place {
    /// Gives an error about the record's message its place in the input.
    pub fn locate(self, error: Error, layout: Layout) -> Error {
        match self {
            Self::Whole => error,
            // An offset in the message would not be one in the input.
            Self::InStream { place, is_compressed }
                if is_compressed || layout.has_header || layout.encoding.is_some() =>
            {
                error.with_record(place.number())
            }
            Self::InStream { place, .. } => place.locate(error),
            #[cfg(feature = "tables")]
            Self::Row(number) => error.with_record(number),
        }
    }

    /// The record's message, decompressed and decoded, and with Confluent's header if it has one.
    pub fn unwrap(
        self,
        bytes: protomirror::bytes::Bytes,
        layout: Layout,
    ) -> Result<protomirror::bytes::Bytes> {
        let invalid = |problem| Error::new(ErrorKind::InvalidProtocolBuffer, problem);
        Ok(match (self, layout.line_encoding()) {
            (Self::InStream { is_compressed: true, .. }, _) => {
                decompress(&bytes).map_err(invalid)?.into()
            }
            (_, Some(encoding)) => {
                encoding.decode_line(bytes.trim_ascii_end()).map_err(invalid)?.into()
            }
            _ if layout.framing == Framing::Lines => bytes.slice(..bytes.trim_ascii_end().len()),
            _ => bytes,
        })
    }
}

/// The header that names a frame's compression is not in the stream, so its own first bytes must do.
fn decompress(frame: &[u8]) -> Result<Vec<u8>, String> {
    use std::io::Read;

    let compression = Compression::detect(frame, Some(Compression::Zlib), false);
    let compression =
        compression.ok_or("the frame is compressed, but not with gzip, deflate or zstd")?;
    let mut bytes = Vec::new();
    let read = compression
        .decoder(frame)
        .and_then(|it| it.take(MAX_MESSAGE_SIZE + 1).read_to_end(&mut bytes));
    match read.map_err(|error| format!("the frame cannot be decompressed: {error}"))? as u64 {
        ..=MAX_MESSAGE_SIZE => Ok(bytes),
        _ => Err(TOO_LARGE.to_owned()),
    }
}

pub enum Records {
    One(Option<Input>),
    Stream(Box<StreamReader<'static, crate::io::ByteStream>>),
    #[cfg(feature = "tables")]
    Table(Box<protomirror_arrow::file::Messages>, u64),
}

impl Records {
    pub fn new(input: Input, framing: Framing) -> Self {
        match framing.of_stream() {
            Some(framing) => Self::Stream(Box::new(StreamReader::new(input.bytes, framing))),
            None => Self::One(Some(input)),
        }
    }

    pub fn next(&mut self) -> Result<Option<Raw>> {
        Ok(match self {
            Self::One(input) => match input.take() {
                Some(mut input) => Some(Raw { bytes: input.read_whole()?, place: Place::Whole }),
                None => None,
            },
            Self::Stream(reader) => reader.read_record()?.map(|record| {
                let place =
                    Place::InStream { place: record.place, is_compressed: record.is_compressed };
                Raw { bytes: record.bytes, place }
            }),
            #[cfg(feature = "tables")]
            Self::Table(messages, count) => {
                let Some(message) = messages.next().transpose()? else { return Ok(None) };
                let mut bytes = Vec::new();
                protomirror::reflect::MessageExt::write_to(&message, &mut bytes)?;
                *count += 1;
                Some(Raw { bytes, place: Place::Row(*count) })
            }
        })
    }
}
