//! Follows a call on a server from its start to its final status, whatever its types are.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{self, Poll, ready};
use std::time::Duration;

use futures_util::FutureExt;
use http_body::Frame;
use protomirror::bytes::Bytes;
use protomirror::descriptor::MethodDescriptor;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::body::Body;
use tonic::codegen::{Body as HttpBody, http};
use tonic::metadata::MetadataMap;

use super::trailers;
use crate::interceptor::{Call, Chain, Ending, Interception, Interceptors, Side};
use crate::limit::Limit;
use crate::{Code, Context, Request, Status, timeout};

/// tonic's server answers `CANCELLED` at the deadline. Ours comes this much sooner, so that the
/// client gets `DEADLINE_EXCEEDED`.
const DEADLINE_MARGIN: Duration = Duration::from_millis(2);

/// The status that has ended a stream of replies. Through tonic's trailers it would lose its cause.
#[derive(Clone, Default)]
pub(super) struct StreamEnd(pub(super) Arc<OnceLock<Status>>);

/// A call that is being served. Dropping it cancels the call's context.
pub(super) struct Serving {
    method: MethodDescriptor,
    context: Context,
    interception: Option<Interception>,
    _cancel: DropGuard,
}

impl Serving {
    /// With interceptors, the request is without its metadata and extensions until they have run.
    pub(super) fn new(
        method: &MethodDescriptor,
        interceptors: &Interceptors,
        request: &mut http::Request<Body>,
    ) -> Self {
        request.extensions_mut().insert(method.clone());
        let cancellation = CancellationToken::new();
        let mut context =
            Context { cancellation: Some(cancellation.clone()), ..Context::default() };
        timeout::read(request.headers())
            .inspect(|it| context.shorten(it.saturating_sub(DEADLINE_MARGIN)));
        let interception = (!interceptors.is_empty()).then(|| {
            let metadata = MetadataMap::from_headers(std::mem::take(request.headers_mut()));
            let head = Request::from_parts(metadata, std::mem::take(request.extensions_mut()), ());
            let call = Call::new(Side::Server, method, head, context.clone());
            Interception::new(interceptors.clone(), call)
        });
        Self { method: method.clone(), context, interception, _cancel: cancellation.drop_guard() }
    }

    /// Runs `handler` in the call's context. It gets the request, the deadline and the interceptors.
    pub(super) async fn answer<F: Future<Output = http::Response<Body>>>(
        mut self,
        mut request: http::Request<Body>,
        handler: impl FnOnce(http::Request<Body>, Option<Instant>, Option<Arc<Chain>>) -> F,
    ) -> Result<http::Response<Body>, Infallible> {
        let status = match self.start(&mut request).await {
            Err(refusal) => refusal,
            Ok(mut limit) => {
                let chain = self.interception.as_ref().map(|it| it.chain().clone());
                let work = AssertUnwindSafe(handler(request, self.context.deadline, chain));
                let work = work.catch_unwind().map(|it| it.map_err(Status::panicked));
                match limit.run(self.context.clone().scope(work)).await {
                    // tonic keeps a handler's status beside the headers that it makes of it.
                    Ok(mut response) => match response.extensions_mut().remove::<tonic::Status>() {
                        Some(status) => status.into(),
                        None => return Ok(self.follow(response, limit)),
                    },
                    Err(status) => status,
                }
            }
        };
        let status = match self.end(status) {
            End::Known(status) => status,
            End::Intercepted(ending) => ending.await,
        };
        Ok(trailers::fitted(status).into_http())
    }

    /// Shows the start to the interceptors, and gives the limit on the rest of the call.
    async fn start(&mut self, request: &mut http::Request<Body>) -> Result<Limit, Status> {
        let Some(interception) = &mut self.interception else {
            // Only an interceptor can cancel a call that is still polled.
            return Ok(Limit::new(self.context.deadline, None));
        };
        interception.start().await?;
        let call = interception.chain().call();
        *request.headers_mut() = call.metadata().clone().into_headers();
        *request.extensions_mut() = call.extensions().clone();
        self.context = call.context().clone();
        Ok(self.context.limit())
    }

    fn follow(self, mut response: http::Response<Body>, limit: Limit) -> http::Response<Body> {
        let stream_end = response.extensions_mut().remove();
        response.map(|body| {
            Body::new(Replies { serving: self, body, limit, stream_end, state: State::Sending })
        })
    }

    fn end(&mut self, status: Status) -> End {
        if let (Code::Internal | Code::Unknown, Some(cause)) =
            (status.code(), std::error::Error::source(&status))
        {
            let (method, code) = (self.method.get_full_name(), status.code_name());
            tracing::error!(target: "protomirror_grpc::server", method, code, cause, "a call failed");
        }
        match self.interception.take() {
            Some(interception) => End::Intercepted(interception.end(status)),
            None => End::Known(status),
        }
    }
}

enum End {
    Known(Status),
    Intercepted(Ending),
}

/// The body of a response: the replies in the call's context, and then the final status.
struct Replies {
    body: Body,
    serving: Serving,
    limit: Limit,
    stream_end: Option<StreamEnd>,
    state: State,
}

enum State {
    Sending,
    Ending(Ending),
    Ended,
}

impl Replies {
    /// The next frame to send as it is, or else the status with which to end.
    fn poll_reply(&mut self, task: &mut task::Context<'_>) -> Poll<Result<Frame<Bytes>, Status>> {
        if let Poll::Ready(status) = self.limit.poll_reached(task) {
            return Poll::Ready(Err(status));
        }
        let frame =
            ready!(self.serving.context.enter(|| Pin::new(&mut self.body).poll_frame(task)));
        let frame = frame.expect("tonic ends a response with trailers")?;
        let Some(trailers) = frame.trailers_ref() else { return Poll::Ready(Ok(frame)) };
        if let Some(status) = self.stream_end.as_ref().and_then(|it| it.0.get()) {
            return Poll::Ready(Err(status.clone()));
        }
        Poll::Ready(match (trailers.len(), &self.serving.interception) {
            // tonic's own failures have a message, so this is a plain `OK`.
            (1, None) => Ok(frame),
            (1, Some(_)) => Err(Status::ok("")),
            _ => Err(tonic::Status::from_header_map(trailers).expect("they have a status").into()),
        })
    }
}

impl HttpBody for Replies {
    type Data = Bytes;
    type Error = tonic::Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        task: &mut task::Context<'_>,
    ) -> Poll<Option<tonic::Result<Frame<Bytes>>>> {
        let status = loop {
            match &mut self.state {
                State::Ended => return Poll::Ready(None),
                State::Ending(ending) => break ready!(ending.poll_unpin(task)),
                State::Sending => match ready!(self.poll_reply(task)) {
                    Ok(frame) => {
                        if frame.is_trailers() {
                            self.state = State::Ended;
                        }
                        return Poll::Ready(Some(Ok(frame)));
                    }
                    Err(status) => {
                        self.body = Body::empty();
                        match self.serving.end(status) {
                            End::Known(status) => break status,
                            End::Intercepted(ending) => self.state = State::Ending(ending),
                        }
                    }
                },
            }
        };
        self.state = State::Ended;
        let mut trailers = http::HeaderMap::new();
        let written = trailers::fitted(status).add_header(&mut trailers);
        Poll::Ready(Some(written.map(|()| Frame::trailers(trailers))))
    }
}
