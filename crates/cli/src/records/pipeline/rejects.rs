//! Sets bad records aside, as they were.

use std::path::{Path, PathBuf};

use protomirror::{Error, ErrorKind};

use crate::failure::{Failure, Outcome};
use crate::io::{Framing, Layout, Output, is_same_file};
use crate::records::read::{Inputs, Origin, Place};
use crate::records::write::Sink;
use crate::terminal::{self, YELLOW};

#[derive(clap::Args)]
pub struct RejectArgs {
    /// Set bad records aside in this file, unchanged, and go on
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    rejects: Option<PathBuf>,
}

impl RejectArgs {
    pub fn open(&self, inputs: &Inputs, output: Option<&Path>) -> Outcome<Option<Rejects>> {
        let Some(path) = self.rejects.as_deref() else { return Ok(None) };
        let absolute = |path| std::path::absolute(path).ok();
        let is_output = output.map_or(path == Path::new("-"), |it| {
            absolute(it) == absolute(path) || is_same_file(Some(path), output)
        });
        let mut layout = inputs.layout;
        let problem = match () {
            () if is_output || inputs.paths.iter().any(|&it| is_same_file(Some(path), it)) => {
                "--rejects needs a file of its own"
            }
            () if layout.format.is_table() => "--rejects is for streams, not for tables",
            () => {
                if inputs.is_stream() && !layout.is_stream() {
                    // Whole files need a framing to be told apart.
                    layout.framing = match layout.format.usual_framing() {
                        Framing::Lines if layout.format == crate::io::Format::Json => {
                            Framing::Values
                        }
                        Framing::Lines => Framing::None,
                        usual => usual,
                    };
                }
                let sink = Sink::plain(Output::open(Some(path))?, layout);
                return Ok(Some(Rejects { sink, layout: inputs.layout, count: 0, first: None }));
            }
        };
        Err(Failure::usage(problem))
    }
}

pub struct Rejects {
    sink: Sink,
    /// That of the first input.
    layout: Layout,
    count: u64,
    first: Option<String>,
}

impl Rejects {
    /// A registry that is down is no fault of a record.
    pub fn takes(error: &Error) -> bool {
        error.kind() != ErrorKind::Io
    }

    pub fn add(
        &mut self,
        origin: &Origin,
        error: Error,
        record: &[u8],
        place: Place,
    ) -> Outcome<()> {
        let problem = format!("{}: {}", origin.name, place.locate(error, origin.layout));
        if (origin.layout.format, origin.layout.encoding)
            != (self.layout.format, self.layout.encoding)
        {
            return Err(Failure::data(format_args!(
                "{problem}\nIt cannot be set aside with records of another format."
            )));
        }
        self.first.get_or_insert(problem);
        self.count += 1;
        match (self.sink.layout.framing, place) {
            (Framing::Lines, _) if matches!(record, [.., b'\n' | b'\r']) => self.sink.put(record),
            (Framing::Lines, _) => self.sink.put(&[record, b"\n"].concat()),
            (Framing::Grpc, Place::InStream { is_compressed: true, .. }) => {
                self.sink.put(&[&[1], &(record.len() as u32).to_be_bytes()[..], record].concat())
            }
            _ => self.sink.write(record),
        }
    }

    pub fn finish(mut self) -> Outcome<()> {
        let name = self.sink.output().name.clone();
        self.sink.finish(None)?;
        let first = self.first.map_or(String::new(), |it| format!("; the first was {it}"));
        let noun = if self.count == 1 { "record" } else { "records" };
        terminal::report(
            YELLOW,
            "note:",
            &format!("{} {noun} rejected, in {name}{first}", self.count),
        );
        Ok(())
    }
}
