//! Sends a call's HTTP request, once or as often as its retry policy allows.

use std::future::poll_fn;

use protomirror::bytes::Bytes;
use tonic::Status;
use tonic::body::Body;
use tonic::client::GrpcService;
use tonic::codegen::{Body as HttpBody, StdError, http};
use tonic::transport::{Channel, Endpoint};

use super::replay::Replay;
use super::response;
use super::retry::{Attempts, RetryPolicy};
use crate::{Context, timeout};

/// What a client calls through: a `Channel`, bare or inside layers, or a server in the same process.
pub trait Transport:
    GrpcService<Body, ResponseBody: HttpBody<Data = Bytes, Error: Into<StdError>> + Send + 'static>
{
}

impl<T> Transport for T where
    T: GrpcService<
            Body,
            ResponseBody: HttpBody<Data = Bytes, Error: Into<StdError>> + Send + 'static,
        >
{
}

/// The most bytes of headers or trailers that a client takes, as in Go. With hyper's 16 KiB, a
/// status with a long message would lose its code.
pub(crate) const MAX_METADATA_SIZE: u32 = 16 << 20;

#[doc(hidden)]
pub async fn connect(endpoint: Endpoint) -> Result<Channel, tonic::transport::Error> {
    endpoint.http2_max_header_list_size(MAX_METADATA_SIZE).connect().await
}

pub(super) async fn send(
    transport: &mut impl Transport,
    request: http::Request<Body>,
    context: &Context,
    policy: Option<&RetryPolicy>,
) -> Result<http::Response<Body>, Status> {
    let Some(policy) = policy else { return send_once(transport, request, context).await };
    let (mut head, body) = request.into_parts();
    let (replay, mut attempts) = (Replay::new(body), Attempts::new(policy));
    let mut body = replay.restart().expect("nothing has been sent yet");
    loop {
        let request = http::Request::from_parts(head.clone(), body);
        let failure = match send_once(transport, request, context).await {
            Ok(response) => return Ok(response),
            Err(failure) => failure,
        };
        let Some(wait) = attempts.wait_after(&failure) else { return Err(failure) };
        body = replay.restart().ok_or(failure)?;
        head.headers.insert("grpc-previous-rpc-attempts", attempts.failed.into());
        tokio::time::sleep(wait).await;
    }
}

async fn send_once(
    transport: &mut impl Transport,
    mut request: http::Request<Body>,
    context: &Context,
) -> Result<http::Response<Body>, Status> {
    poll_fn(|task| transport.poll_ready(task).map_err(response::from_transport)).await?;
    context.check()?;
    if let Some(remaining) = context.time_remaining() {
        timeout::write(remaining, request.headers_mut());
    }
    let response = transport.call(request).await.map_err(response::from_transport)?;
    response::check(response.map(Body::new))
}
