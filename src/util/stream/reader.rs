//! Reads the records of a stream. Memory grows with the bytes that arrive, never with a length
//! that is declared.

use std::io::{self, BufRead};

use super::json_values::{InArray, Position};
use super::{Framing, Record, RecordPlace};
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{GeneratedMessage, ParseOptions};
use crate::wire::frame;
use crate::{Error, Result, json};

/// Reads one message at a time, and holds no more than that in memory.
///
/// An error has the [record's number](crate::Error::record), and the offset or line in the whole stream.
/// After a record that is framed well but does not parse, reading can go on. After any other error
/// the stream has ended.
///
/// ```
/// use protomirror::util::{Framing, StreamReader, StreamWriter};
/// use protomirror::well_known::{Duration, durations};
///
/// let mut writer = StreamWriter::new(Vec::new(), Framing::TfRecord);
/// writer.write(&durations::from_seconds(90)?)?;
/// let file = writer.finish()?;
///
/// let mut reader = StreamReader::new(&file[..], Framing::TfRecord);
/// assert_eq!(reader.read::<Duration>()?.map(|duration| duration.seconds), Some(90));
/// assert!(reader.read::<Duration>()?.is_none());
/// # Ok::<(), protomirror::Error>(())
/// ```
#[derive(Debug)]
pub struct StreamReader<'r, R> {
    /// The input. Its limit falls as bytes are read, which gives the offset.
    pub(super) input: io::Take<R>,
    pub(super) framing: Framing,
    pub(super) binary: ParseOptions<'r>,
    json: json::Parser<'r>,
    pub(super) decompress: fn(&[u8]) -> Result<Vec<u8>>,
    records: u64,
    pub(super) tombstones: u64,
    pub(super) position: Position,
    pub(super) in_array: InArray,
    /// The marker line that ended the last YAML document, and starts the next.
    #[cfg(feature = "yaml")]
    pub(super) next_line: Vec<u8>,
    has_failed: bool,
}

impl<'r, R: BufRead> StreamReader<'r, R> {
    /// A reader with the default options.
    pub fn new(input: R, framing: Framing) -> Self {
        Self {
            input: input.take(u64::MAX),
            framing,
            binary: ParseOptions::new(),
            json: json::parser(),
            decompress: |_| {
                Err(Error::unsupported("the frame is compressed; give `with_decompressor`"))
            },
            records: 0,
            tombstones: 0,
            position: Position::default(),
            in_array: InArray::default(),
            #[cfg(feature = "yaml")]
            next_line: Vec::new(),
            has_failed: false,
        }
    }

    /// Sets the options for parsing binary records. Their size limit holds for JSON and YAML too.
    #[must_use]
    pub fn with_options(self, options: impl Into<ParseOptions<'r>>) -> Self {
        Self { binary: options.into(), ..self }
    }

    /// Sets the parser for JSON and YAML records.
    #[must_use]
    pub fn with_json_parser(self, parser: json::Parser<'r>) -> Self {
        Self { json: parser, ..self }
    }

    /// Sets the function that expands a compressed gRPC frame, be it a message or gRPC-Web's trailers.
    /// Without one, such a frame is an error, except a message that `read_record` gives as it is.
    #[must_use]
    pub fn with_decompressor(self, decompress: fn(&[u8]) -> Result<Vec<u8>>) -> Self {
        Self { decompress, ..self }
    }

    /// The next message, or `None` at the end of the stream.
    pub fn read<M: GeneratedMessage>(&mut self) -> Result<Option<M>> {
        let (framing, options, json) = (self.framing, self.binary, self.json);
        self.read_with(|record| match framing {
            #[cfg(feature = "yaml")]
            Framing::YamlDocuments => crate::yaml::parse(record, json),
            _ if framing.is_json() => json.parse(record),
            _ => M::parse_from_with(record, options),
        })
    }

    /// The next message as a dynamic one, or `None` at the end of the stream.
    pub fn read_dynamic(&mut self, message_type: &Descriptor) -> Result<Option<DynamicMessage>> {
        let (framing, options, json) = (self.framing, self.binary, self.json);
        self.read_with(|record| match framing {
            #[cfg(feature = "yaml")]
            Framing::YamlDocuments => crate::yaml::parse_dynamic(message_type, record, json),
            _ if framing.is_json() => json.parse_dynamic(message_type, record),
            _ => DynamicMessage::parse_from_with(message_type, record, options),
        })
    }

    /// Reads the next record, and hands its bytes to `parse`. Returns `None` at the end of the
    /// stream. An error from `parse` is given its place in the stream.
    pub fn read_with<T>(&mut self, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<Option<T>> {
        let Some(Record { mut bytes, is_compressed, place }) = self.read_record()? else {
            return Ok(None);
        };
        if self.framing == Framing::JsonLines {
            bytes.truncate(bytes.trim_ascii_end().len());
        }
        let parsed = match is_compressed {
            true => (self.decompress)(&bytes).and_then(parse),
            false => parse(bytes),
        };
        parsed.map(Some).map_err(|error| place.locate(error))
    }

    /// Reads the next record without parsing it, so that another thread can. Returns `None` at the
    /// end of the stream.
    pub fn read_record(&mut self) -> Result<Option<Record>> {
        if self.has_failed {
            return Ok(None);
        }
        let (number, start) = (self.records + 1, self.offset());
        let record = match self.framing {
            Framing::Delimited => frame::read_frame(&mut self.input, self.binary.size_limit)
                .map(|it| it.map(|bytes| self.ending_here(bytes, 0))),
            #[cfg(feature = "tfrecord")]
            Framing::TfRecord => self.tf_record(),
            Framing::Be32 => self.be32_record(),
            Framing::Grpc => self.grpc_frame(),
            #[cfg(feature = "yaml")]
            Framing::YamlDocuments => self.yaml_document(),
            Framing::JsonLines => self.line(),
            Framing::JsonValues | Framing::JsonArray => self.json_value(),
        };
        self.has_failed = record.is_err();
        let record = record.map_err(|error| error.in_record(number, start, (0, 0)))?;
        self.records += u64::from(record.is_some());
        Ok(record)
    }

    /// The number of records that have been read.
    pub fn records_read(&self) -> u64 {
        self.records
    }

    /// The number of Kafka's tombstones that have been passed over.
    pub fn tombstones_read(&self) -> u64 {
        self.tombstones
    }

    /// The number of bytes that have been taken from the input.
    pub fn offset(&self) -> u64 {
        u64::MAX - self.input.limit()
    }

    /// The input, at the start of the next record.
    pub fn into_inner(self) -> R {
        self.input.into_inner()
    }

    /// Makes the record for `bytes`, which have just been read along with `trailer` more bytes.
    pub(super) fn ending_here(&self, bytes: Vec<u8>, trailer: u64) -> Record {
        let offset = self.offset() - trailer - bytes.len() as u64;
        let place = RecordPlace { number: self.records + 1, offset, position: Position::default() };
        Record { bytes, is_compressed: false, place }
    }
}
