//! Makes calls, for generated clients and by descriptor.

mod dynamic;
mod replay;
mod requests;
mod response;
mod retry;
mod transport;

use std::collections::HashMap;
use std::sync::Arc;

pub use dynamic::DynamicClient;
use futures_util::{Stream, StreamExt, TryStreamExt};
use protomirror::descriptor::MethodDescriptor;
use protomirror::prelude::*;
use requests::Requests;
pub use retry::RetryPolicy;
use tonic::body::Body;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::codegen::http::{self, Uri};
use tonic::metadata::MetadataMap;
pub(crate) use transport::MAX_METADATA_SIZE;
pub use transport::{Transport, connect};

use crate::codec::{Codec, Decoder, Parse};
use crate::expected::Count;
use crate::incoming::Incoming;
use crate::interceptor::{Call, Direction, Interception, Outgoing, Side};
use crate::interruption::{CancelOnDrop, Interruption};
use crate::settings::{Settings, configured};
use crate::{Code, Context, Request, Response, Status, Streaming, timeout};

#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Client<T> {
    transport: T,
    origin: Uri,
    pub settings: Settings,
    /// By the full name of the method.
    retry_policies: Arc<HashMap<String, RetryPolicy>>,
}

/// A method as a client needs it.
pub(crate) struct Target<'m, R> {
    pub(crate) method: &'m MethodDescriptor,
    pub(crate) path: PathAndQuery,
    pub(crate) parse: Parse<R>,
}

/// The state of a call from before it is sent until its replies begin.
struct Outbound<'m, R> {
    target: Target<'m, R>,
    context: Context,
    interception: Option<Interception>,
    interruption: Interruption,
    cancel: CancelOnDrop,
}

impl<T: Transport> Client<T> {
    pub fn new(transport: T, origin: Uri) -> Self {
        Self { transport, origin, settings: Settings::default(), retry_policies: Arc::default() }
    }

    pub fn set_retry_policy(&mut self, method: &MethodDescriptor, policy: RetryPolicy) {
        Arc::make_mut(&mut self.retry_policies).insert(method.get_full_name().to_owned(), policy);
    }

    /// Starts a call with one request.
    pub(crate) async fn send_one<M: MessageOrBuilder + 'static, R: MessageOrBuilder + 'static>(
        &mut self,
        target: Target<'_, R>,
        request: Request<M>,
    ) -> Result<Response<Streaming<R>>, Status> {
        let (metadata, extensions, message) = request.into_parts();
        let (mut call, head) =
            self.start(target, Request::from_parts(metadata, extensions, ())).await?;
        let message = match &call.interception {
            None => Outgoing::Plain(message),
            Some(interception) => {
                let step = interception.chain().message(Direction::Request, message);
                match Box::pin(call.context.limit().run(step)).await {
                    Ok(payload) => Outgoing::Intercepted(payload),
                    Err(status) => return Err(call.fail(status).await),
                }
            }
        };
        self.send(call, head.map(|()| tokio_stream::once(message))).await
    }

    /// Starts a call with a stream of requests. An error among them cancels it.
    pub(crate) async fn send_many<M: MessageOrBuilder + 'static, R: MessageOrBuilder + 'static>(
        &mut self,
        target: Target<'_, R>,
        request: Request<impl Stream<Item = Result<M, Status>> + Send + 'static>,
    ) -> Result<Response<Streaming<R>>, Status> {
        let (metadata, extensions, messages) = request.into_parts();
        let (mut call, mut head) =
            self.start(target, Request::from_parts(metadata, extensions, ())).await?;
        let messages = match &call.interception {
            None => messages.map_ok(Outgoing::Plain).boxed(),
            Some(it) => it.chain().clone().outgoing(Direction::Request, messages),
        };
        let handle = head.cancellation_handle();
        let requests = Requests::new(messages, call.interruption.clone(), handle.clone());
        call.cancel = CancelOnDrop::new(handle);
        self.send(call, head.map(|()| requests)).await
    }

