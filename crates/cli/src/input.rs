//! Opens a file or standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::path::Path;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::failure::{Failure, Outcome};
use crate::format::{file_of, is_gzip_name};

/// No protobuf runtime reads a larger message.
const MAX_MESSAGE_SIZE: u64 = i32::MAX as u64;

/// A stream that is done sooner than this needs no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

const BUFFER_SIZE: usize = 64 * 1024;

pub struct Input {
    /// What errors call the input.
    pub name: String,
    /// The bytes, decompressed.
    pub bytes: Box<dyn BufRead>,
}

impl Input {
    pub fn open(path: Option<&Path>, shows_progress: bool) -> Outcome<Self> {
        let path = file_of(path);
        let name = path.map_or("standard input".to_owned(), |path| path.display().to_string());
        match open_bytes(path, shows_progress && io::stderr().is_terminal()) {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(error) => Err(Failure::at(name, error)),
        }
    }

    pub fn read_all(&mut self) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.bytes.by_ref().take(MAX_MESSAGE_SIZE + 1).read_to_end(&mut bytes) {
            Ok(len) if len as u64 <= MAX_MESSAGE_SIZE => Ok(bytes),
            Ok(_) => Err(Failure::at(&self.name, "one message cannot have 2 GiB or more")),
            Err(error) => Err(Failure::at(&self.name, error)),
        }
    }
}

fn open_bytes(path: Option<&Path>, shows_progress: bool) -> io::Result<Box<dyn BufRead>> {
    let (mut source, len): (Box<dyn Read>, _) = match path.map(File::open).transpose()? {
        Some(file) => {
            let metadata = file.metadata()?;
            (Box::new(file), metadata.is_file().then_some(metadata.len()))
        }
        None => (Box::new(io::stdin().lock()), None),
    };
    if shows_progress {
        source = Box::new(Progress::new(source, len));
    }
    let mut source = BufReader::with_capacity(BUFFER_SIZE, source);
    // Only what might be gzip waits for a whole header, so a short first record is not held up.
    let mut header = Vec::new();
    if source.fill_buf()?.first() == Some(&0x1f) {
        source.by_ref().take(10).read_to_end(&mut header)?;
    }
    let is_gzip = is_gzip_header(&header)
        || path.is_some_and(is_gzip_name) && header.starts_with(&[0x1f, 0x8b]);
    let source = Cursor::new(header).chain(source);
    Ok(match is_gzip {
        true => Box::new(BufReader::with_capacity(BUFFER_SIZE, MultiGzDecoder::new(source))),
        false => Box::new(source),
    })
}

/// No message starts like gzip, but a record's length can, so all of the header must be plausible.
fn is_gzip_header(header: &[u8]) -> bool {
    matches!(header, [0x1f, 0x8b, 8, 0..0x20, _, _, _, _, 0 | 2 | 4, 0..=19 | 255])
}

/// Shows on standard error how much has been read, once that has taken a while.
struct Progress<R> {
    source: R,
    bar: ProgressBar,
    is_shown: bool,
}

impl<R> Progress<R> {
    fn new(source: R, len: Option<u64>) -> Self {
        let template = match len {
            Some(_) => "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{spinner} {bytes}, {bytes_per_sec}",
        };
        let bar = ProgressBar::with_draw_target(len, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
            .with_finish(ProgressFinish::AndClear);
        Self { source, bar, is_shown: false }
    }
}

impl<R: Read> Read for Progress<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        if !self.is_shown && self.bar.elapsed() > PROGRESS_DELAY {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.is_shown = true;
        }
        self.bar.inc(len as u64);
        Ok(len)
    }
}
