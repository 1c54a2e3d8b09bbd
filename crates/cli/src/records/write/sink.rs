//! Frames and writes what an [`Encoder`](super::Encoder) gave.

use std::io::{self, Write};

use protomirror::util::{self, StreamWriter};

use super::WriteArgs;
use crate::failure::{Failure, Outcome};
use crate::io::{EMPTY, Format, Layout, MAX_MESSAGE_SIZE, Output, TOO_LARGE};
use crate::records::read::ReadArgs;
use crate::schema::Subject;

/// A blank line is no record, so an empty message needs something to stand for it.
pub const EMPTY_LINE: &str = "# empty";

pub struct Sink {
    pub layout: Layout,
    /// Several messages in a text file would read back as one, so they have to be asked for.
    pub(super) takes_one: bool,
    writer: StreamWriter<'static, Output>,
    separator: Separator,
    records: u64,
    #[cfg(feature = "tables")]
    table: Option<super::table::Table>,
}

/// What keeps messages apart that have no framing. Only text of many lines needs anything.
enum Separator {
    None,
    BlankLine,
    Number,
}

impl Sink {
    #[cfg_attr(not(feature = "tables"), allow(unused_variables))]
    pub(super) fn new(
        output: Output,
        layout: Layout,
        is_stream: bool,
        args: &'static WriteArgs,
        read: &'static ReadArgs,
    ) -> Outcome<Self> {
        let is_binary = layout.format.is_binary() && layout.encoding.is_none();
        let output = if is_binary { output.for_binary()? } else { output };
        let is_text = layout.format == Format::Txtpb;
        Ok(Self {
            takes_one: is_text && output.is_file && args.out_framing.is_none(),
            separator: match is_text && !args.is_compact(layout) {
                true if is_stream => Separator::Number,
                true => Separator::BlankLine,
                false => Separator::None,
            },
            #[cfg(feature = "tables")]
            table: layout
                .format
                .is_table()
                .then(|| super::table::Table::new(layout.format, args, read)),
            ..Self::plain(output, layout)
        })
    }

    /// One that only frames.
    pub fn plain(output: Output, layout: Layout) -> Self {
        let framing = layout.framing.of_stream().unwrap_or(util::Framing::Delimited);
        Self {
            layout,
            takes_one: false,
            writer: StreamWriter::new(output.encoded_in(layout.whole_encoding()), framing),
            separator: Separator::None,
            records: 0,
            #[cfg(feature = "tables")]
            table: None,
        }
    }

    pub fn output(&mut self) -> &mut Output {
        self.writer.get_mut()
    }

    pub fn into_output(self) -> Output {
        self.writer.into_inner()
    }

    /// The inner error is about the message, which a table may be unable to hold.
    #[cfg_attr(not(feature = "tables"), allow(unused_variables))]
    pub fn write_message(
        &mut self,
        record: &[u8],
        subject: &Subject,
    ) -> Outcome<protomirror::Result<()>> {
        #[cfg(feature = "tables")]
        if let Some(table) = &mut self.table {
            return table.write(record, subject, self.writer.get_mut());
        }
        match self.layout.line_encoding() {
            Some(_) if record.is_empty() => self.write(EMPTY),
            Some(encoding) => self.write(&encoding.encode(record)),
            None => self.write(record),
        }
        .map(Ok)
    }

    /// Frames a record. It is passed on by the next [`flush`](Self::flush).
    pub fn write(&mut self, record: &[u8]) -> Outcome<()> {
        self.records += 1;
        if self.takes_one && self.records > 1 {
            return Err(Failure::usage(format_args!(
                "the messages in {} would read back as one; give --out-framing lines, or none",
                self.output().name
            )));
        }
        if self.output().is_file && record.len() as u64 > MAX_MESSAGE_SIZE {
            return Err(Failure::at(&self.output().name, TOO_LARGE));
        }
        self.frame(record).map_err(|error| Failure::writing(&self.output().name, &error))
    }

    /// Writes bytes with no framing.
    pub fn put(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.output()
            .write_all(bytes)
            .map_err(|error| Failure::writing(&self.output().name, &error))
    }

    fn frame(&mut self, record: &[u8]) -> io::Result<()> {
        let output = self.writer.get_mut();
        match (self.layout.is_stream(), self.layout.format) {
            (true, Format::Txtpb) if record.is_empty() => writeln!(output, "{EMPTY_LINE}"),
            (true, _) => Ok(self.writer.write_record(record)?),
            (false, Format::Binpb) => output.write_all(record),
            (false, _) => {
                match self.separator {
                    Separator::Number => writeln!(output, "# record {}", self.records)?,
                    Separator::BlankLine if self.records > 1 => writeln!(output)?,
                    _ => {}
                }
                output.write_all(record)?;
                output.write_all(if matches!(record, [] | [.., b'\n']) { b"" } else { b"\n" })
            }
        }
    }

    /// Passes on what has been written, if someone may be waiting for it.
    pub fn flush(&mut self) -> Outcome<()> {
        self.output().put([])
    }

    /// `subject` gives a table with no rows its columns.
    #[cfg_attr(not(feature = "tables"), allow(unused_variables, unused_mut))]
    pub fn finish(mut self, subject: Option<&Subject>) -> Outcome<()> {
        #[cfg(feature = "tables")]
        if let Some(table) = self.table.take() {
            table.finish(subject, self.writer.get_mut())?;
        }
        let name = self.output().name.clone();
        self.writer.finish().map_err(|error| Failure::writing(name, &error.into()))?.finish()
    }
}
