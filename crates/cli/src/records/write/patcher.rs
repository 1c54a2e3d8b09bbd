//! Writes the output of an edit as a copy of the input, in which only the edited records differ.
//!
//! The copy has all that lies between the records too: blank lines, an array's brackets, Kafka's
//! tombstones and gRPC-Web's trailers.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use protomirror::util::StreamWriter;

use super::sink::{EMPTY_LINE, Sink};
use crate::failure::{Failure, Outcome, lock};
use crate::io::{ByteStream, Compression, Compressor, Format, Framing, Input};
use crate::records::read::Place;

/// The bytes of a stream that the reader has taken and the patcher has not handled yet.
type Backlog = Arc<Mutex<VecDeque<u8>>>;

pub struct Patcher {
    backlog: Backlog,
    /// The offset in the stream of the backlog's first byte.
    offset: u64,
    /// The encoding of text in the output.
    encoding: &'static Encoding,
    /// Whether an array's first element was set aside, which leaves the next comma without a use.
    drops_comma: bool,
}

impl Patcher {
    /// Starts to copy `input`, of which nothing has been read yet.
    pub fn new(input: &mut Input, sink: &mut Sink) -> Outcome<Self> {
        let backlog = Backlog::default();
        if sink.layout.is_stream() {
            let source = std::mem::replace(&mut input.bytes, Box::new(io::empty()));
            input.bytes = Box::new(Recorder { source, backlog: backlog.clone() });
        }
        // A program that reads a pipe expects UTF-8.
        let keeps_encoding = sink.output().is_file && sink.layout.whole_encoding().is_none();
        let encoding = if keeps_encoding { input.encoding } else { UTF_8 };
        let patcher = Self { backlog, offset: 0, encoding, drops_comma: false };
        patcher.put(if encoding == UTF_8 { b"" } else { "\u{feff}".as_bytes() }, sink)?;
        Ok(patcher)
    }

    /// Copies the input up to the end of `record`, with the `edited` message in its place if there
    /// is one.
    pub fn write(
        &mut self,
        (record, place): (&[u8], Place),
        edited: Option<&[u8]>,
        sink: &mut Sink,
    ) -> Outcome<()> {
        let Place::InStream { is_compressed, .. } = place else {
            return self.put(edited.unwrap_or(record), sink);
        };
        let (gap, frame) = self.take(record, place, sink.layout.framing);
        self.put(&gap, sink)?;
        let Some(edited) = edited else { return self.put(&frame, sink) };
        let frame = match (sink.layout.framing, sink.layout.format) {
            (Framing::Lines, format) => {
                let is_blank = format == Format::Txtpb && edited.trim_ascii().is_empty();
                let line = sink.encoded(if is_blank { EMPTY_LINE.as_bytes() } else { edited });
                Ok([&line, &record[record.trim_ascii_end().len()..]].concat())
            }
            _ if is_compressed => compressed_frame(edited, record),
            (framing, Format::Binpb) => plain_frame(edited, framing),
            _ => Ok(edited.to_vec()),
        };
        self.put(&frame.map_err(|error| Failure::writing(&sink.output().name, &error))?, sink)
    }

    /// Leaves out a record that was set aside, and with it the blanks or the comma before it.
    pub fn skip(&mut self, record: &[u8], place: Place, sink: &mut Sink) -> Outcome<()> {
        let was_first = self.drops_comma;
        let (gap, _) = self.take(record, place, sink.layout.framing);
        let opens_array = sink.layout.framing == Framing::Array && gap.contains(&b'[');
        self.drops_comma = opens_array || was_first;
        if opens_array || sink.layout.format == Format::Binpb {
            self.put(&gap, sink)
        } else {
            Ok(())
        }
    }

    /// Copies the input after its last record, and completes the output.
    pub fn finish(self, mut sink: Sink) -> Outcome<()> {
        self.put(lock(&self.backlog).make_contiguous(), &mut sink)?;
        sink.into_output().finish()
    }

    /// Takes from the backlog the bytes before a record's frame, and that frame.
    fn take(&mut self, record: &[u8], place: Place, framing: Framing) -> (Vec<u8>, Vec<u8>) {
        let Place::InStream { place, .. } = place else { return Default::default() };
        let start = (place.offset() - self.offset) as usize;
        let (header, trailer) = match framing {
            Framing::Delimited => (start, 0),
            Framing::Tfrecord => (12, 4),
            Framing::Grpc => (5, 0),
            Framing::Be32 => (4, 0),
            _ => (0, 0),
        };
        let mut gap: Vec<u8> =
            lock(&self.backlog).drain(..start + record.len() + trailer).collect();
        self.offset += gap.len() as u64;
        let frame = gap.split_off(start - header);
        if std::mem::take(&mut self.drops_comma) && gap.trim_ascii() == b"," {
            gap.clear();
        }
        (gap, frame)
    }

    fn put(&self, bytes: &[u8], sink: &mut Sink) -> Outcome<()> {
        if self.encoding == UTF_8 {
            return sink.put(bytes);
        }
        let order = if self.encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        sink.put(&Vec::from_iter(String::from_utf8_lossy(bytes).encode_utf16().flat_map(order)))
    }
}

fn plain_frame(message: &[u8], framing: Framing) -> io::Result<Vec<u8>> {
    let framing = framing.of_stream().ok_or(io::ErrorKind::Unsupported)?;
    let mut writer = StreamWriter::new(Vec::new(), framing);
    writer.write_record(message)?;
    Ok(writer.into_inner())
}

/// A gRPC frame for `message`, in the compression that the `old` record had.
fn compressed_frame(message: &[u8], old: &[u8]) -> io::Result<Vec<u8>> {
    let compression = Compression::detect(old, Some(Compression::Zlib), false);
    let mut compressor = Compressor::new(Vec::new(), compression)?;
    compressor.write_all(message)?;
    let mut frame = plain_frame(&compressor.finish()?, Framing::Grpc)?;
    frame[0] = 1;
    Ok(frame)
}

/// A reader that keeps a copy of the bytes that are taken from it.
struct Recorder {
    source: ByteStream,
    backlog: Backlog,
}

impl Read for Recorder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for Recorder {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.source.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        // These bytes are in the buffer, so asking for them again reads nothing.
        if len > 0
            && let Ok(buffered) = self.source.fill_buf()
        {
            lock(&self.backlog).extend(&buffered[..len]);
        }
        self.source.consume(len);
    }
}
