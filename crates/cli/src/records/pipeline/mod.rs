//! Runs a job on every record, on all cores, and writes the results in order.
//!
//! One thread cuts the inputs into chunks of records, workers decode and encode them, and the main thread
//! writes. Only a few chunks are under way at a time, which bounds the memory.

mod chunks;
mod rejects;
mod work;

use std::sync::mpsc::Receiver;

use chunks::Ticket;
pub use rejects::{RejectArgs, Rejects};
use work::{Done, Verdict};
pub use work::{Job, Pieces};

use crate::failure::{Failure, Outcome};
use crate::records::filter::FilterArgs;
use crate::records::read::{Inputs, Types};
use crate::records::write::Sink;
use crate::schema::Subject;

/// Makes the job for messages of one type. Each worker has its own.
pub type MakeJob = &'static (dyn Fn(&'static Subject) -> Outcome<Job> + Send + Sync);

pub fn run(
    inputs: Inputs,
    filter: Option<&'static FilterArgs>,
    make_job: MakeJob,
    sink: Sink,
    rejects: Option<Rejects>,
) -> Outcome<()> {
    let read = inputs.read;
    let make_job: MakeJob = crate::forever(move |subject| match filter {
        Some(filter) => filter.around(subject, read, make_job(subject)?),
        None => make_job(subject),
    });
    // A path or a value that does not fit is reported before any input is read.
    let subject = inputs.types.and_then(Types::fixed);
    subject.map(make_job).transpose()?;
    let (limit, counts) = filter.map_or((None, false), |it| (it.limit, it.count));
    let mut writer = Writer { sink, rejects, subject, left: limit.unwrap_or(u64::MAX), count: 0 };
    let watch = inputs.watch.clone();
    let written = writer.write_all(chunks::start(inputs, make_job));
    watch.clear_progress();
    written?;
    let Writer { mut sink, rejects, subject, count, .. } = writer;
    if counts {
        sink.put(format!("{count}\n").as_bytes())?;
    }
    // What is set aside must be safe before an input is replaced.
    rejects.map(Rejects::finish).transpose()?;
    sink.finish(subject)
}

struct Writer {
    sink: Sink,
    rejects: Option<Rejects>,
    subject: Option<&'static Subject>,
    /// How many more records may be written.
    left: u64,
    count: u64,
}

impl Writer {
    fn write_all(&mut self, tickets: Receiver<Ticket>) -> Outcome<()> {
        let lost = |_| Failure::data("a thread has failed");
        while self.left > 0 {
            match tickets.recv().map_err(lost)? {
                Ticket::Chunk(done) => self.write(done.recv().map_err(lost)?)?,
                Ticket::Filler => {}
                Ticket::End(outcome) => {
                    return outcome.map(|last| self.subject = self.subject.or(last));
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, Done { chunk, pieces, verdicts }: Done) -> Outcome<()> {
        for ((record, place), verdict) in chunk.records().zip(verdicts) {
            let result = match verdict {
                _ if self.left == 0 => break,
                Verdict::PassedOver => continue,
                Verdict::Failed(error) => Err(error),
                Verdict::Fatal(failure) => return Err(failure),
                Verdict::Made(range, subject) => pieces.write(range, subject, &mut self.sink)?,
            };
            match (result, &mut self.rejects) {
                (Ok(()), _) => (self.left, self.count) = (self.left - 1, self.count + 1),
                (Err(error), Some(rejects)) if Rejects::takes(&error) => {
                    rejects.add(&chunk.origin, error, &record, place)?
                }
                (Err(error), _) => return Err(chunk.origin.failure(error, &record, place)),
            }
        }
        self.sink.flush()
    }
}
