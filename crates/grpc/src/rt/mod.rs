//! What generated code calls. It is no part of the API.

mod macros;

pub use protomirror::descriptor::MethodDescriptor;
use protomirror::prelude::*;
pub use protomirror::reflect::{ExtensionRegistry, ParseOptions};
use tokio_stream::{Stream, StreamExt};
use tonic::GrpcMethod;
use tonic::codegen::http::uri::PathAndQuery;

pub use crate::client::{Client, connect};
use crate::client::{Target, only_reply};
use crate::codec::Typed;
pub use crate::server::{Answer, ServerCall};
pub use crate::settings::Settings;
pub use crate::{__client as client, __server as server, __settings as settings};
use crate::{BoxStream, Request, Response, Status, Streaming, Transport, codec};

pub type Reply<T> = Result<Response<T>, Status>;

type Method = &'static MethodDescriptor;

/// In Java's words.
pub fn unimplemented(method: Method) -> Status {
    let (service, name) = (method.get_service().get_full_name(), method.get_name());
    Status::unimplemented(format!("Method {service}/{name} is unimplemented"))
}

/// Also names the method in the request, where tonic's interceptors and layers look for it.
fn target<Q, R: Typed<Form>, Form>(
    method: Method,
    path: &'static str,
    request: &mut Request<Q>,
) -> Target<'static, R> {
    let name = GrpcMethod::new(method.get_service().get_full_name(), method.get_name());
    request.extensions_mut().insert(name);
    Target { method, path: PathAndQuery::from_static(path), parse: codec::generated() }
}

impl<T: Transport> Client<T> {
    pub async fn unary<Q: Message, R: Typed<Form>, Form>(
        &mut self,
        method: Method,
        path: &'static str,
        request: Request<Q>,
    ) -> Reply<R> {
        only_reply(self.server_streaming(method, path, request).await?).await
    }

    pub async fn server_streaming<Q: Message, R: Typed<Form>, Form>(
        &mut self,
        method: Method,
        path: &'static str,
        mut request: Request<Q>,
    ) -> Reply<Streaming<R>> {
        self.send_one(target(method, path, &mut request), request).await
    }

    pub async fn client_streaming<Q: Message, R: Typed<Form>, Form>(
        &mut self,
        method: Method,
        path: &'static str,
        request: Request<impl Stream<Item = Q> + Send + 'static>,
    ) -> Reply<R> {
        only_reply(self.streaming(method, path, request).await?).await
    }

    pub async fn streaming<Q: Message, R: Typed<Form>, Form>(
        &mut self,
        method: Method,
        path: &'static str,
        mut request: Request<impl Stream<Item = Q> + Send + 'static>,
    ) -> Reply<Streaming<R>> {
        self.send_many(target(method, path, &mut request), request.map(|it| it.map(Ok))).await
    }
}

async fn only_request<Q>(request: Request<Streaming<Q>>) -> Result<Request<Q>, Status> {
    let (metadata, extensions, mut messages) = request.into_parts();
    Ok(Request::from_parts(metadata, extensions, messages.single().await?))
}

impl ServerCall<'_> {
    pub fn unary<Q: Typed<Form>, Form, R: Message, F: Future<Output = Reply<R>> + Send>(
        self,
        method: Method,
        handler: impl FnOnce(Request<Q>) -> F + Send + 'static,
    ) -> Answer {
        self.client_streaming(method, |it| async { handler(only_request(it).await?).await })
    }

    pub fn server_streaming<Q: Typed<Form>, Form, R: Message, F>(
        self,
        method: Method,
        handler: impl FnOnce(Request<Q>) -> F + Send + 'static,
    ) -> Answer
    where
        F: Future<Output = Reply<BoxStream<R>>> + Send,
    {
        self.streaming(method, |it| async { handler(only_request(it).await?).await })
    }

    pub fn client_streaming<Q: Typed<Form>, Form, R: Message, F>(
        self,
        method: Method,
        handler: impl FnOnce(Request<Streaming<Q>>) -> F + Send + 'static,
    ) -> Answer
    where
        F: Future<Output = Reply<R>> + Send,
    {
        self.reply_once(method, codec::generated(), handler)
    }

    pub fn streaming<Q: Typed<Form>, Form, R: Message, F>(
        self,
        method: Method,
        handler: impl FnOnce(Request<Streaming<Q>>) -> F + Send + 'static,
    ) -> Answer
    where
        F: Future<Output = Reply<BoxStream<R>>> + Send,
    {
        self.reply_with_stream(method, codec::generated(), handler)
    }
}
