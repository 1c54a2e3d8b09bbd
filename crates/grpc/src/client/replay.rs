//! Keeps the bytes of a call's requests, so that a retry can send them again.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker, ready};

use http_body::Frame;
use protomirror::bytes::Bytes;
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::Body as HttpBody;

/// A call that sends on after this many bytes is not retried. It is Java's default.
const BUFFER_LIMIT: usize = 1 << 20;

/// The body of a call, of which each attempt gets a copy.
pub(super) struct Replay(Arc<Mutex<Recording>>);

struct Recording {
    source: Body,
    chunks: Vec<Bytes>,
    size: usize,
    /// Whether `chunks` is all that the source has given.
    is_whole: bool,
    /// The one attempt that may read.
    attempt: u32,
    /// Wakes that attempt.
    waker: Option<Waker>,
}

impl Replay {
    pub(super) fn new(source: Body) -> Self {
        let recording = Recording {
            source,
            chunks: Vec::new(),
            size: 0,
            is_whole: true,
            attempt: 0,
            waker: None,
        };
        Self(Arc::new(Mutex::new(recording)))
    }

    /// The body from its start, unless some of it is lost. Any earlier attempt's body now fails.
    pub(super) fn restart(&self) -> Option<Body> {
        let mut recording = lock(&self.0);
        recording.attempt += 1;
        recording.waker.take().into_iter().for_each(Waker::wake);
        let attempt = Attempt { recording: self.0.clone(), number: recording.attempt, sent: 0 };
        recording.is_whole.then(|| Body::new(attempt))
    }
}

fn lock(recording: &Mutex<Recording>) -> MutexGuard<'_, Recording> {
    recording.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Attempt {
    recording: Arc<Mutex<Recording>>,
    number: u32,
    /// How many chunks it has given.
    sent: usize,
}

impl HttpBody for Attempt {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        task: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Self { recording, number, sent } = self.get_mut();
        let mut recording = lock(recording);
        if *number != recording.attempt {
            return Poll::Ready(Some(Err(Status::cancelled("the attempt has failed"))));
        }
        if let Some(chunk) = recording.chunks.get(*sent) {
            *sent += 1;
            return Poll::Ready(Some(Ok(Frame::data(chunk.clone()))));
        }
        recording.waker = Some(task.waker().clone());
        let Some(frame) = ready!(Pin::new(&mut recording.source).poll_frame(task)) else {
            recording.source = Body::empty();
            return Poll::Ready(None);
        };
        match frame.as_ref().ok().and_then(Frame::data_ref) {
            Some(chunk) if recording.is_whole && recording.size <= BUFFER_LIMIT => {
                recording.size += chunk.len();
                recording.chunks.push(chunk.clone());
                *sent += 1;
            }
            _ => (recording.is_whole, recording.chunks) = (false, Vec::new()),
        }
        Poll::Ready(Some(frame))
    }
}
