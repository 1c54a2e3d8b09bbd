//! A server for any service.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};

use protomirror::bytes::Bytes;
use protomirror::descriptor::{MethodDescriptor, ServiceDescriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use tokio_stream::Stream;
use tonic::body::Body;
use tonic::codegen::{Body as HttpBody, Service, StdError, http};
use tonic::service::Routes;

use super::{Answer, ServerCall};
use crate::codec::{self, Parse};
use crate::expected::{Count, checked};
use crate::interceptor::Interceptors;
use crate::settings::Settings;
use crate::{BoxStream, Request, Response, Status, Streaming};

type Handler = dyn Fn(ServerCall<'_>) -> Answer + Send + Sync;

/// Serves every method of a service with one handler. A generated server converts into one too.
#[derive(Clone)]
pub struct DynamicServer {
    service: ServiceDescriptor,
    handler: Arc<Handler>,
    settings: Settings,
}

impl DynamicServer {
    /// The handler takes a stream and gives one, whatever the kind of method. Where the method has
    /// one request, [`Streaming::single`] reads it.
    ///
    /// A reply is any message whose type has the name of the method's output type. The call fails
    /// with `INTERNAL` on another type, or on the wrong number of replies.
    pub fn new<F, S, M>(
        service: &ServiceDescriptor,
        handler: impl Fn(MethodDescriptor, Request<Streaming<DynamicMessage>>) -> F
        + Send
        + Sync
        + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Response<S>, Status>> + Send,
        S: Stream<Item = Result<M, Status>> + Send + 'static,
        M: MessageOrBuilder + 'static,
    {
        Self::parsing_with(service, codec::dynamic(), handler)
    }

    pub(crate) fn parsing_with<Q: MessageOrBuilder + 'static, F, S, M>(
        service: &ServiceDescriptor,
        parse: Parse<Q>,
        handler: impl Fn(MethodDescriptor, Request<Streaming<Q>>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Response<S>, Status>> + Send,
        S: Stream<Item = Result<M, Status>> + Send + 'static,
        M: MessageOrBuilder + 'static,
    {
        let (handler, served) = (Arc::new(handler), service.clone());
        Self::answering(service, Settings::default(), move |call| {
            let Some(method) = find_method(&served, call.path()) else {
                return call.unknown_method();
            };
            let (handler, own) = (handler.clone(), method.clone());
            call.reply_with_stream(method, parse, move |request| async move {
                let (output_type, count) = (own.get_output_type().clone(), Count::of_replies(&own));
                let response = handler(own, request).await?;
                Ok(response.map(|it| -> BoxStream<M> { Box::pin(checked(it, output_type, count)) }))
            })
        })
    }

    #[doc(hidden)]
    pub fn answering(
        service: &ServiceDescriptor,
        settings: Settings,
        handler: impl Fn(ServerCall<'_>) -> Answer + Send + Sync + 'static,
    ) -> Self {
        Self { service: service.clone(), handler: Arc::new(handler), settings }
    }

    /// Adds the service to `routes`, for tonic's `Server::add_routes`. Its `add_service` needs a name
    /// that is known at compile time.
    ///
    /// # Panics
    ///
    /// If `routes` has a service of the same name, as `add_service` does.
    pub fn add_to(self, routes: Routes) -> Routes {
        let path = format!("/{}/{{*rest}}", self.service.get_full_name());
        routes.into_axum_router().route_service(&path, self).into()
    }

    crate::rt::settings!(settings);

    pub(crate) fn service(&self) -> &ServiceDescriptor {
        &self.service
    }

    /// The same server, with `outer` around its own interceptors.
    pub(crate) fn inside(mut self, outer: &Interceptors) -> Self {
        self.settings.interceptors = outer.around(&self.settings.interceptors);
        self
    }
}

fn find_method<'s>(service: &'s ServiceDescriptor, path: &str) -> Option<&'s MethodDescriptor> {
    let below = path.strip_prefix('/')?.strip_prefix(service.get_full_name())?;
    service.find_method_by_name(below.strip_prefix('/')?)
}

impl<B> Service<http::Request<B>> for DynamicServer
where
    B: HttpBody<Data = Bytes, Error: Into<StdError>> + Send + 'static,
{
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = Answer;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<B>) -> Answer {
        (self.handler)(ServerCall::new(&self.settings, request))
    }
}

impl fmt::Debug for DynamicServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DynamicServer").field(&self.service.get_full_name()).finish()
    }
}