    /// Settles the call's context, and shows its start to the interceptors.
    async fn start<'m, R>(
        &mut self,
        target: Target<'m, R>,
        mut head: Request<()>,
    ) -> Result<(Outbound<'m, R>, Request<()>), Status> {
        head.extensions_mut().insert(target.method.clone());
        let mut context = Context::current();
        timeout::read(head.metadata().as_ref()).inspect(|&it| context.shorten(it));
        let (interruption, cancel) = Default::default();
        let mut call = Outbound { target, context, interception: None, interruption, cancel };
        if !self.settings.interceptors.is_empty() {
            let seen = Call::new(Side::Client, call.target.method, head, call.context.clone());
            let interception = Interception::new(self.settings.interceptors.clone(), seen);
            if let Err(status) = call.interception.insert(interception).start().await {
                return Err(call.fail(status).await);
            }
            let seen = call.interception.as_ref().expect("it has just been set").chain().call();
            head = Request::from_parts(seen.metadata().clone(), seen.extensions().clone(), ());
            call.context = seen.context().clone();
        }
        Ok((call, head))
    }

    async fn send<M: MessageOrBuilder + 'static, R: MessageOrBuilder + 'static>(
        &mut self,
        mut call: Outbound<'_, R>,
        request: Request<impl Stream<Item = M> + Send + 'static>,
    ) -> Result<Response<Streaming<R>>, Status> {
        let Target { method, ref path, parse } = call.target;
        let decoder = Decoder::new(method.get_output_type(), parse, &self.settings.parsing);
        let mut limit = call.context.limit();
        let opened = limit.run(async {
            let policy = self.retry_policies.get(method.get_full_name());
            let mut transport = Some(&mut self.transport);
            let service = tower::service_fn(|request: http::Request<Body>| {
                let transport = transport.take().expect("tonic sends one request");
                let request = request.map(|body| call.interruption.watch(body));
                transport::send(transport, request, &call.context, policy)
            });
            let grpc = tonic::client::Grpc::with_origin(service, self.origin.clone());
            let mut grpc = configured!(grpc, &self.settings);
            let codec = Codec::new(decoder.clone());
            let mut response = grpc.streaming(request, path.clone(), codec).await?;
            if let Some(interception) = &call.interception {
                interception.chain().headers(response.metadata_mut()).await?;
            }
            Ok(response)
        });
        let response = match opened.await {
            Ok(response) => response,
            Err(status) => return Err(call.fail(status).await),
        };
        let Outbound { interception, interruption, cancel, .. } = call;
        Ok(response.map(|messages| {
            let replies = Incoming {
                messages,
                count: Count::of_replies(method),
                limit,
                interruption,
                cancel,
            };
            match interception {
                None => replies.into_plain(),
                Some(interception) => replies.into_replies(interception, decoder),
            }
        }))
    }
}

impl<R> Outbound<'_, R> {
    /// Ends a call that has no replies.
    async fn fail(&mut self, status: Status) -> Status {
        let status = self.interruption.cause().unwrap_or(status);
        self.cancel.cancel();
        let Some(interception) = self.interception.take() else { return status };
        match interception.end(status).await {
            status if status.code() == Code::Ok => Count::of_replies(self.target.method).missing(),
            status => status,
        }
    }
}

/// The one reply of a call. As in tonic, its metadata are the headers and the trailers.
pub(crate) async fn only_reply<R>(response: Response<Streaming<R>>) -> Result<Response<R>, Status> {
    let (headers, mut replies, extensions) = response.into_parts();
    let merged = |trailers: MetadataMap| {
        let mut metadata = headers.into_headers();
        metadata.extend(trailers.into_headers());
        MetadataMap::from_headers(metadata)
    };
    match replies.single().await {
        Ok(reply) => {
            let trailers = replies.trailers().await?.unwrap_or_default();
            Ok(Response::from_parts(merged(trailers), reply, extensions))
        }
        Err(mut status) => {
            *status.metadata_mut() = merged(std::mem::take(status.metadata_mut()));
            Err(status)
        }
    }
}
