//! Reads the inputs, and hands their records to the workers in chunks.

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::{iter, mem, thread};

use super::worker::{Batch, Chunk, Work};
use crate::failure::{Outcome, lock};
use crate::records::read::{Inputs, Origin, Place, Raw};
use crate::schema::Subject;

/// Enough to make the handing over cheap, and little enough to stay in a core's cache.
const CHUNK_BYTES: usize = 64 << 10;
const CHUNK_RECORDS: usize = 4096;

/// A chunk takes one more place in the queue for each of these that it has.
const FILLER_BYTES: usize = 1 << 20;

/// An entry in the writer's queue, which is in the order of the input and has a fixed length.
pub enum Ticket {
    /// The batches of one chunk, as its worker makes them.
    Chunk(Receiver<Batch>),
    /// A further place that a large chunk takes, so that fewer of them are under way.
    Filler,
    /// So many of Kafka's tombstones, if the output keeps them.
    Tombstones(u64),
    /// The end of the inputs, with the last one's type if it had one of its own.
    End(Outcome<Option<Arc<Subject>>>),
}

/// Starts the reader and the workers. Nobody joins them, since the reader may be waiting on a pipe.
pub fn start(mut inputs: Inputs, work: Work) -> Receiver<Ticket> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let ((tickets, in_order), (chunks, waiting)) = (mpsc::sync_channel(4 * cores), mpsc::channel());
    let keeps_tombstones = work.keeps_tombstones();
    let shared = Arc::new((work, Mutex::new(waiting)));
    for shared in iter::repeat_n(shared, if inputs.joint_layout().is_stream() { cores } else { 1 })
    {
        spawn(move || shared.0.serve(|| lock(&shared.1).recv().ok()));
    }
    let (origin, bytes, ends, is_unwanted) = Default::default();
    let chunker =
        Arc::new(Mutex::new(Chunker { origin, bytes, ends, tickets, chunks, cores, is_unwanted }));
    let weak = Arc::downgrade(&chunker);
    _ = inputs
        .watch
        .before_read
        .set(Box::new(move || _ = weak.upgrade().map(|it| lock(&it).flush())));
    spawn(move || {
        let mut read_all = || {
            let mut passed = 0;
            loop {
                let next = inputs.next()?.map(|(_, raw)| raw);
                let (mut chunker, count) = (lock(&chunker), inputs.tombstones() - passed);
                passed += count;
                if keeps_tombstones && count > 0 {
                    chunker.flush();
                    _ = chunker.tickets.send(Ticket::Tombstones(count));
                }
                if !inputs.last_origin().zip(next).is_some_and(|(it, raw)| chunker.push(it, raw)) {
                    break;
                }
            }
            Ok(inputs.last_origin().and_then(|it| it.types.fixed()).cloned())
        };
        let (outcome, mut chunker) = (read_all(), lock(&chunker));
        chunker.flush();
        _ = chunker.tickets.send(Ticket::End(outcome));
    });
    in_order
}

/// Starts a thread with a stack as large as the main thread's.
fn spawn(run: impl FnOnce() + Send + 'static) {
    let thread = thread::Builder::new().stack_size(8 << 20);
    thread.spawn(run).expect("the system has a thread to spare");
}

/// The chunk that is being filled. It is sent before each read, so that no record waits for a later
/// one.
struct Chunker {
    origin: Option<Arc<Origin>>,
    bytes: Vec<u8>,
    ends: Vec<(usize, Place)>,
    tickets: SyncSender<Ticket>,
    chunks: Sender<(Chunk, SyncSender<Batch>)>,
    cores: usize,
    /// Whether the writer has stopped.
    is_unwanted: bool,
}

impl Chunker {
    /// Adds a record, and says whether the writer wants more.
    fn push(&mut self, origin: &Arc<Origin>, Raw { bytes, place }: Raw) -> bool {
        let is_large = bytes.len() > CHUNK_BYTES;
        if is_large || !self.origin.as_ref().is_some_and(|it| Arc::ptr_eq(it, origin)) {
            self.flush();
            self.origin = Some(origin.clone());
        }
        match is_large {
            true => self.bytes = bytes,
            false => self.bytes.extend(bytes),
        }
        self.ends.push((self.bytes.len(), place));
        if self.bytes.len() >= CHUNK_BYTES || self.ends.len() >= CHUNK_RECORDS {
            self.flush();
        }
        !self.is_unwanted
    }

    fn flush(&mut self) {
        let Some(origin) = self.origin.clone().filter(|_| !self.ends.is_empty()) else { return };
        let fillers = (self.bytes.len() / FILLER_BYTES).min(2 * self.cores);
        let chunk = Chunk {
            origin,
            bytes: mem::take(&mut self.bytes).into(),
            ends: mem::take(&mut self.ends),
        };
        let (sender, batches) = mpsc::sync_channel(1);
        let mut tickets =
            iter::once(Ticket::Chunk(batches)).chain((0..fillers).map(|_| Ticket::Filler));
        self.is_unwanted = self.chunks.send((chunk, sender)).is_err()
            || tickets.any(|it| self.tickets.send(it).is_err());
    }
}
