//! Frames encoded records and writes them to the output.

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use protomirror::util::{self, StreamWriter};
use protomirror::{text, yaml};

use crate::args::{OutputConfig, Purpose};
use crate::failure::{Failure, Outcome};
use crate::io::{
    Compression, EMPTY, Format, Input, Layout, MAX_MESSAGE_SIZE, Output, TOO_LARGE, file_size,
};
use crate::records::read::{Inputs, Origin, Place};
use crate::schema::Subject;

/// The line of text for an empty message, since a blank line is no record.
pub const EMPTY_LINE: &str = "# empty";

/// An output that takes whole records.
pub struct Sink {
    pub layout: Layout,
    writer: StreamWriter<'static, Output>,
    separator: Separator,
    /// Whether a second record is refused, because the file would read back as one message.
    takes_one: bool,
    records: u64,
    #[cfg(feature = "tables")]
    table: Option<super::table::Table>,
}

/// The mark between messages that have no framing. Only text of many lines needs one.
enum Separator {
    None,
    BlankLine,
    Number,
}

impl Sink {
    /// Opens the output for the records of `inputs`. A file that was the input keeps its
    /// compression.
    pub fn open(config: &Arc<OutputConfig>, inputs: &Inputs) -> Outcome<Self> {
        let (input, path) = (inputs.joint_layout(), config.path.as_deref());
        let layout = config.layout(input)?;
        let old = config.replaces_input.then(|| Input::open(path, input)).transpose()?;
        let mut output = Self::open_output(config, old.and_then(|it| it.compression))?;
        let paths = || inputs.config.files.iter().map(|it| it.path.as_deref());
        if input.is_stream() {
            paths().for_each(|path| output.keep_pace_with(path));
        }
        // A bar between lines of output would garble them.
        if input.is_stream() && (!output.is_terminal || config.purpose == Purpose::Count) {
            inputs.watch.show_progress(|| paths().map(file_size).sum());
        }
        let mut sink = Self::new(output, config, layout, input.is_stream())?;
        sink.takes_one &= !(config.replaces_input && layout == input);
        Ok(sink)
    }

    /// Opens the file or the stream that `config` names. A folder is only checked: its table makes it.
    pub fn open_output(config: &OutputConfig, compression: Option<Compression>) -> Outcome<Output> {
        #[cfg(feature = "tables")]
        if let Some(folder) =
            config.path.as_deref().filter(|_| !config.write.partition_by.is_empty())
        {
            let name = folder.display();
            crate::io::FolderDraft::check(folder).map_err(|it| Failure::writing(&name, &it))?;
            return Output::unused(name);
        }
        Output::open_with(config.path.as_deref(), compression)
    }

    /// `is_stream` says whether the records are numbered where they have no framing.
    pub fn new(
        output: Output,
        config: &Arc<OutputConfig>,
        layout: Layout,
        is_stream: bool,
    ) -> Outcome<Self> {
        let is_binary = layout.format.is_binary() && layout.encoding.is_none();
        let output = if is_binary { output.for_binary()? } else { output };
        let is_text = layout.format == Format::Txtpb;
        Ok(Self {
            takes_one: is_text && output.is_file && config.write.out_framing.is_none(),
            separator: match is_text && !config.is_compact(layout) {
                true if is_stream => Separator::Number,
                true => Separator::BlankLine,
                false => Separator::None,
            },
            #[cfg(feature = "tables")]
            table: layout.format.is_table().then(|| super::table::Table::new(config.clone())),
            ..Self::plain(output, layout)
        })
    }

    /// A sink that only frames.
    pub fn plain(output: Output, layout: Layout) -> Self {
        let framing = layout.framing.of_stream().unwrap_or(util::Framing::Delimited);
        Self {
            layout,
            writer: StreamWriter::new(output.encoded_in(layout.whole_encoding()), framing),
            separator: Separator::None,
            takes_one: false,
            records: 0,
            #[cfg(feature = "tables")]
            table: None,
        }
    }

    pub fn output(&mut self) -> &mut Output {
        self.writer.get_mut()
    }

    pub(super) fn into_output(self) -> Output {
        self.writer.into_inner()
    }

    /// Makes a table keep the columns of its input, and add those for `written`.
    #[cfg(feature = "tables")]
    pub fn rewrite_table(&mut self, written: Vec<protomirror::util::FieldPath>) {
        self.table.iter_mut().for_each(|it| it.rewritten = Some(written.clone()));
    }

    /// Writes an encoded message, which came from the record at `source` if it came from an input. The
    /// inner error is about the message, which a table may refuse.
    #[cfg_attr(not(feature = "tables"), allow(unused_variables))]
    pub fn write_message(
        &mut self,
        record: &[u8],
        subject: &Subject,
        source: Option<(&Origin, Place)>,
    ) -> Outcome<protomirror::Result<()>> {
        #[cfg(feature = "tables")]
        if let Some(table) = &mut self.table {
            return table.write(record, subject, source, self.writer.get_mut());
        }
        self.write(&self.encoded(record)).map(Ok)
    }

    /// Writes a line that is no message: a scalar, a row of CSV or a count.
    pub fn write_line(&mut self, line: &[u8]) -> Outcome<()> {
        self.put(&self.encoded(line)).and_then(|()| self.put(b"\n"))
    }

    /// `bytes` in base64 or hex, if the output encodes each line.
    pub(super) fn encoded<'b>(&self, bytes: &'b [u8]) -> std::borrow::Cow<'b, [u8]> {
        match self.layout.line_encoding() {
            Some(_) if bytes.is_empty() => EMPTY.into(),
            Some(encoding) => encoding.encode(bytes).into(),
            None => bytes.into(),
        }
    }

    /// Frames a record. The next [`flush`](Self::flush) passes it on.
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
        let output = self.output();
        output.write_all(bytes).map_err(|error| Failure::writing(&output.name, &error))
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

    /// Passes on what has been written, if a reader may be waiting for it.
    pub fn flush(&mut self) -> Outcome<()> {
        self.output().put([])
    }

    /// Completes the output. `subject` gives a table with no rows its columns.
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

/// Fails if the output would replace an input that has more in it than its messages, which are all
/// that printing afresh keeps.
pub fn check_replaceable(config: &OutputConfig, input: Layout) -> Outcome<()> {
    let is_edit = config.replaces_input && config.purpose == Purpose::Edit;
    if is_edit && input.format.is_table() && config.read.ignore_unknown && !config.rewrites_table {
        return Err(Failure::usage(
            "new columns would lose those that --ignore-unknown passes over; write to another file",
        ));
    }
    if !config.replaces_input || !matches!(input.format, Format::Txtpb | Format::Yaml) {
        return Ok(());
    }
    let mut old = Input::open(config.path.as_deref(), input)?;
    let lost = if input.format == Format::Txtpb {
        let is_ours = |line: &[u8]| input.is_stream() && line.trim_ascii() == EMPTY_LINE.as_bytes();
        let mut lines = old.bytes.split(b'\n');
        let found =
            lines.find(|it| it.as_ref().map_or(true, |it| !is_ours(it) && text::has_comments(it)));
        found.transpose().map_err(|it| Failure::at(&old.name, it))?.map(|_| "its comments")
    } else if yaml::has_comments_or_aliases(old.read_all()?)
        .map_err(|it| Failure::at(&old.name, it))?
    {
        Some("its comments or aliases")
    } else {
        config.read.ignore_unknown.then_some("the fields that --ignore-unknown passes over")
    };
    let Some(lost) = lost else { return Ok(()) };
    Err(Failure::at(&old.name, format!("replacing it would lose {lost}; write to another file")))
}
