//! Writes to standard output or a file, in a way that suits it.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;

use super::compression::{Compression, Compressor};
use super::destination::Destination;
use super::encoding::Encoding;
use super::layout::file_of;
use crate::failure::{Failure, Outcome};
use crate::terminal;

/// An open output. Bytes that go through `Write` are data, so on a terminal their control
/// characters are escaped.
pub struct Output {
    pub name: String,
    writer: BufWriter<Compressor<Destination>>,
    pub is_terminal: bool,
    pub is_file: bool,
    has_colour: bool,
    /// Whether each piece is flushed, because a reader may be waiting for it.
    is_eager: bool,
    /// The encoding of the whole output, and the bytes that wait for a full group of three.
    encoding: Option<(Encoding, Vec<u8>)>,
}

impl Output {
    pub fn open(path: Option<&Path>) -> Outcome<Self> {
        Self::open_with(path, None)
    }

    /// Opens a file or standard output. A file whose name promises no compression gets
    /// `compression`.
    pub fn open_with(path: Option<&Path>, compression: Option<Compression>) -> Outcome<Self> {
        let Some(path) = file_of(path) else {
            let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
            let output = Self::new("standard output", Destination::stream(io::stdout()), None)?;
            return Ok(Self { has_colour, ..output });
        };
        let name = path.display();
        let named = Compression::named(path).map_err(|extension| {
            Failure::usage(format_args!(
                "cannot compress {name} as .{extension}; use .gz, .zst or .zz, or pipe the output"
            ))
        })?;
        let destination = Destination::open(path).map_err(|it| Failure::writing(&name, &it))?;
        Self::new(name, destination, named.or(compression))
    }

    /// An output that takes nothing, in the place of a folder.
    #[cfg(feature = "tables")]
    pub fn unused(name: impl Display) -> Outcome<Self> {
        Self::new(
            name,
            Destination::Stream { writer: Box::new(io::sink()), is_terminal: false },
            None,
        )
    }

    fn new(
        name: impl Display,
        destination: Destination,
        compression: Option<Compression>,
    ) -> Outcome<Self> {
        let is_terminal = matches!(destination, Destination::Stream { is_terminal: true, .. });
        let is_file = matches!(destination, Destination::File { .. });
        let writer =
            Compressor::new(destination, compression).map_err(|it| Failure::writing(&name, &it))?;
        Ok(Self {
            name: name.to_string(),
            writer: BufWriter::with_capacity(64 * 1024, writer),
            is_terminal,
            is_file,
            has_colour: false,
            is_eager: is_terminal,
            encoding: None,
        })
    }

    pub fn encoded_in(self, encoding: Option<Encoding>) -> Self {
        Self { encoding: encoding.map(|it| (it, Vec::new())), ..self }
    }

    /// Passes each piece on at once if `input` is a pipe, whose next record may be long in coming.
    pub fn keep_pace_with(&mut self, input: Option<&Path>) {
        if super::input::file_size(input).is_none() {
            self.make_eager();
        }
    }

    /// Makes each piece reach the file at once. The old file stays only until the first.
    pub fn written_through(mut self) -> Self {
        if let Destination::File { is_live, .. } = self.writer.get_mut().get_mut() {
            *is_live = true;
        }
        Self { is_eager: true, ..self }
    }

    /// Passes each piece on at once, unless this is a file.
    pub fn make_eager(&mut self) {
        self.is_eager |= !self.is_file;
    }

    /// Prepares for binary data, which fails on a terminal.
    pub fn for_binary(self) -> Outcome<Self> {
        match self.is_terminal {
            true => {
                Err(Failure::usage("binary output is not for a terminal; use -o FILE or a pipe"))
            }
            false => Ok(self),
        }
    }

    /// Runs `write`, and names this output in its failure.
    pub fn attempt(&mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) -> Outcome<()> {
        write(self)
            .and_then(|()| if self.is_eager { self.flush() } else { Ok(()) })
            .map_err(|error| Failure::writing(&self.name, &error))
    }

    pub fn put(&mut self, data: impl AsRef<[u8]>) -> Outcome<()> {
        self.attempt(|output| output.write_all(data.as_ref()))
    }

    /// Writes a line, each part in its style if colour is wanted.
    pub fn line(&mut self, parts: &[(Style, &dyn Display)]) -> Outcome<()> {
        self.attempt(|output| {
            for &(style, part) in parts {
                let style = if output.has_colour { style } else { terminal::PLAIN };
                style.write_to(&mut output.writer)?;
                write!(output, "{part}")?;
                style.write_reset_to(&mut output.writer)?;
            }
            output.write_all(b"\n")
        })
    }

    /// Completes the output. Without this call, a file is left as it was.
    pub fn finish(self) -> Outcome<()> {
        let Self { name, mut writer, encoding, .. } = self;
        let finish = || {
            if let Some((encoding, rest)) = encoding {
                writer.write_all(&[&encoding.encode(&rest)[..], b"\n"].concat())?;
            }
            writer.into_inner()?.finish()?.finish()
        };
        finish().map_err(|error| Failure::writing(name, &error))
    }
}

impl Write for Output {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        if let Some((encoding, waiting)) = &mut self.encoding {
            // Base64 would pad anything but threes.
            waiting.extend(data);
            let ready = waiting.drain(..waiting.len() / 3 * 3);
            return self.writer.write_all(&encoding.encode(ready.as_slice())).map(|()| data.len());
        }
        match self.is_terminal {
            true => terminal::write_escaped(&mut self.writer, data).map(|()| data.len()),
            false => self.writer.write(data),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
