//! Starts the pipeline, and writes its results in the order of the input.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use protomirror::{Error, ErrorKind};

use super::chunks::{self, Ticket};
use super::job::{Kind, Pieces, Task};
use super::worker::{Batch, Verdict, Work};
use crate::args::{OutputConfig, Purpose};
use crate::failure::{Failure, Outcome};
use crate::io::Format;
use crate::records::read::{Inputs, Origin, Place};
use crate::records::write::{Patcher, Rejects, Sink, check_replaceable};
use crate::schema::Subject;
use crate::terminal;

/// How many records, or bytes, with no known field are held back before the message type is
/// reported as wrong. One such record is not enough, since a newer schema may have written it.
const DOUBTED_RECORDS: usize = 100;
const DOUBTED_BYTES: usize = 16 << 20;

/// Runs `task` on every record of `inputs` that passes the filter, and completes the output.
pub fn run(mut inputs: Inputs, config: Arc<OutputConfig>, task: impl Task) -> Outcome<()> {
    let (header, layout) = (task.header(), config.layout(inputs.joint_layout())?);
    let (patches_input, reads_values) = (task.patches_input(), task.reads_values());
    let work = Work { task: Box::new(task), config: config.clone(), layout };
    // A path or a value that does not fit is reported before any input is read.
    let subject = inputs.subject().cloned();
    subject.as_deref().map(|it| work.prepare(it).map(drop)).transpose()?;
    inputs.question = work.question(subject.as_deref())?;
    if !patches_input {
        check_replaceable(&config, inputs.layout)?;
    }
    // Under a wrong type, values and conditions would quietly see only defaults.
    let tests_messages = config.validates || !config.filter.expressions.is_empty();
    let checks_type = (reads_values || tests_messages || !config.filter.conditions.is_empty())
        && subject.is_some()
        && inputs.layout.format == Format::Binpb;
    let mut sink = Sink::open(&config, &inputs)?;
    let patcher = patches_input.then(|| Patcher::new(inputs.first_input()?, &mut sink));
    #[cfg(feature = "tables")]
    if let Some(subject) = subject.as_deref().filter(|_| config.rewrites_table) {
        sink.rewrite_table(work.task.paths_written(subject)?);
    }
    #[cfg(feature = "tables")]
    if inputs.question.is_count
        && let Some(count) = inputs.count_rows(config.filter.limit.unwrap_or(u64::MAX))?
    {
        inputs.watch.clear_progress();
        return sink.write_line(count.to_string().as_bytes()).and_then(|()| sink.finish(None));
    }
    let keeps_table = config.rewrites_table && config.write.compression.is_none();
    let mut writer = Writer {
        patcher: patcher.transpose()?,
        is_unchanged: config.replaces_input && (patches_input || keeps_table),
        sink,
        rejects: Rejects::open(&config, &inputs)?,
        header,
        doubted: checks_type.then(Vec::new),
        limit: config.filter.limit.unwrap_or(u64::MAX),
        count: 0,
        changed_cells: 0,
    };
    // A file without framing cannot say that it has no message.
    let needs_message = !(inputs.joint_layout().is_stream() || layout.is_stream())
        && matches!(config.purpose, Purpose::Messages | Purpose::Edit);
    let watch = inputs.watch.clone();
    let last_subject = writer.write_all(chunks::start(inputs, work));
    watch.clear_progress();
    if let count @ 1.. = writer.changed_cells {
        let cells = if count == 1 { "1 cell" } else { &format!("{count} cells") };
        let why = "so that a spreadsheet runs no formula; --verbatim leaves strings as they are";
        terminal::note(&format!("{cells} got an apostrophe, {why}"));
    }
    let subject = subject.or(last_subject?);
    let count = config.filter.count.then(|| writer.count.to_string().into_bytes());
    count.or(writer.header).map(|line| writer.sink.write_line(&line)).transpose()?;
    // The rejects must be safe before an input is replaced.
    writer.rejects.map(Rejects::finish).transpose()?;
    if let Some(path) = config.path.as_ref().filter(|_| needs_message && writer.count == 0) {
        let problem = "no message is left to write, and an empty file would read back as one";
        return Err(Failure::at(path.display(), problem));
    }
    match writer.patcher {
        // The file stays, since compressing or encoding the same data again would give other bytes.
        _ if writer.is_unchanged => Ok(()),
        Some(patcher) => patcher.finish(writer.sink),
        None => writer.sink.finish(subject.as_deref()),
    }
}

/// The main thread's end of the pipeline, which takes the workers' batches in order.
struct Writer {
    sink: Sink,
    patcher: Option<Patcher>,
    /// Whether the output is to replace the input, and has the same messages so far.
    is_unchanged: bool,
    rejects: Option<Rejects>,
    /// The task's header, until it is written.
    header: Option<Vec<u8>>,
    /// The batches since the first record that had only unknown fields. It is `None` once a record
    /// has fitted the type, or if the type is not checked.
    doubted: Option<Vec<Batch>>,
    limit: u64,
    /// The number of records that have been written.
    count: u64,
    changed_cells: u64,
}

