//! Writes to standard output, or to a file that is replaced only on success.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

use crate::failure::{Failure, Outcome};
use crate::format::{file_of, is_gzip_name};
use crate::terminal;

/// What is written through `Write` is data: on a terminal, its control characters are escaped.
pub struct Output {
    name: String,
    writer: BufWriter<Target>,
    /// The file that is being written, and the one that it will replace.
    draft: Option<(TempPath, PathBuf)>,
    is_terminal: bool,
    has_colour: bool,
}

enum Target {
    Plain(Box<dyn Write>),
    Gzip(GzEncoder<File>),
}

impl Output {
    pub fn open(path: Option<&Path>) -> Outcome<Self> {
        let Some(path) = file_of(path) else {
            let stdout = io::stdout();
            let has_colour = AutoStream::choice(&stdout) != ColorChoice::Never;
            let output = Self::new("standard output", Target::Plain(Box::new(stdout.lock())));
            return Ok(Self { is_terminal: stdout.is_terminal(), has_colour, ..output });
        };
        let (file, draft) =
            create(path).map_err(|error| Failure::writing(path.display(), &error))?;
        let is_terminal = file.is_terminal();
        let target = match is_gzip_name(path) {
            true => Target::Gzip(GzEncoder::new(file, Compression::default())),
            false => Target::Plain(Box::new(file)),
        };
        Ok(Self { draft, is_terminal, ..Self::new(path.display(), target) })
    }

    fn new(name: impl Display, target: Target) -> Self {
        let writer = BufWriter::with_capacity(64 * 1024, target);
        Self { name: name.to_string(), writer, draft: None, is_terminal: false, has_colour: false }
    }

    /// Like [`open`](Self::open), for data that a terminal cannot show.
    pub fn open_binary(path: Option<&Path>) -> Outcome<Self> {
        let output = Self::open(path)?;
        match output.is_terminal {
            true => {
                Err(Failure::usage("binary output is not for a terminal; use -o FILE or a pipe"))
            }
            false => Ok(output),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Runs `write`, and names this output in its failure.
    pub fn attempt(&mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) -> Outcome<()> {
        write(self)
            .and_then(|()| if self.is_terminal { self.flush() } else { Ok(()) })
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

    /// Without this, a file is left as it was.
    pub fn finish(self) -> Outcome<()> {
        let Self { name, writer, draft, .. } = self;
        let finish = || {
            match writer.into_inner()? {
                Target::Plain(mut writer) => writer.flush()?,
                Target::Gzip(encoder) => drop(encoder.finish()?),
            }
            draft.map_or(Ok(()), |(draft, path)| Ok(draft.persist(path)?))
        };
        finish().map_err(|error| Failure::writing(name, &error))
    }
}

/// Opens a draft beside `path`, or `path` itself if that is a device or a pipe.
fn create(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Ok((File::create(path)?, None));
    }
    // A symbolic link stays one.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let draft = tempfile::Builder::new()
        .prefix(".protomirror-")
        .make_in(path.parent().unwrap_or(&path), |draft| File::create_new(draft))?;
    let (file, draft) = draft.into_parts();
    existing.map_or(Ok(()), |metadata| file.set_permissions(metadata.permissions()))?;
    Ok((file, Some((draft, path))))
}

impl Write for Output {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        match self.is_terminal {
            true => terminal::write_escaped(&mut self.writer, data).map(|()| data.len()),
            false => self.writer.write(data),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Target {
    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(writer) => writer,
            Self::Gzip(encoder) => encoder,
        }
    }
}

impl Write for Target {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.writer().write(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
