//! The interface between a command and the pipeline.

use protomirror::Result;
use protomirror::util::FieldPath;

use crate::failure::Outcome;
use crate::records::read::Decoded;
use crate::records::write::Encoder;
use crate::schema::Subject;

/// A command's work on each record. A stream may have several types, so each gets its own job.
pub trait Task: Send + Sync + 'static {
    /// Makes the job for one type, or fails if the command line does not fit that type.
    fn job<'s>(&'s self, subject: &'s Subject, encoder: Encoder<'s>) -> Outcome<Job<'s>>;

    /// The line that comes before the first record's output.
    fn header(&self) -> Option<Vec<u8>> {
        None
    }

    /// Whether the job reads fields by their paths, and under a wrong type would see only defaults.
    fn reads_values(&self) -> bool {
        false
    }

    /// The paths that the job reads, unless it needs whole messages.
    fn paths_read(&self, _: &Subject) -> Outcome<Option<Vec<FieldPath>>> {
        Ok(None)
    }

    /// The paths at which the job sets values.
    #[cfg_attr(not(feature = "tables"), allow(dead_code))]
    fn paths_written(&self, _: &Subject) -> Outcome<Vec<FieldPath>> {
        Ok(Vec::new())
    }

    /// Whether the output is a copy of the one input. A job then adds a piece only for a message
    /// that it has changed.
    fn patches_input(&self) -> bool {
        false
    }
}

/// Adds one message's output to the pieces.
pub type Job<'s> = Box<dyn FnMut(Decoded<'_>, &mut Pieces) -> Result<()> + 's>;

/// The output of a run of records, in one buffer.
#[derive(Default)]
pub struct Pieces {
    pub(super) bytes: Vec<u8>,
    /// The end of each piece in `bytes`, and its kind.
    pub(super) ends: Vec<(usize, Kind)>,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// A piece that is framed as a message is.
    Record,
    /// A line of text, and how many of its cells got an apostrophe.
    Line { changed_cells: u32 },
}

impl Pieces {
    /// Adds a piece that is framed as a message is.
    pub fn record(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        write(&mut self.bytes).map(|()| self.ends.push((self.bytes.len(), Kind::Record)))
    }

    pub fn record_of(&mut self, bytes: impl AsRef<[u8]>) {
        self.bytes.extend(bytes.as_ref());
        self.ends.push((self.bytes.len(), Kind::Record));
    }

    /// Adds a line, without its ending.
    pub fn line(&mut self, line: impl AsRef<[u8]>) {
        self.row(line, 0);
    }

    /// Adds a line of CSV, in which `changed_cells` differ from their values.
    pub fn row(&mut self, line: impl AsRef<[u8]>, changed_cells: u32) {
        self.bytes.extend(line.as_ref());
        self.ends.push((self.bytes.len(), Kind::Line { changed_cells }));
    }

    pub(super) fn get(&self, index: usize) -> (&[u8], Kind) {
        let (end, kind) = self.ends[index];
        (&self.bytes[self.start_of(index)..end], kind)
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.bytes.truncate(self.start_of(len));
        self.ends.truncate(len);
    }

    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before].0)
    }
}
