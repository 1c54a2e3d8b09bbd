//! Decodes the records of a chunk, filters them, and runs the command's job on each.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;

use protomirror::bytes::Bytes;
use protomirror::reflect::{MessageOrBuilder, MessageRef, ValueRef};
use protomirror::{Error, Result};

use super::job::{Job, Pieces, Task};
use crate::args::{OutputConfig, Purpose, Tests};
use crate::failure::{Failure, Outcome};
use crate::io::{Format, Framing, Layout};
use crate::records::read::{Decoded, Origin, Place, Question};
use crate::records::write::Encoder;
use crate::schema::Subject;

/// A worker hands its output over once it has this much, and waits for the writer to take it.
const BATCH_BYTES: usize = 4 << 20;

/// Data that is nested this deep in declared fields fits its type, whatever lies below.
const FIT_LEVELS: u32 = 8;

/// The work that every worker does.
pub struct Work {
    pub task: Box<dyn Task>,
    pub config: Arc<OutputConfig>,
    pub layout: Layout,
}

/// Records that follow each other in one input. They share one buffer, which one thread frees.
pub struct Chunk {
    pub origin: Arc<Origin>,
    pub bytes: Bytes,
    /// The end of each record in `bytes`, and its place in the input.
    pub ends: Vec<(usize, Place)>,
}

impl Chunk {
    pub fn record(&self, index: usize) -> (Bytes, Place) {
        let (start, (end, place)) =
            (index.checked_sub(1).map_or(0, |it| self.ends[it].0), self.ends[index]);
        (self.bytes.slice(start..end), place)
    }
}

/// The results for a run of a chunk's records.
pub struct Batch {
    pub chunk: Arc<Chunk>,
    /// The index in the chunk of the record that the first verdict is about.
    pub start: usize,
    pub verdicts: Vec<Verdict>,
    pub pieces: Pieces,
    /// The types of the records, each once for a run of them.
    pub subjects: Vec<Arc<Subject>>,
    /// Whether any record has a field that its type declares.
    pub has_fit: bool,
    /// The index in the chunk of the first record that has only unknown fields.
    pub misfit: Option<usize>,
    /// Whether this is the chunk's last batch.
    pub is_last: bool,
    /// The number of tombstones that followed it while the writer held it back.
    pub tombstones: u64,
}

/// The result of the job on one record.
pub enum Verdict {
    /// The record gave these pieces, and has the type at this index in the batch.
    Made(Range<usize>, usize),
    /// The record failed a condition.
    PassedOver,
    Failed(Error),
    /// The command line does not fit the record's type.
    Fatal(Box<Failure>),
}

/// The tests and the job for one type.
pub struct Prepared<'s> {
    tests: Tests<'s>,
    #[cfg(feature = "rules")]
    validator: Option<protomirror_validate::Validator>,
    job: Job<'s>,
}

impl Prepared<'_> {
    /// Whether the job is to run on `message`. A chosen message that is not valid is an error.
    fn admits(&self, message: MessageRef<'_>, format: Format) -> Result<bool> {
        if !self.tests.hold(message, format.is_table())? {
            return Ok(false);
        }
        #[cfg(feature = "rules")]
        if let Some(validator) = &self.validator
            && let violations = validator.validate(message)?
            && !violations.is_empty()
        {
            return Err(crate::failure::refusal(violations));
        }
        Ok(true)
    }
}

impl Work {
    /// Whether the output is a dump that needs its tombstones. A patched copy has them already.
    pub fn keeps_tombstones(&self) -> bool {
        matches!(self.config.purpose, Purpose::Messages | Purpose::Edit)
            && self.layout.framing == Framing::Be32
            && !self.task.patches_input()
    }

    /// What the job needs of the records, whose type is `subject` if they all have one.
    pub fn question(&self, subject: Option<&Subject>) -> Outcome<Question> {
        let OutputConfig { filter, read, format, purpose, rejects, validates, .. } = &*self.config;
        let (tested, are_conditions) = match subject {
            Some(subject) => {
                let tests = filter.compile(subject, read)?;
                (tests.paths_read(subject), tests.are_conditions())
            }
            None => (filter.expressions.is_empty().then(Vec::new), filter.expressions.is_empty()),
        };
        // A count with rejects is a check of whole records.
        let only_counts = filter.count && rejects.is_none() && !validates;
        let used = match subject {
            _ if only_counts => Some(Vec::new()),
            Some(subject) if !filter.count && !validates => self.task.paths_read(subject)?,
            _ => None,
        };
        Ok(Question {
            paths: used.zip(tested).map(|(used, tested)| [used, tested].concat()),
            is_count: only_counts && are_conditions,
            filter: filter.clone(),
            needs_required_fields: format.is_binary() && *purpose == Purpose::Messages,
            rewrites: self.config.rewrites_table,
        })
    }

