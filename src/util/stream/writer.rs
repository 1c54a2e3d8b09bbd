//! Writes the records of a stream.

use std::io::Write;

use super::Framing;
use crate::reflect::MessageOrBuilder;
use crate::wire::frame::check_writable;
use crate::wire::varint;
use crate::{Error, Result, json};

#[cfg(feature = "tfrecord")]
use super::masked_crc;

/// Writes one message at a time. A message that cannot be printed writes nothing.
///
/// It does not buffer, so give it a [`BufWriter`](std::io::BufWriter) rather than a file.
#[derive(Debug)]
pub struct StreamWriter<'r, W> {
    output: W,
    framing: Framing,
    json: json::Printer<'r>,
    header: Vec<u8>,
    is_empty: bool,
}

impl<'r, W: Write> StreamWriter<'r, W> {
    /// A writer with the default options.
    pub fn new(output: W, framing: Framing) -> Self {
        Self { output, framing, json: json::printer(), header: Vec::new(), is_empty: true }
    }

    /// Sets the printer for JSON and YAML records. JSON lines are compact whatever the printer
    /// says.
    #[must_use]
    pub fn with_json_printer(self, printer: json::Printer<'r>) -> Self {
        Self { json: printer, ..self }
    }

    /// Writes a message as the next record.
    pub fn write(&mut self, message: impl MessageOrBuilder) -> Result<()> {
        let record = match self.framing {
            Framing::JsonLines => {
                self.json.omitting_insignificant_whitespace().print(message)?.into()
            }
            #[cfg(feature = "yaml")]
            Framing::YamlDocuments => crate::yaml::print(message, self.json)?.into(),
            framing if framing.is_json() => self.json.print(message)?.into(),
            _ => message.as_message_ref().try_to_byte_array()?,
        };
        self.write_record(&record)
    }

    /// Frames bytes that are encoded already. A line must not have a newline of its own.
    pub fn write_record(&mut self, #[allow(unused_mut)] mut record: &[u8]) -> Result<()> {
        check_writable(record.len())?;
        let len = record.len() as u64;
        self.header.clear();
        let trailer: &[u8] = match self.framing {
            Framing::Delimited => {
                varint::append(len, &mut self.header);
                &[]
            }
            #[cfg(feature = "tfrecord")]
            Framing::TfRecord => {
                self.header.extend(len.to_le_bytes());
                self.header.extend(masked_crc(&len.to_le_bytes()));
                &masked_crc(record)
            }
            Framing::Be32 => {
                self.header.extend((len as u32).to_be_bytes());
                &[]
            }
            Framing::Grpc => {
                self.header.push(0);
                self.header.extend((len as u32).to_be_bytes());
                &[]
            }
            #[cfg(feature = "yaml")]
            Framing::YamlDocuments => {
                record = super::text::without_mark(record);
                let mut lines = record.split(|byte| matches!(byte, b'\n' | b'\r'));
                match lines.find(|it| !matches!(it.trim_ascii(), [] | [b'#', ..])) {
                    Some([b'-', b'-', b'-'] | [b'-', b'-', b'-', b' ' | b'\t', ..]) => {}
                    // A directive may only follow the end of a document.
                    Some([b'%', ..]) if !self.is_empty => self.header.extend(b"...\n"),
                    Some([b'%', ..]) => {}
                    _ => self.header.extend(b"---\n"),
                }
                if record.ends_with(b"\n") { b"" } else { b"\n" }
            }
            Framing::JsonLines
                if record.contains(&b'\n') || record.trim_ascii_end().contains(&b'\r') =>
            {
                return Err(Error::illegal_argument("expected one line, found a newline in it"));
            }
            Framing::JsonLines | Framing::JsonValues => b"\n",
            Framing::JsonArray => {
                self.header.extend(if self.is_empty { b"[\n" } else { b",\n" });
                &[]
            }
        };
        self.is_empty = false;
        [&self.header, record, trailer].iter().try_for_each(|part| self.output.write_all(part))?;
        Ok(())
    }

    /// The output, which the caller may flush or write to.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.output
    }

    /// Returns the output without closing a JSON array or flushing.
    pub fn into_inner(self) -> W {
        self.output
    }

    /// Ends an array, flushes the output, and gives it back.
    pub fn finish(mut self) -> Result<W> {
        if self.framing == Framing::JsonArray {
            self.output.write_all(if self.is_empty { b"[]\n" } else { b"\n]\n" })?;
        }
        self.output.flush()?;
        Ok(self.output)
    }
}
