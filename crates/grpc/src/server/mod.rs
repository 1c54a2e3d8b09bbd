//! Answers calls, for generated servers and by descriptor.

mod dynamic;
mod serving;
mod trailers;

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

pub use dynamic::DynamicServer;
use futures_util::{Stream, StreamExt, TryStreamExt, future};
use protomirror::bytes::Bytes;
use protomirror::descriptor::MethodDescriptor;
use protomirror::prelude::*;
use serving::{Serving, StreamEnd};
use tonic::body::Body;
use tonic::codegen::{Body as HttpBody, BoxFuture, StdError, http};

use crate::codec::{Codec, Decoder, Parse};
use crate::expected::Count;
use crate::incoming::Incoming;
use crate::interceptor::{Chain, Direction, Outgoing};
use crate::interruption::{CancelOnDrop, Interruption};
use crate::limit::Limit;
use crate::settings::{Settings, configured};
use crate::{BoxStream, Request, Response, Status, Streaming};

#[doc(hidden)]
pub type Answer = BoxFuture<http::Response<Body>, Infallible>;

/// A call that has come in.
#[doc(hidden)]
pub struct ServerCall<'s> {
    settings: &'s Settings,
    request: http::Request<Body>,
}

/// Answers a call with one of tonic's two methods for a stream of requests, which share no trait.
macro_rules! answer {
    ($call:ident.$kind:ident($method:ident, $parse:ident, $handler:ident), $reply:ident) => {{
        let ServerCall { settings, mut request } = $call;
        let decoder = Decoder::new($method.get_input_type(), $parse, &settings.parsing);
        let mut grpc = configured!(tonic::server::Grpc::new(Codec::new(decoder.clone())), settings);
        let (count, interruption) = (Count::of_requests($method), Interruption::default());
        let serving = Serving::new($method, &settings.interceptors, &mut request);
        let request = request.map(|body| interruption.watch(body));
        Box::pin(serving.answer(request, move |request, deadline, chain| async move {
            let mut handle = Some(move |request: Request<tonic::Streaming<_>>| async move {
                let request = request.map(|messages| {
                    let (limit, cancel) = (Limit::new(deadline, None), CancelOnDrop::default());
                    let requests = Incoming { messages, count, limit, interruption, cancel };
                    match &chain {
                        None => requests.into_plain(),
                        Some(chain) => requests.into_requests(chain.clone(), decoder),
                    }
                });
                let mut response = $handler(request).await?;
                if let Some(chain) = &chain {
                    chain.headers(response.metadata_mut()).await?;
                }
                Ok::<_, tonic::Status>($reply(response, chain).await?)
            });
            let service = tower::service_fn(move |request| {
                handle.take().expect("tonic calls the handler once")(request)
            });
            grpc.$kind(service, request).await
        }))
    }};
}

impl<'s> ServerCall<'s> {
    pub fn new<B>(settings: &'s Settings, request: http::Request<B>) -> Self
    where
        B: HttpBody<Data = Bytes, Error: Into<StdError>> + Send + 'static,
    {
        Self { settings, request: request.map(Body::new) }
    }

    pub fn path(&self) -> &str {
        self.request.uri().path()
    }

    /// In Java's words.
    pub fn unknown_method(self) -> Answer {
        let message = format!("Method not found: {}", self.path().trim_start_matches('/'));
        Box::pin(async { Ok(tonic::Status::unimplemented(message).into_http()) })
    }

    pub(crate) fn reply_once<Q: MessageOrBuilder + 'static, R: MessageOrBuilder + 'static, F>(
        self,
        method: &MethodDescriptor,
        parse: Parse<Q>,
        handler: impl FnOnce(Request<Streaming<Q>>) -> F + Send + 'static,
    ) -> Answer
    where
        F: Future<Output = Result<Response<R>, Status>> + Send,
    {
        answer!(self.client_streaming(method, parse, handler), one_reply)
    }

    pub(crate) fn reply_with_stream<
        Q: MessageOrBuilder + 'static,
        R: MessageOrBuilder + 'static,
        F,
    >(
        self,
        method: &MethodDescriptor,
        parse: Parse<Q>,
        handler: impl FnOnce(Request<Streaming<Q>>) -> F + Send + 'static,
    ) -> Answer
    where
        F: Future<Output = Result<Response<BoxStream<R>>, Status>> + Send,
    {
        answer!(self.streaming(method, parse, handler), many_replies)
    }
}

async fn one_reply<R: MessageOrBuilder + 'static>(
    response: Response<R>,
    chain: Option<Arc<Chain>>,
) -> Result<Response<Outgoing<R>>, Status> {
    let Some(chain) = chain else { return Ok(response.map(Outgoing::Plain)) };
    let (metadata, reply, extensions) = response.into_parts();
    let reply = chain.message(Direction::Reply, reply).await?;
    Ok(Response::from_parts(metadata, Outgoing::Intercepted(reply), extensions))
}

/// The replies up to the first error or panic, which goes to the response's [`StreamEnd`].
async fn many_replies<R: MessageOrBuilder + 'static>(
    mut response: Response<BoxStream<R>>,
    chain: Option<Arc<Chain>>,
) -> Result<Response<impl Stream<Item = tonic::Result<Outgoing<R>>> + use<R>>, Status> {
    let end = StreamEnd::default();
    response.extensions_mut().insert(end.clone());
    Ok(response.map(|replies| {
        let replies = match chain {
            None => replies.map_ok(Outgoing::Plain).left_stream(),
            Some(chain) => chain.outgoing(Direction::Reply, replies).right_stream(),
        };
        AssertUnwindSafe(replies).catch_unwind().scan(end, |end, reply| {
            let reply = reply.unwrap_or_else(|panic| Err(Status::panicked(panic)));
            future::ready(reply.map_err(|status| end.0.set(status)).ok().map(Ok))
        })
    }))
}