    pub fn prepare<'s>(&'s self, subject: &'s Subject) -> Outcome<Prepared<'s>> {
        let (schema, filter) = (&subject.schema, &self.config.filter);
        let job = self.task.job(subject, Encoder::new(&self.config, self.layout, schema))?;
        Ok(Prepared {
            tests: filter.compile(subject, &self.config.read)?,
            #[cfg(feature = "rules")]
            validator: self.config.validates.then(|| subject.validator()).transpose()?,
            job: if filter.count { Box::new(|_, _| Ok(())) } else { job },
        })
    }

    /// Works on each chunk that `next` gives, and sends its batches to the sender beside it.
    pub fn serve(&self, mut next: impl FnMut() -> Option<(Chunk, SyncSender<Batch>)>) {
        // The jobs borrow their types from here. Even a registry gives a stream only a few.
        let subjects = typed_arena::Arena::new();
        let mut jobs: Vec<(&Arc<Subject>, Prepared<'_>)> = Vec::new();
        let mut add = |batch: &mut Batch, subject: &Arc<Subject>, decoded: Decoded<'_>| {
            let known = jobs.iter().rposition(|(it, _)| Arc::ptr_eq(it, subject));
            if known.is_none() {
                let kept: &Arc<Subject> = subjects.alloc(subject.clone());
                jobs.push((kept, self.prepare(kept)?));
            }
            let index = known.unwrap_or(jobs.len() - 1);
            Ok(batch.add(&mut jobs[index].1, subject, decoded))
        };
        while let Some((chunk, sender)) = next() {
            let chunk = Arc::new(chunk);
            let mut batch = Batch::new(&chunk, 0);
            for index in 0..chunk.ends.len() {
                let (record, place) = chunk.record(index);
                let verdict = match chunk.origin.decode(record, place) {
                    Ok((subject, decoded)) => add(&mut batch, &subject, decoded)
                        .unwrap_or_else(|failure: Failure| Verdict::Fatal(failure.into())),
                    Err(error) => Verdict::Failed(error),
                };
                batch.verdicts.push(verdict);
                // The channel holds one batch, so the send after this one waits for the writer.
                if batch.pieces.bytes.len() + size_of_val(&batch.pieces.ends[..]) >= BATCH_BYTES
                    && sender
                        .send(std::mem::replace(&mut batch, Batch::new(&chunk, index + 1)))
                        .is_err()
                {
                    return;
                }
            }
            _ = sender.send(Batch { is_last: true, ..batch });
        }
    }
}

impl Batch {
    fn new(chunk: &Arc<Chunk>, start: usize) -> Self {
        let (verdicts, pieces, subjects, has_fit, misfit, is_last, tombstones) = Default::default();
        Self {
            chunk: chunk.clone(),
            start,
            verdicts,
            pieces,
            subjects,
            has_fit,
            misfit,
            is_last,
            tombstones,
        }
    }

    fn add(
        &mut self,
        prepared: &mut Prepared<'_>,
        subject: &Arc<Subject>,
        decoded: Decoded<'_>,
    ) -> Verdict {
        let (message, start) = (decoded.message.as_message_ref(), self.pieces.ends.len());
        if !self.has_fit {
            match fits(message, FIT_LEVELS) {
                Some(true) => self.has_fit = true,
                Some(false) => _ = self.misfit.get_or_insert(self.start + self.verdicts.len()),
                None => {}
            }
        }
        if !self.subjects.last().is_some_and(|it| Arc::ptr_eq(it, subject)) {
            self.subjects.push(subject.clone());
        }
        let passes = prepared.admits(message, self.chunk.origin.layout.format);
        match passes
            .and_then(|it| it.then(|| (prepared.job)(decoded, &mut self.pieces)).transpose())
        {
            Ok(Some(())) => Verdict::Made(start..self.pieces.ends.len(), self.subjects.len() - 1),
            Ok(None) => Verdict::PassedOver,
            Err(error) => {
                self.pieces.truncate(start);
                Verdict::Failed(error)
            }
        }
    }
}

/// Whether `message` has a value that its type declares, or `None` if it is empty. Almost any bytes
/// parse as a child message, so a child counts only if it is empty or fits in turn.
fn fits(message: MessageRef<'_>, levels: u32) -> Option<bool> {
    let is_known = |value: ValueRef<'_>| {
        value.as_message().is_none_or(|it| levels == 0 || fits(it, levels - 1) != Some(false))
    };
    let mut values = message.get_all_fields().map(|(_, value)| value).peekable();
    match values.peek() {
        None => (!message.get_unknown_bytes().is_empty()).then_some(false),
        Some(_) => Some(
            values
                .any(|it| it.as_list().map_or_else(|| is_known(it), |it| it.iter().any(is_known))),
        ),
    }
}
