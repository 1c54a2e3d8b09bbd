//! Opens a file or standard input.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytes;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use same_file::Handle;

use super::compression::Compression;
use super::layout::{Framing, Layout, file_of};
use crate::failure::{Failure, Outcome};

/// No protobuf runtime reads a larger message, and the library holds text and JSON to it too.
pub const MAX_MESSAGE_SIZE: u64 = i32::MAX as u64;
pub const TOO_LARGE: &str = "one message cannot have 2 GiB or more";

/// A stream that is done sooner than this needs no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

const BUFFER_SIZE: usize = 64 * 1024;

/// How much of an input's start is kept, to try other layouts on if it does not parse.
pub const SAMPLE_SIZE: usize = 1 << 20;

pub type ByteStream = Box<dyn BufRead + Send>;

/// What is told of the reading of an input.
#[derive(Default)]
pub struct Watch {
    pub shows_progress: OnceLock<()>,
    /// The bar that is on the screen.
    bar: Mutex<Option<ProgressBar>>,
    /// Runs before each read, which may be long in coming back.
    pub before_read: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

impl Watch {
    /// The thread that reads may never get to drop its bar.
    pub fn clear_progress(&self) {
        self.bar
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .inspect(|it| it.finish_and_clear());
    }
}

pub struct Input {
    /// What errors call the input.
    pub name: String,
    /// The bytes, decompressed and decoded, and in UTF-8 if they are text.
    pub bytes: ByteStream,
    pub compression: Option<Compression>,
    pub encoding: &'static Encoding,
    /// The first bytes that have been read, decompressed.
    pub sample: Arc<Mutex<Vec<u8>>>,
    /// The number of bytes, if they are stored in a file as they are.
    pub len: Option<u64>,
}

impl Input {
    pub fn open(path: Option<&Path>, layout: Layout) -> Outcome<Self> {
        Self::open_watched(path, layout, Arc::default())
    }

    pub fn open_watched(path: Option<&Path>, layout: Layout, watch: Arc<Watch>) -> Outcome<Self> {
        let path = file_of(path);
        let name = path.map_or("standard input".to_owned(), |path| path.display().to_string());
        let open = || {
            let source: Box<dyn Read + Send> = match path {
                Some(path) => Box::new(File::open(path)?),
                None => Box::new(io::stdin()),
            };
            let len = regular_file(path).and_then(|it| Some(it.as_file().metadata().ok()?.len()));
            let named = path.and_then(|path| Compression::named(path).ok()?);
            let input = Self::new(
                &name,
                buffered(Watched { source, watch, len, bar: None }),
                named,
                layout,
            )?;
            Ok(Self {
                len: len.filter(|_| input.compression.is_none() && layout.encoding.is_none()),
                ..input
            })
        };
        open().map_err(|error: io::Error| Failure::at(&name, error))
    }

    pub fn of_bytes(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + 'static,
        layout: Layout,
    ) -> Outcome<Self> {
        Self::new(name, Box::new(Cursor::new(bytes)), None, layout)
            .map_err(|error| Failure::at(name, error))
    }

    fn new(
        name: &str,
        bytes: ByteStream,
        named: Option<Compression>,
        layout: Layout,
    ) -> io::Result<Self> {
        let ((bytes, compression), sample) = (decompressed(bytes, named, layout)?, Arc::default());
        let mut bytes =
            buffered(Tee { source: bytes, copy: Arc::clone(&sample), limit: SAMPLE_SIZE });
        let mut encoding = UTF_8;
        if !layout.format.is_binary() || layout.encoding.is_some() {
            encoding = Encoding::for_bom(bytes.fill_buf()?).map_or(UTF_8, |(marked, _)| marked);
        }
        if encoding != UTF_8 {
            bytes = buffered(DecodeReaderBytes::new(bytes));
        }
        if let Some(text) = layout.whole_encoding() {
            bytes =
                decompressed(buffered(text.decoding(bytes, layout.is_stream())), None, layout)?.0;
        }
        Ok(Self { name: name.to_owned(), bytes, compression, encoding, sample, len: None })
    }

