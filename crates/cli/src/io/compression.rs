//! Detects, reads and writes gzip, zlib and Zstandard.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use flate2::write::{GzEncoder, ZlibEncoder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zlib,
    Zstd,
}

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The extensions of compressions and archives that we do not write.
const OTHERS: [&str; 14] = [
    "7z", "br", "bz2", "deflate", "lz", "lz4", "lzma", "lzo", "snappy", "sz", "tgz", "xz", "z",
    "zip",
];

impl Compression {
    /// The compression that a file's name promises. The error is the extension of a compression
    /// that we lack.
    pub fn named(path: &Path) -> Result<Option<Self>, &'static str> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str().unwrap_or_default() {
            "gz" | "gzip" => Ok(Some(Self::Gzip)),
            "zz" | "zlib" => Ok(Some(Self::Zlib)),
            "zst" | "zstd" => Ok(Some(Self::Zstd)),
            other => OTHERS.into_iter().find(|&it| it == other).map_or(Ok(None), Err),
        }
    }

    /// How many bytes of an input that starts with `first` it takes to [detect](Self::detect) one.
    /// Other input waits for none, so that a short first record is not held up.
    pub fn header_len(first: u8, named: Option<Self>, is_tfrecord: bool) -> u64 {
        if [0x1f, ZSTD_MAGIC[0]].contains(&first) || named.is_some() || is_tfrecord {
            10
        } else {
            0
        }
    }

    /// The compression that an input's first bytes show.
    ///
    /// No message starts like gzip, but a record's length can, so all of the header must be
    /// plausible. Zlib's is too short for that; what rules out a TFRecord is a length past 4 GiB.
    pub fn detect(header: &[u8], named: Option<Self>, is_tfrecord: bool) -> Option<Self> {
        match *header {
            [0x1f, 0x8b, 8, 0..0x20, _, _, _, _, 0 | 2 | 4, 0..=19 | 255, ..] => Some(Self::Gzip),
            [0x1f, 0x8b, ..] if named == Some(Self::Gzip) => named,
            _ if header.starts_with(&ZSTD_MAGIC) => Some(Self::Zstd),
            // A frame to skip, as pzstd starts with.
            [0x50..0x60, 0x2a, 0x4d, 0x18, ..] if named == Some(Self::Zstd) => named,
            [_, _, _, _, 0, 0, 0, 0, ..] if is_tfrecord => None,
            [method, flags, ..] if named == Some(Self::Zlib) || is_tfrecord => {
                let is_zlib = method & 0x8f == 8 && u16::from_be_bytes([method, flags]) % 31 == 0;
                is_zlib.then_some(Self::Zlib)
            }
            _ => None,
        }
    }

    pub fn decoder<'s>(
        self,
        source: impl BufRead + Send + 's,
    ) -> io::Result<Box<dyn Read + Send + 's>> {
        Ok(match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(source)),
            Self::Zlib => Box::new(MultiZlibDecoder(Some(ZlibDecoder::new(source)))),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(source)?),
        })
    }
}

/// A decoder that reads on after the end of a zlib stream, so that what was appended to a file is
/// not lost.
struct MultiZlibDecoder<R>(Option<ZlibDecoder<R>>);

impl<R: BufRead> Read for MultiZlibDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.0 {
            let len = decoder.read(buffer)?;
            if len > 0 || buffer.is_empty() || decoder.get_mut().fill_buf()?.is_empty() {
                return Ok(len);
            }
            self.0 = self.0.take().map(|ended| ZlibDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}

/// A writer that compresses, or passes its bytes through.
pub enum Compressor<W: Write> {
    None(W),
    Gzip(GzEncoder<W>),
    Zlib(ZlibEncoder<W>),
    Zstd(zstd::Encoder<'static, W>),
}

impl<W: Write> Compressor<W> {
    pub fn new(writer: W, compression: Option<Compression>) -> io::Result<Self> {
        let level = flate2::Compression::default();
        Ok(match compression {
            None => Self::None(writer),
            Some(Compression::Gzip) => Self::Gzip(GzEncoder::new(writer, level)),
            Some(Compression::Zlib) => Self::Zlib(ZlibEncoder::new(writer, level)),
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(writer, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
        })
    }

    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::None(writer) => Ok(writer),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Zlib(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        }
    }

    pub fn get_mut(&mut self) -> &mut W {
        match self {
            Self::None(writer) => writer,
            Self::Gzip(encoder) => encoder.get_mut(),
            Self::Zlib(encoder) => encoder.get_mut(),
            Self::Zstd(encoder) => encoder.get_mut(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::None(writer) => writer,
            Self::Gzip(encoder) => encoder,
            Self::Zlib(encoder) => encoder,
            Self::Zstd(encoder) => encoder,
        }
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.writer().write(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
