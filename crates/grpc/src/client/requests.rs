//! Cancels a call whose stream of requests fails.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio_stream::Stream;
use tonic::CancellationHandle;

use crate::BoxStream;
use crate::interruption::{CancelOnDrop, Interruption};

/// Gives tonic the messages of a stream that can fail.
pub(super) struct Requests<M> {
    messages: BoxStream<M>,
    interruption: Interruption,
    /// Gone once it has been used.
    handle: Option<CancellationHandle>,
}

impl<M> Requests<M> {
    pub(super) fn new(
        messages: BoxStream<M>,
        interruption: Interruption,
        handle: CancellationHandle,
    ) -> Self {
        Self { messages, interruption, handle: Some(handle) }
    }
}

impl<M> Stream for Requests<M> {
    type Item = M;

    /// After a failure it never ends, for an end would tell the server that it has everything.
    fn poll_next(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Option<M>> {
        if self.handle.is_some() {
            match ready!(self.messages.as_mut().poll_next(task)).transpose() {
                Ok(next) => return Poll::Ready(next),
                Err(cause) => self.interruption.record(cause),
            }
            drop(self.handle.take().map(CancelOnDrop::new));
        }
        Poll::Pending
    }
}