    /// Lets `look` read, and then puts back what it took.
    pub fn peek<T>(&mut self, look: impl FnOnce(&mut dyn BufRead) -> io::Result<T>) -> Outcome<T> {
        let copy = Arc::default();
        let tee = Tee { source: &mut self.bytes, copy: Arc::clone(&copy), limit: usize::MAX };
        let seen =
            look(&mut BufReader::new(tee)).map_err(|error| Failure::at(&self.name, error))?;
        let taken: Vec<u8> =
            std::mem::take(&mut *copy.lock().unwrap_or_else(PoisonError::into_inner));
        let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        self.bytes = Box::new(Cursor::new(taken).chain(rest));
        Ok(seen)
    }

    pub fn read_all(&mut self) -> Outcome<Vec<u8>> {
        self.read_whole().map_err(|error| Failure::at(&self.name, error))
    }

    /// As one message.
    pub fn read_whole(&mut self) -> io::Result<Vec<u8>> {
        let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, TOO_LARGE);
        let expected = Some(self.len.unwrap_or(0)).filter(|&len| len <= MAX_MESSAGE_SIZE);
        let mut bytes = Vec::with_capacity(expected.ok_or_else(too_large)? as usize);
        match self.bytes.by_ref().take(MAX_MESSAGE_SIZE + 1).read_to_end(&mut bytes)? as u64 {
            ..=MAX_MESSAGE_SIZE => Ok(bytes),
            _ => Err(too_large()),
        }
    }
}

fn buffered(source: impl Read + Send + 'static) -> ByteStream {
    Box::new(BufReader::with_capacity(BUFFER_SIZE, source))
}

fn decompressed(
    mut bytes: ByteStream,
    named: Option<Compression>,
    layout: Layout,
) -> io::Result<(ByteStream, Option<Compression>)> {
    let (is_tfrecord, mut header) = (layout.framing == Framing::Tfrecord, Vec::new());
    if let [first, ..] = *bytes.fill_buf()? {
        let len = Compression::header_len(first, named, is_tfrecord);
        bytes.by_ref().take(len).read_to_end(&mut header)?;
    }
    let compression = Compression::detect(&header, named, is_tfrecord);
    let bytes = Cursor::new(header).chain(bytes);
    Ok(match compression {
        Some(it) => (buffered(it.decoder(bytes)?), compression),
        None => (Box::new(bytes), None),
    })
}

/// Copies the first `limit` bytes that are read.
struct Tee<R> {
    source: R,
    copy: Arc<Mutex<Vec<u8>>>,
    limit: usize,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        let kept = len.min(self.limit);
        self.copy.lock().unwrap_or_else(PoisonError::into_inner).extend(&buffer[..kept]);
        self.limit -= kept;
        Ok(len)
    }
}

/// The file at `path`, or behind standard input, unless it is a pipe or a device.
pub fn regular_file(path: Option<&Path>) -> Option<Handle> {
    let handle = match file_of(path) {
        // Opening a named pipe would wait for its writer.
        Some(path) => fs::metadata(path).ok()?.is_file().then(|| Handle::from_path(path))?,
        None => Handle::stdin(),
    };
    handle.ok().filter(|it| it.as_file().metadata().is_ok_and(|it| it.is_file()))
}

/// Whether writing to `output` would replace the input at `input`.
pub fn is_same_file(output: Option<&Path>, input: Option<&Path>) -> bool {
    let output = output.and_then(|path| regular_file(Some(path)));
    output.is_some() && output == regular_file(input)
}

pub fn is_live(path: Option<&Path>) -> bool {
    regular_file(path).is_none()
}

struct Watched {
    source: Box<dyn Read + Send>,
    watch: Arc<Watch>,
    len: Option<u64>,
    bar: Option<ProgressBar>,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.watch.before_read.get().inspect(|it| it());
        let len = self.source.read(buffer)?;
        let bar = self.bar.get_or_insert_with(|| progress_bar(self.len));
        let is_wanted = self.watch.shows_progress.get().is_some() && bar.elapsed() > PROGRESS_DELAY;
        if is_wanted && bar.is_hidden() && !bar.is_finished() && io::stderr().is_terminal() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            *self.watch.bar.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.clone());
        }
        bar.inc(len as u64);
        Ok(len)
    }
}

fn progress_bar(len: Option<u64>) -> ProgressBar {
    let template = match len {
        Some(_) => "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
        None => "{spinner} {bytes}, {bytes_per_sec}",
    };
    ProgressBar::with_draw_target(len, ProgressDrawTarget::hidden())
        .with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
        .with_finish(ProgressFinish::AndClear)
}
