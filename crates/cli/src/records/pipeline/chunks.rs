//! Reads the inputs, and hands their records to the workers in chunks.

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use protomirror::bytes::Bytes;

use super::MakeJob;
use super::work::{self, Done};
use crate::failure::Outcome;
use crate::records::read::{Inputs, Origin, Place, Raw};
use crate::schema::Subject;

/// Enough to make the handing over cheap, and little enough to stay in a core's cache.
const CHUNK_BYTES: usize = 64 << 10;
const CHUNK_RECORDS: usize = 4096;

/// A larger chunk takes the place of one more chunk for each of these.
const FILLER_BYTES: usize = 1 << 20;

/// What the writer does next.
pub enum Ticket {
    Chunk(Receiver<Done>),
    Filler,
    /// With the last input's type, if it had one of its own.
    End(Outcome<Option<&'static Subject>>),
}

/// Records that follow each other in one input. They share one buffer, which one thread frees.
pub struct Chunk {
    pub origin: Arc<Origin>,
    bytes: Bytes,
    ends: Vec<(usize, Place)>,
}

impl Chunk {
    pub fn records(&self) -> impl Iterator<Item = (Bytes, Place)> {
        let starts = [0].into_iter().chain(self.ends.iter().map(|&(end, _)| end));
        starts.zip(&self.ends).map(|(start, &(end, place))| (self.bytes.slice(start..end), place))
    }
}

pub type Task = (Chunk, SyncSender<Done>);

pub fn start(mut inputs: Inputs, make_job: MakeJob) -> Receiver<Ticket> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let ((tickets, in_order), (tasks, waiting)) = (mpsc::sync_channel(4 * cores), mpsc::channel());
    let waiting = Arc::new(Mutex::new(waiting));
    for _ in 0..if inputs.is_stream() { cores } else { 1 } {
        let waiting = waiting.clone();
        spawn(move || work::serve(make_job, || lock(&waiting).recv().ok()));
    }
    let (origin, bytes, ends) = Default::default();
    let batcher = Arc::new(Mutex::new(Batcher {
        origin,
        bytes,
        ends,
        tickets,
        tasks,
        cores,
        is_wanted: true,
    }));
    let flushed = Arc::downgrade(&batcher);
    _ = inputs
        .watch
        .before_read
        .set(Box::new(move || _ = flushed.upgrade().map(|it| lock(&it).flush())));
    spawn(move || {
        let mut read_all = || {
            while let Some((origin, raw)) = inputs.next()?
                && lock(&batcher).push(origin, raw)
            {}
            Ok(inputs.origin().and_then(|it| it.types.fixed()))
        };
        let outcome = read_all();
        let mut batcher = lock(&batcher);
        batcher.flush();
        _ = batcher.tickets.send(Ticket::End(outcome));
    });
    in_order
}

/// With a stack as large as the main thread's.
fn spawn(run: impl FnOnce() + Send + 'static) {
    thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(run)
        .expect("the system has a thread to spare");
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The chunk that is being filled. It is sent before each read, so that no record waits for a later one.
struct Batcher {
    origin: Option<Arc<Origin>>,
    bytes: Vec<u8>,
    ends: Vec<(usize, Place)>,
    tickets: SyncSender<Ticket>,
    tasks: Sender<Task>,
    cores: usize,
    is_wanted: bool,
}

impl Batcher {
    /// Says whether the writer wants more.
    fn push(&mut self, origin: &Arc<Origin>, Raw { bytes, place }: Raw) -> bool {
        if self.origin.as_ref().is_none_or(|it| !Arc::ptr_eq(it, origin))
            || bytes.len() > CHUNK_BYTES
        {
            self.flush();
            self.origin = Some(origin.clone());
        }
        match bytes.len() > CHUNK_BYTES {
            true => self.bytes = bytes,
            false => self.bytes.extend(bytes),
        }
        self.ends.push((self.bytes.len(), place));
        if self.bytes.len() >= CHUNK_BYTES || self.ends.len() >= CHUNK_RECORDS {
            self.flush();
        }
        self.is_wanted
    }

    fn flush(&mut self) {
        let Some(origin) = self.origin.clone().filter(|_| !self.ends.is_empty()) else { return };
        let (bytes, ends) =
            (Bytes::from(std::mem::take(&mut self.bytes)), std::mem::take(&mut self.ends));
        let fillers = (bytes.len() / FILLER_BYTES).min(2 * self.cores);
        let (sender, done) = mpsc::sync_channel(1);
        self.is_wanted = self.tasks.send((Chunk { origin, bytes, ends }, sender)).is_ok()
            && [Ticket::Chunk(done)]
                .into_iter()
                .chain((0..fillers).map(|_| Ticket::Filler))
                .all(|it| self.tickets.send(it).is_ok());
    }
}
