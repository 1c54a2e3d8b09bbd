//! Runs a call's interceptors in order, and makes sure that each sees its end.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{self, Poll, ready};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream, StreamExt, TryStreamExt};
use protomirror::prelude::*;
use tokio::runtime::Handle;
use tonic::metadata::MetadataMap;

use super::{Call, Interceptor, Outgoing, Payload};
use crate::{BoxStream, Context, Status};

/// The interceptors of a client or a server, the outermost first.
#[derive(Clone, Default)]
pub(crate) struct Interceptors(Option<Arc<[Arc<dyn Interceptor>]>>);

impl Interceptors {
    pub(crate) fn push(&mut self, interceptor: impl Interceptor) {
        self.0 = Some(self.list().iter().cloned().chain([Arc::new(interceptor) as _]).collect());
    }

    /// These interceptors, and then those of `inner`.
    pub(crate) fn around(&self, inner: &Self) -> Self {
        let all = [self.list(), inner.list()].concat();
        Self((!all.is_empty()).then(|| all.into()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn list(&self) -> &[Arc<dyn Interceptor>] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl fmt::Debug for Interceptors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Interceptors").field(&self.list().len()).finish()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Request,
    Reply,
}

/// The interceptors of one call, which its two streams share.
pub(crate) struct Chain {
    interceptors: Interceptors,
    /// How many of them have been shown the start.
    started: usize,
    call: Call,
    /// Why no more messages may pass: an interceptor has refused one, or the call has ended.
    closed: OnceLock<Option<Status>>,
}

impl Chain {
    pub(crate) fn call(&self) -> &Call {
        &self.call
    }

    pub(crate) async fn headers(&self, headers: &mut MetadataMap) -> Result<(), Status> {
        self.step(async {
            for interceptor in self.interceptors.list().iter().rev() {
                interceptor.on_headers(&self.call, headers).await?;
            }
            Ok(())
        })
        .await
    }

    pub(crate) fn message(
        &self,
        direction: Direction,
        message: impl MessageOrBuilder + 'static,
    ) -> impl Future<Output = Result<Payload, Status>> {
        self.payload(direction, Payload::new(message))
    }

    /// The messages that are to be sent, as the interceptors leave them.
    pub(crate) fn outgoing<M: MessageOrBuilder + 'static>(
        self: Arc<Self>,
        direction: Direction,
        messages: impl Stream<Item = Result<M, Status>> + Send + 'static,
    ) -> BoxStream<Outgoing<M>> {
        let intercept = move |message| {
            let chain = self.clone();
            async move { chain.message(direction, message).await.map(Outgoing::Intercepted) }
        };
        messages.and_then(intercept).boxed()
    }

    async fn payload(&self, direction: Direction, mut payload: Payload) -> Result<Payload, Status> {
        self.step(async {
            let interceptors = self.interceptors.list();
            match direction {
                Direction::Request => {
                    for interceptor in interceptors {
                        interceptor.on_request(&self.call, &mut payload).await?;
                    }
                }
                Direction::Reply => {
                    for interceptor in interceptors.iter().rev() {
                        interceptor.on_reply(&self.call, &mut payload).await?;
                    }
                }
            }
            Ok(())
        })
        .await?;
        Ok(payload)
    }

    /// Runs one step of the interceptors. Its error ends the call, even if a handler ignores it.
    async fn step(&self, step: impl Future<Output = Result<(), Status>>) -> Result<(), Status> {
        if let Some(refusal) = self.closed.get() {
            return Err(refusal.clone().unwrap_or_else(|| Status::cancelled("the call has ended")));
        }
        let context = self.call.context();
        run_in(context.clone(), step).await.inspect_err(|refusal| {
            _ = self.closed.set(Some(refusal.clone()));
            // A client's cancellation belongs to the handler that makes the call.
            if let Some(cancellation) =
                context.cancellation.as_ref().filter(|_| self.call.is_server())
            {
                cancellation.cancel();
            }
        })
    }

    async fn end(self: Arc<Self>, status: Status) -> Status {
        let mut status = self.closed.get_or_init(|| None).clone().unwrap_or(status);
        for interceptor in self.interceptors.list()[..self.started].iter().rev() {
            let step = async { interceptor.on_end(&self.call, &mut status).map(Ok).await };
            if let Err(panicked) = run_in(self.call.context().fork(), step).await {
                status = panicked;
            }
        }
        status
    }
}

async fn run_in(
    context: Context,
    step: impl Future<Output = Result<(), Status>>,
) -> Result<(), Status> {
    let outcome = AssertUnwindSafe(context.scope(step)).catch_unwind().await;
    outcome.unwrap_or_else(|panic| Err(Status::panicked(panic)))
}

/// Owns a call's [`Chain`]. If it is dropped before the call ends, the call counts as cancelled.
pub(crate) struct Interception(Option<Arc<Chain>>);

impl Interception {
    pub(crate) fn new(interceptors: Interceptors, call: Call) -> Self {
        Self(Some(Arc::new(Chain { interceptors, started: 0, call, closed: OnceLock::new() })))
    }

    pub(crate) fn chain(&self) -> &Arc<Chain> {
        self.0.as_ref().expect("only `end` takes the chain")
    }

    pub(crate) async fn start(&mut self) -> Result<(), Status> {
        let chain = self.0.as_mut().and_then(Arc::get_mut).expect("no stream shares the chain yet");
        for interceptor in chain.interceptors.list() {
            chain.started += 1;
            let context = chain.call.context().clone();
            let step =
                run_in(context.clone(), async { interceptor.on_start(&mut chain.call).await });
            let outcome = context.limit().run(step).await;
            chain.call.share_extensions();
            outcome?;
        }
        Ok(())
    }

    /// Shows the status to the interceptors, and gives it as they leave it.
    pub(crate) fn end(mut self, status: Status) -> Ending {
        Ending(self.0.take().map(|chain| chain.end(status).boxed()))
    }
}

impl Drop for Interception {
    fn drop(&mut self) {
        if let Some(chain) = self.0.take() {
            let cause = chain.call.context().check().err();
            let status = cause.unwrap_or_else(|| Status::cancelled("the call was cancelled"));
            drop(Ending(Some(chain.end(status).boxed())));
        }
    }
}

/// The interceptors' last step. If it is dropped, it goes on in a task of its own.
pub(crate) struct Ending(Option<BoxFuture<'static, Status>>);

impl Future for Ending {
    type Output = Status;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Status> {
        let status = ready!(self.0.as_mut().expect("a future ends once").poll_unpin(task));
        self.0 = None;
        Poll::Ready(status)
    }
}

impl Drop for Ending {
    fn drop(&mut self) {
        if let Some(rest) = self.0.take()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(rest);
        }
    }
}
