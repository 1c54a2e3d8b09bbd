//! Opens a file or standard input, and undoes its compression and its encoding.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytes;
use same_file::Handle;

use super::compression::Compression;
use super::layout::{Framing, Layout, file_of};
use super::watch::{Watch, Watched};
use crate::failure::{Failure, Outcome, lock};

/// No protobuf runtime reads a larger message, and the library holds text and JSON to it too.
pub const MAX_MESSAGE_SIZE: u64 = i32::MAX as u64;
pub const TOO_LARGE: &str = "one message cannot have 2 GiB or more";

/// How much of an input's start is kept, to try other layouts on if it does not parse.
pub const SAMPLE_SIZE: usize = 1 << 20;

pub type ByteStream = Box<dyn BufRead + Send>;

/// An open input.
pub struct Input {
    /// The input's name in errors.
    pub name: String,
    /// The contents, decompressed and decoded, and in UTF-8 if they are text.
    pub bytes: ByteStream,
    pub compression: Option<Compression>,
    /// The character encoding in which the text was stored.
    pub encoding: &'static Encoding,
    /// A copy of the first bytes that have been read, decompressed.
    pub sample: Arc<Mutex<Vec<u8>>>,
    /// The size of the contents, if a regular file holds them as they are.
    pub len: Option<u64>,
    /// The file's path, unless this is standard input.
    #[cfg_attr(not(feature = "tables"), allow(dead_code))]
    pub path: Option<PathBuf>,
}

impl Input {
    pub fn open(path: Option<&Path>, layout: Layout) -> Outcome<Self> {
        Self::open_watched(path, layout, Arc::default())
    }

    pub fn open_watched(path: Option<&Path>, layout: Layout, watch: Arc<Watch>) -> Outcome<Self> {
        let path = file_of(path);
        let name = path.map_or("standard input".to_owned(), |path| path.display().to_string());
        let bytes = match path.map(File::open).transpose().map_err(|it| Failure::at(&name, it))? {
            Some(file) => buffered(Watched(file, watch)),
            None => buffered(Watched(io::stdin(), watch)),
        };
        let named = path.and_then(|path| Compression::named(path).ok()?);
        let input = Self::new(&name, bytes, named, layout).map_err(|it| Failure::at(&name, it))?;
        let is_plain = input.compression.is_none() && layout.encoding.is_none();
        let len = file_size(path).filter(|_| is_plain);
        Ok(Self { len, path: path.map(Path::to_owned), ..input })
    }

    pub fn of_bytes(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + 'static,
        layout: Layout,
    ) -> Outcome<Self> {
        Self::new(name, Box::new(Cursor::new(bytes)), None, layout)
            .map_err(|it| Failure::at(name, it))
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
            let decoded = buffered(text.decoding(bytes, layout.is_stream()));
            bytes = decompressed(decoded, None, layout)?.0;
        }
        Ok(Self {
            name: name.to_owned(),
            bytes,
            compression,
            encoding,
            sample,
            len: None,
            path: None,
        })
    }

    /// Lets `look` read, and then puts back what it took.
    pub fn peek<T>(&mut self, look: impl FnOnce(&mut dyn BufRead) -> io::Result<T>) -> Outcome<T> {
        let copy = Arc::default();
        let tee = Tee { source: &mut self.bytes, copy: Arc::clone(&copy), limit: usize::MAX };
        let seen = look(&mut BufReader::new(tee)).map_err(|it| Failure::at(&self.name, it))?;
        let taken: Vec<u8> = std::mem::take(&mut lock(&copy));
        let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        self.bytes = Box::new(Cursor::new(taken).chain(rest));
        Ok(seen)
    }

    pub fn read_all(&mut self) -> Outcome<Vec<u8>> {
        self.read_whole().map_err(|error| Failure::at(&self.name, error))
    }

    /// Reads the rest of the input as one message, so it fails past a message's size.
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
    Box::new(BufReader::with_capacity(64 * 1024, source))
}

/// Detects a compression by its header. `named` is the one that the file's name promises.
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

/// A reader that copies its first `limit` bytes.
struct Tee<R> {
    source: R,
    copy: Arc<Mutex<Vec<u8>>>,
    limit: usize,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        let kept = len.min(self.limit);
        lock(&self.copy).extend(&buffer[..kept]);
        self.limit -= kept;
        Ok(len)
    }
}

/// The file at `path`, or behind standard input, unless it is a pipe or a device.
fn regular_file(path: Option<&Path>) -> Option<Handle> {
    let handle = match file_of(path) {
        // Opening a named pipe would wait for its writer.
        Some(path) => fs::metadata(path).ok()?.is_file().then(|| Handle::from_path(path))?,
        None => Handle::stdin(),
    };
    handle.ok().filter(|it| it.as_file().metadata().is_ok_and(|it| it.is_file()))
}

/// The stored size of the input at `path`, or `None` for a pipe or a device.
pub fn file_size(path: Option<&Path>) -> Option<u64> {
    Some(regular_file(path)?.as_file().metadata().ok()?.len())
}

/// Whether writing to `output` would replace the input at `input`.
pub fn is_same_file(output: Option<&Path>, input: Option<&Path>) -> bool {
    let output = file_of(output).and_then(|path| regular_file(Some(path)));
    output.is_some() && output == regular_file(input)
}
