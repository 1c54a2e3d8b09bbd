//! Reads a call's messages from tonic, within its deadline and through its interceptors.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::stream;
use protomirror::prelude::*;
use tokio_stream::Stream;

use crate::codec::Decoder;
use crate::expected::Count;
use crate::interceptor::{Chain, Direction, Interception};
use crate::interruption::{CancelOnDrop, Interruption};
use crate::limit::Limit;
use crate::streaming::Event;
use crate::{Code, Status, Streaming};

pub(crate) struct Incoming<T> {
    pub(crate) messages: tonic::Streaming<T>,
    pub(crate) count: Count,
    pub(crate) limit: Limit,
    pub(crate) interruption: Interruption,
    pub(crate) cancel: CancelOnDrop,
}

impl<T: MessageOrBuilder + 'static> Incoming<T> {
    pub(crate) fn into_plain(mut self) -> Streaming<T> {
        let count = self.count;
        Streaming::new(stream::poll_fn(move |task| self.poll_event(task).map(Some)), count)
    }

    /// A handler's requests. Their end is not the end of the call.
    pub(crate) fn into_requests(self, chain: Arc<Chain>, decoder: Decoder<T>) -> Streaming<T> {
        let count = self.count;
        let events = stream::unfold((self, chain, decoder), async |(mut this, chain, decoder)| {
            let event = this.next_through(&chain, Direction::Request, &decoder).await;
            Some((event, (this, chain, decoder)))
        });
        Streaming::new(events, count)
    }

    /// A caller's replies, whose end the interceptors see too.
    pub(crate) fn into_replies(
        self,
        interception: Interception,
        decoder: Decoder<T>,
    ) -> Streaming<T> {
        let count = self.count;
        let events = stream::unfold(Some((self, interception, decoder)), async |state| {
            let (mut this, interception, decoder) = state?;
            let status =
                match this.next_through(interception.chain(), Direction::Reply, &decoder).await {
                    Event::Ended(trailers) => Status::ok_with(trailers),
                    Event::Failed(status) => status,
                    message => return Some((message, Some((this, interception, decoder)))),
                };
            drop(this);
            let mut status = interception.end(status).await;
            let end = match status.code() {
                Code::Ok => Event::Ended(std::mem::take(status.metadata_mut())),
                _ => Event::Failed(status),
            };
            Some((end, None))
        });
        Streaming::new(events, count)
    }

    async fn next_through(
        &mut self,
        chain: &Chain,
        direction: Direction,
        decoder: &Decoder<T>,
    ) -> Event<T> {
        match poll_fn(|task| self.poll_event(task)).await {
            Event::Message(message) => {
                let payload = self.limit.run(chain.message(direction, message)).await;
                let message = payload.and_then(|it| it.into_received(decoder));
                message.map_or_else(Event::Failed, Event::Message)
            }
            end => end,
        }
    }

    fn poll_event(&mut self, task: &mut Context<'_>) -> Poll<Event<T>> {
        Poll::Ready(ready!(self.try_poll_event(task)).unwrap_or_else(|status| {
            self.cancel.cancel();
            Event::Failed(self.limit.explain(status))
        }))
    }

    fn try_poll_event(&mut self, task: &mut Context<'_>) -> Poll<Result<Event<T>, Status>> {
        if let Poll::Ready(status) = self.limit.poll_reached(task) {
            return Poll::Ready(Err(status));
        }
        Poll::Ready(match ready!(Pin::new(&mut self.messages).poll_next(task)) {
            Some(Ok(message)) => self.count.add().map(|()| Event::Message(message)),
            Some(Err(status)) => Err(self.interruption.cause().unwrap_or_else(|| status.into())),
            None => {
                self.interruption.cause().map_or_else(|| self.count.end(), Err)?;
                // The stream is at its end, so this does not wait.
                let trailers = ready!(pin!(self.messages.trailers()).poll(task))?;
                Ok(Event::Ended(trailers.unwrap_or_default()))
            }
        })
    }
}
