//! The messages that a call receives.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use sync_wrapper::SyncWrapper;
use tokio_stream::{Stream, StreamExt};
use tonic::metadata::MetadataMap;

use crate::Status;
use crate::expected::Count;

/// The replies of a handler: `Box::pin` any stream of results.
pub type BoxStream<T> = Pin<Box<dyn Stream<Item = Result<T, Status>> + Send>>;

/// What comes next in a call.
pub(crate) enum Event<T> {
    Message(T),
    /// The peer has sent all its messages, and these trailers.
    Ended(MetadataMap),
    Failed(Status),
}

/// A call's messages and then its end, after which it is not polled again.
type Events<T> = Pin<Box<dyn Stream<Item = Event<T>> + Send>>;

/// The messages that a call receives.
///
/// It ends without an error only if the peer has sent them all. After an error it gives nothing. A
/// client that drops it cancels the call.
pub struct Streaming<T> {
    state: State<T>,
    count: Count,
}

enum State<T> {
    Open(SyncWrapper<Events<T>>),
    Ended(MetadataMap),
    Failed(Status),
}

impl<T> Streaming<T> {
    pub(crate) fn new(events: impl Stream<Item = Event<T>> + Send + 'static, count: Count) -> Self {
        Self { state: State::Open(SyncWrapper::new(Box::pin(events))), count }
    }

    /// The next message, or `None` at the end.
    pub async fn message(&mut self) -> Result<Option<T>, Status> {
        self.next().await.transpose()
    }

    /// The one message that is left. It is an error if there is none, or more.
    pub async fn single(&mut self) -> Result<T, Status> {
        let message = self.message().await?.ok_or_else(|| self.count.missing())?;
        if self.message().await?.is_none() {
            return Ok(message);
        }
        self.state = State::Failed(self.count.surplus());
        Err(self.count.surplus())
    }

    /// The trailers, after any messages that are left. Those of a failed call are in its status.
    pub async fn trailers(&mut self) -> Result<Option<MetadataMap>, Status> {
        while self.message().await?.is_some() {}
        match &mut self.state {
            State::Failed(status) => Err(status.clone()),
            State::Ended(trailers) if !trailers.is_empty() => Ok(Some(std::mem::take(trailers))),
            _ => Ok(None),
        }
    }

    /// For a handler that passes replies on: the messages, and then the trailers.
    ///
    /// Those come as an `Err` with the code `OK`, which is how a handler sends trailers.
    pub fn with_trailers(self) -> impl Stream<Item = Result<T, Status>> {
        WithTrailers(self)
    }
}

impl<T> Stream for Streaming<T> {
    type Item = Result<T, Status>;

    fn poll_next(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let State::Open(events) = &mut self.state else { return Poll::Ready(None) };
        let event = ready!(events.get_mut().as_mut().poll_next(task));
        Poll::Ready(match event.expect("the events stop only after the call's end") {
            Event::Message(message) => Some(Ok(message)),
            Event::Ended(trailers) => {
                self.state = State::Ended(trailers);
                None
            }
            Event::Failed(status) => {
                self.state = State::Failed(status.clone());
                Some(Err(status))
            }
        })
    }
}

impl<T> fmt::Debug for Streaming<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Streaming").finish_non_exhaustive()
    }
}

struct WithTrailers<T>(Streaming<T>);

impl<T> Stream for WithTrailers<T> {
    type Item = Result<T, Status>;

    fn poll_next(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let next = ready!(Pin::new(&mut self.0).poll_next(task));
        Poll::Ready(next.or_else(|| match &mut self.0.state {
            State::Ended(trailers) if !trailers.is_empty() => {
                Some(Err(Status::ok_with(std::mem::take(trailers))))
            }
            _ => None,
        }))
    }
}
