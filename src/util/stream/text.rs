//! Reads the records of JSON and YAML streams.

use std::io::{BufRead, ErrorKind};

use super::json_values::{Position, Splitter};
use super::{Framing, Record, StreamReader};
use crate::Result;
use crate::textual::{Stops, only};

impl<R: BufRead> StreamReader<'_, R> {
    pub(super) fn json_value(&mut self) -> Result<Option<Record>> {
        let mut splitter = Splitter { input: &mut self.input, position: &mut self.position };
        let has_value = match self.framing {
            Framing::JsonArray => splitter.seek_element(&mut self.in_array)?,
            _ => splitter.seek_value()?,
        };
        let position = *splitter.position;
        let value = has_value.then(|| splitter.value(self.binary.size_limit)).transpose()?;
        Ok(value.map(|bytes| self.text_ending_here(bytes, 0, position)))
    }

    /// Reads the next line that is not blank.
    pub(super) fn line(&mut self) -> Result<Option<Record>> {
        loop {
            let position = self.position;
            match self.any_line()? {
                line if line.is_empty() => return Ok(None),
                line if without_mark(&line).trim_ascii().is_empty() => {}
                line => return Ok(Some(self.text_ending_here(line, 0, position))),
            }
        }
    }

    /// Reads the next YAML document that has content. It ends at a line that starts with `---` or
    /// `...`, which YAML allows nowhere inside a document.
    #[cfg(feature = "yaml")]
    pub(super) fn yaml_document(&mut self) -> Result<Option<Record>> {
        let (mut document, mut has_content) = (Vec::new(), false);
        let mut position = self.position;
        position.lines -= u64::from(!self.next_line.is_empty());
        loop {
            let line = match std::mem::take(&mut self.next_line) {
                kept if kept.is_empty() => self.any_line()?,
                kept => kept,
            };
            let after = |marker: &[u8]| {
                let rest = without_mark(&line).strip_prefix(marker);
                rest.filter(|it| it.first().is_none_or(u8::is_ascii_whitespace))
            };
            let (start, end) = (after(b"---"), after(b"..."));
            if has_content && (line.is_empty() || start.or(end).is_some()) {
                let record = self.text_ending_here(document, line.len() as u64, position);
                self.next_line = line;
                return Ok(Some(record));
            }
            let rest = start.or(end).unwrap_or(without_mark(&line)).trim_ascii();
            has_content |= !matches!(rest, [] | [b'#' | b'%', ..]);
            if line.is_empty() {
                return Ok(None);
            }
            document.extend(line);
            self.binary.check_size(document.len())?;
        }
    }

    /// Reads a line with its ending, which is LF, CRLF or CR. At the end of the input, the line is
    /// empty.
    fn any_line(&mut self) -> Result<Vec<u8>> {
        const ENDINGS: Stops<2> = Stops([only(b'\n'), only(b'\r')]);
        let mut line = Vec::new();
        self.position.lines += 1;
        while line.last() != Some(&b'\n') {
            let buffer = match self.input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                other => other?,
            };
            let len = match line.last() {
                Some(b'\r') => usize::from(buffer.starts_with(b"\n")),
                _ => {
                    let content = ENDINGS.run_len(buffer);
                    self.binary.check_size(line.len() + content)?;
                    buffer.len().min(content + 1)
                }
            };
            if len == 0 {
                break;
            }
            line.extend(&buffer[..len]);
            self.input.consume(len);
        }
        Ok(line)
    }

    fn text_ending_here(&self, bytes: Vec<u8>, trailer: u64, start: Position) -> Record {
        let mut record = self.ending_here(bytes, trailer);
        record.place.position = start;
        record
    }
}

pub(super) fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}