impl Writer {
    /// Writes up to the limit or the end of the inputs, and gives the last input's own type.
    fn write_all(&mut self, tickets: Receiver<Ticket>) -> Outcome<Option<Arc<Subject>>> {
        let (lost, mut subject) = (|_| Failure::data("a thread has failed"), None);
        while self.count < self.limit {
            match tickets.recv().map_err(lost)? {
                Ticket::Chunk(batches) => loop {
                    let batch = batches.recv().map_err(lost)?;
                    let is_last = batch.is_last;
                    subject = subject.or(batch.subjects.first().cloned());
                    self.accept(batch)?;
                    if is_last || self.count == self.limit {
                        break;
                    }
                },
                Ticket::Filler => {}
                Ticket::Tombstones(count) => self.write_tombstones(count)?,
                Ticket::End(outcome) => {
                    return outcome.and_then(|it| self.check_type().map(|()| it));
                }
            }
        }
        Ok(subject)
    }

    fn write_tombstones(&mut self, count: u64) -> Outcome<()> {
        match self.doubted.as_mut().and_then(|it| it.last_mut()) {
            Some(held_back) => held_back.tombstones += count,
            None => (0..count).try_for_each(|_| self.sink.put(&(-1_i32).to_be_bytes()))?,
        }
        Ok(())
    }

    /// Writes `batch`, unless the message type may be wrong for the input. After a record with only
    /// unknown fields, batches are held back until some record has a known field. Fails if
    /// `DOUBTED_RECORDS` or `DOUBTED_BYTES` is reached first.
    fn accept(&mut self, batch: Batch) -> Outcome<()> {
        match &mut self.doubted {
            Some(_) if batch.has_fit => self
                .doubted
                .take()
                .into_iter()
                .flatten()
                .chain([batch])
                .try_for_each(|it| self.write(it)),
            Some(doubted) if batch.misfit.is_some() || !doubted.is_empty() => {
                doubted.push(batch);
                let records: usize = doubted.iter().map(|it| it.verdicts.len()).sum();
                let bytes: usize =
                    doubted.iter().map(|it| it.chunk.bytes.len() + it.pieces.bytes.len()).sum();
                if records < DOUBTED_RECORDS && bytes < DOUBTED_BYTES {
                    Ok(())
                } else {
                    self.check_type()
                }
            }
            _ => self.write(batch),
        }
    }

    /// Reports that the message type does not fit the input, if batches are still held back because
    /// no record has had a known field. The error points at the first record with only unknown
    /// fields.
    fn check_type(&self) -> Outcome<()> {
        let Some(Batch { chunk, subjects, misfit: Some(index), .. }) =
            self.doubted.iter().flatten().next()
        else {
            return Ok(());
        };
        let ((record, place), name) = (chunk.record(*index), subjects[0].root.get_full_name());
        let problem = format!(
            "no field of {name} fits the data\nIf the type is right, give --ignore-unknown to read it as empty."
        );
        Err(chunk.origin.failure(
            Error::new(ErrorKind::InvalidProtocolBuffer, problem),
            &record,
            place,
        ))
    }

    fn write(
        &mut self,
        Batch { chunk, start, verdicts, pieces, subjects, tombstones, .. }: Batch,
    ) -> Outcome<()> {
        for (index, verdict) in (start..).zip(verdicts) {
            let written = match verdict {
                _ if self.count == self.limit => break,
                Verdict::PassedOver => continue,
                Verdict::Failed(error) => Err(error),
                Verdict::Fatal(failure) => return Err(*failure),
                Verdict::Made(range, subject) => {
                    let edited = range.clone().next().map(|it| pieces.get(it).0);
                    self.is_unchanged =
                        self.is_unchanged && edited.is_none_or(|it| it == chunk.record(index).0);
                    match &mut self.patcher {
                        Some(patcher) => {
                            let (record, place) = chunk.record(index);
                            patcher.write((&record, place), edited, &mut self.sink).map(Ok)?
                        }
                        None => {
                            let source = (&*chunk.origin, chunk.ends[index].1);
                            self.write_pieces(&pieces, range, &subjects[subject], source)?
                        }
                    }
                }
            };
            let Err(error) = written.map(|()| self.count += 1) else { continue };
            let (record, place) = chunk.record(index);
            match self.rejects.as_mut().filter(|_| Rejects::takes(&error)) {
                Some(rejects) => rejects.add(&chunk.origin, error, &record, place)?,
                None => return Err(chunk.origin.failure(error, &record, place)),
            }
            self.is_unchanged = false;
            self.patcher.as_mut().map(|it| it.skip(&record, place, &mut self.sink)).transpose()?;
        }
        self.write_tombstones(if self.count < self.limit { tombstones } else { 0 })?;
        self.sink.flush()
    }

    /// Writes one record's output. The inner error is about the record, which a table may refuse.
    fn write_pieces(
        &mut self,
        pieces: &Pieces,
        range: Range<usize>,
        subject: &Subject,
        source: (&Origin, Place),
    ) -> Outcome<Result<(), Error>> {
        for (bytes, kind) in range.map(|index| pieces.get(index)) {
            self.header.take().map(|line| self.sink.write_line(&line)).transpose()?;
            if let Kind::Line { changed_cells } = kind {
                self.sink.write_line(bytes)?;
                self.changed_cells += u64::from(changed_cells);
            } else if let Err(refused) = self.sink.write_message(bytes, subject, Some(source))? {
                return Ok(Err(refused));
            }
        }
        Ok(Ok(()))
    }
}
