//! Sets bad records aside for `--rejects`, unchanged.
//!
//! The good records may have gone down a pipe already, so the bad ones must outlast whatever ends
//! the run. Each record of a stream is written through at once, and the file is completed on a
//! failure or a signal too.

use std::sync::{Arc, Mutex};

use protomirror::{Error, ErrorKind};
#[cfg(feature = "tables")]
use protomirror_arrow::file::RowCopier;

use super::sink::Sink;
use crate::args::OutputConfig;
use crate::failure::{Failure, Outcome, lock};
use crate::io::{Format, Framing, Layout, Output, Signals, before_signal};
#[cfg(feature = "tables")]
use crate::records::read::quietly;
use crate::records::read::{Inputs, Origin, Place};
use crate::terminal;

/// The file of rejects, and the counts for the report at the end.
pub struct Rejects {
    /// `None` once the file is complete. The thread that handles signals shares it.
    sink: Arc<Mutex<Option<Target>>>,
    is_file: bool,
    name: String,
    layout: Layout,
    count: u64,
    /// The error of the first record that was set aside.
    first: Option<String>,
}

/// The writer of the file.
enum Target {
    Records(Box<Sink>),
    /// Rows make a table with their own columns. Until the first there is only its output.
    #[cfg(feature = "tables")]
    Rows(Option<Box<Output>>, Option<Box<RowCopier<Output>>>),
}

impl Target {
    fn new(output: Output, layout: Layout) -> Outcome<Self> {
        #[cfg(feature = "tables")]
        if layout.format.is_table() {
            return Ok(Self::Rows(Some(output.for_binary()?.into()), None));
        }
        Ok(Self::Records(Sink::plain(output.written_through(), layout).into()))
    }

    #[cfg_attr(not(feature = "tables"), allow(unused_variables))]
    fn add(&mut self, origin: &Origin, record: &[u8], place: Place) -> Outcome<()> {
        match self {
            Self::Records(sink) => {
                match (sink.layout.framing, place) {
                    (Framing::Lines, _) if matches!(record, [.., b'\n' | b'\r']) => {
                        sink.put(record)
                    }
                    (Framing::Lines, _) => sink.put(&[record, b"\n"].concat()),
                    (Framing::Grpc, Place::InStream { is_compressed: true, .. }) => {
                        sink.put(&[&[1], &(record.len() as u32).to_be_bytes()[..], record].concat())
                    }
                    _ => sink.write(record),
                }?;
                sink.flush()
            }
            #[cfg(feature = "tables")]
            Self::Rows(output, copier) => {
                let (table, number) =
                    origin.table.as_ref().zip(place.row()).expect("the formats agree");
                let fail = |it| {
                    Failure::at(
                        &origin.name,
                        format_args!("record {number} cannot be set aside: {it}"),
                    )
                };
                if let Some(output) = output.take() {
                    *copier = Some(
                        RowCopier::new(*output, &table.reader, &table.converter)
                            .map_err(fail)?
                            .into(),
                    );
                }
                copier
                    .iter_mut()
                    .try_for_each(|it| quietly(|| it.copy(&table.reader, number)))
                    .map_err(fail)
            }
        }
    }

    #[cfg_attr(not(feature = "tables"), allow(unused_variables))]
    fn finish(self, name: &str) -> Outcome<()> {
        match self {
            Self::Records(sink) => sink.finish(None),
            #[cfg(feature = "tables")]
            Self::Rows(output, copier) => {
                let filled =
                    copier.map(|it| it.finish()).transpose().map_err(|it| Failure::at(name, it))?;
                filled.or(output.map(|it| *it)).map_or(Ok(()), Output::finish)
            }
        }
    }
}

impl Rejects {
    /// Opens the file of `--rejects`, if there is one. An old file stays until a record is set
    /// aside, or the run succeeds.
    pub fn open(config: &OutputConfig, inputs: &Inputs) -> Outcome<Option<Self>> {
        let Some(path) = &config.rejects else { return Ok(None) };
        let mut layout = inputs.joint_layout();
        if layout != inputs.layout && layout.framing == Framing::Lines {
            // A whole file may have many lines.
            layout.framing =
                if layout.format == Format::Json { Framing::Values } else { Framing::None };
        }
        let output = Output::open(Some(path))?;
        let (name, is_file) = (output.name.clone(), output.is_file);
        let sink = Mutex::new(Some(Target::new(output, layout)?));
        Ok(Some(Self { sink: sink.into(), is_file, name, layout, count: 0, first: None }))
    }

    /// Whether `error` is a fault of the record, as a registry that is down is not.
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
            return Err(Failure::Data(
                problem + "\nIt cannot be set aside with records of another format.",
            ));
        }
        if self.count > 0 && !self.layout.is_stream() {
            let reason =
                "\nIt cannot be set aside, since two whole files of text would read back as one.";
            return Err(Failure::Data(problem + reason));
        }
        let Some(sink) = &mut *lock(&self.sink) else { return Ok(()) };
        // Completing a pipe could block, and the signal with it.
        if self.count == 0 && self.is_file {
            let (shared, name) = (self.sink.clone(), self.name.clone());
            let complete = move || {
                let mut sink = lock(&shared);
                sink.take().map(|it| it.finish(&name));
                // The lock stays taken, so that the run cannot go on without its rejects.
                std::mem::forget(sink);
            };
            before_signal(Signals::Interrupts, complete)
                .map_err(|it| Failure::at(&self.name, it))?;
        }
        let written = sink.add(origin, record, place);
        self.first.get_or_insert(problem);
        self.count += 1;
        written.map_err(|failure| self.lost(failure))
    }

    /// Completes the file, and reports the count.
    pub fn finish(mut self) -> Outcome<()> {
        self.complete()
    }

    fn complete(&mut self) -> Outcome<()> {
        let mut shared = lock(&self.sink);
        let Some(sink) = shared.take() else { return Ok(()) };
        sink.finish(&self.name).map_err(|failure| self.lost(failure))?;
        let first = self.first.as_ref().map_or(String::new(), |it| format!("; the first was {it}"));
        let noun = if self.count == 1 { "record" } else { "records" };
        terminal::note(&format!("{} {noun} rejected, in {}{first}", self.count, self.name));
        Ok(())
    }

    /// A closed pipe of rejects leaves the output unfinished, so unlike the output's it is an
    /// error.
    fn lost(&self, failure: Failure) -> Failure {
        match failure {
            Failure::ClosedPipe => {
                Failure::Data(format!("cannot write the rejects to {}: {failure}", self.name))
            }
            other => other,
        }
    }
}

/// Completes the file when the run fails, whose own failure is the one to report.
impl Drop for Rejects {
    fn drop(&mut self) {
        if self.count > 0 {
            _ = self.complete();
        }
    }
}
