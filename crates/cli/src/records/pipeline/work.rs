//! What a worker does with a chunk.

use std::ops::Range;

use protomirror::{Error, Result};

use super::MakeJob;
use super::chunks::{Chunk, Task};
use crate::failure::{Failure, Outcome};
use crate::records::read::Decoded;
use crate::records::write::Sink;
use crate::schema::Subject;

/// Adds what is to be written for a message, and says whether the message counts.
pub type Job = Box<dyn FnMut(Decoded, &mut Pieces) -> Result<bool>>;

/// What is to be written.
#[derive(Default)]
pub struct Pieces {
    bytes: Vec<u8>,
    /// Where each ends, and whether it is framed as a message is.
    ends: Vec<(usize, bool)>,
}

impl Pieces {
    /// Adds something that goes out as a message would.
    pub fn record(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        write(&mut self.bytes).map(|()| self.ends.push((self.bytes.len(), true)))
    }

    pub fn record_of(&mut self, bytes: impl AsRef<[u8]>) {
        self.bytes.extend(bytes.as_ref());
        self.ends.push((self.bytes.len(), true));
    }

    pub fn line(&mut self, line: impl AsRef<[u8]>) {
        self.bytes.extend(line.as_ref());
        self.bytes.push(b'\n');
        self.ends.push((self.bytes.len(), false));
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.start_of(index)..self.ends[index].0]
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before].0)
    }

    fn truncate(&mut self, len: usize) {
        self.bytes.truncate(self.start_of(len));
        self.ends.truncate(len);
    }

    pub(super) fn write(
        &self,
        range: Range<usize>,
        subject: &Subject,
        sink: &mut Sink,
    ) -> Outcome<Result<()>> {
        for index in range {
            match self.ends[index].1 {
                false => sink.put(self.get(index))?,
                true => match sink.write_message(self.get(index), subject)? {
                    Ok(()) => {}
                    refused => return Ok(refused),
                },
            }
        }
        Ok(Ok(()))
    }
}

pub struct Done {
    pub chunk: Chunk,
    pub pieces: Pieces,
    pub verdicts: Vec<Verdict>,
}

pub enum Verdict {
    Made(Range<usize>, &'static Subject),
    PassedOver,
    Failed(Error),
    /// The command line does not fit the record's type.
    Fatal(Failure),
}

pub fn serve(make_job: MakeJob, mut next: impl FnMut() -> Option<Task>) {
    let mut worker = Worker { make_job, jobs: Vec::new() };
    while let Some((chunk, done)) = next() {
        let mut pieces = Pieces::default();
        let judge = |(record, place)| match chunk.origin.decode(record, place) {
            Ok(decoded) => worker.run(decoded, &mut pieces),
            Err(error) => Verdict::Failed(error),
        };
        let verdicts = chunk.records().map(judge).collect();
        _ = done.send(Done { chunk, pieces, verdicts });
    }
}

struct Worker {
    make_job: MakeJob,
    /// The latest is last. Even a registry gives a stream only a few types.
    jobs: Vec<(&'static Subject, Job)>,
}

impl Worker {
    fn run(&mut self, decoded: Decoded, pieces: &mut Pieces) -> Verdict {
        let (subject, start) = (decoded.subject, pieces.len());
        let known = self.jobs.iter().rposition(|(it, _)| std::ptr::eq(*it, subject));
        if known.is_none() {
            match (self.make_job)(subject) {
                Ok(job) => self.jobs.push((subject, job)),
                Err(failure) => return Verdict::Fatal(failure),
            }
        }
        let index = known.unwrap_or(self.jobs.len() - 1);
        match self.jobs[index].1(decoded, pieces) {
            Ok(true) => Verdict::Made(start..pieces.len(), subject),
            Ok(false) => Verdict::PassedOver,
            Err(error) => {
                pieces.truncate(start);
                Verdict::Failed(error)
            }
        }
    }
}
