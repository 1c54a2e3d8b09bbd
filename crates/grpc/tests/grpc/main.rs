//! Clients and servers on the loopback interface. `scripts/checks/grpc` has those of other languages.

mod context;
mod dynamic;
mod faults;
mod health;
mod interceptors;
mod logs;
mod real_servers;
mod reflection;
mod responses;
mod retry;
mod status;
mod typed;
mod views;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use grpc_protos::probe::probe_client::ProbeClient;
use grpc_protos::probe::{Order, Totals, probe_grpc};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::well_known::Empty;
use protomirror_grpc::{
    DynamicServer, Request, Response, Status, Streaming, in_process, tokio_stream,
};
use tonic::body::Body;
use tonic::codegen::http;
use tonic::service::Routes;
use tonic::transport::Channel;

async fn connect(routes: Routes) -> Channel {
    Channel::from_shared(grpc_protos::spawn(routes)).unwrap().connect().await.unwrap()
}

async fn prober() -> ProbeClient {
    ProbeClient::new(connect(grpc_protos::routes()).await)
}

/// A server that gives every call the same response.
async fn answering(response: fn() -> http::Response<Body>) -> Channel {
    let service = tower::service_fn(move |_| async move { Ok::<_, Infallible>(response()) });
    connect(Routes::default().into_axum_router().fallback_service(service).into()).await
}

/// Serves `probe.Probe` with one handler for its methods that take one request.
fn handling<F>(handler: impl Fn(Request<Order>) -> F + Send + Sync + 'static) -> DynamicServer
where
    F: Future<Output = Result<Order, Status>> + Send,
{
    let handler = Arc::new(handler);
    let service = probe_grpc::get_service_descriptor();
    DynamicServer::new(service, move |_, request: Request<Streaming<DynamicMessage>>| {
        let handler = handler.clone();
        async move {
            let (metadata, extensions, mut requests) = request.into_parts();
            let order = Order::from_message(requests.single().await?)?;
            let reply = handler(Request::from_parts(metadata, extensions, order)).await?;
            Ok(Response::new(tokio_stream::once(Ok(reply))))
        }
    })
}

/// A client that reaches `server` through memory, so that a test can pause the clock.
fn client_of(server: impl Into<DynamicServer>) -> ProbeClient {
    ProbeClient::new(in_process(server.into().add_to(Routes::default())))
}

fn with_timeout<T>(message: T, milliseconds: u64) -> Request<T> {
    let mut request = Request::new(message);
    request.set_timeout(Duration::from_millis(milliseconds));
    request
}

fn text(text: &str) -> Order {
    Order { text: text.to_owned(), ..Order::default() }
}

#[track_caller]
fn failure<T: std::fmt::Debug>(result: Result<T, Status>) -> String {
    result.unwrap_err().to_string()
}

/// The totals, once the server has seen the end of `calls` calls.
async fn totals_after(calls: i32, client: &mut ProbeClient) -> (i32, i32) {
    loop {
        let Totals { joined, given_up, .. } =
            client.tally(Empty::new()).await.unwrap().into_inner();
        if joined + given_up >= calls {
            return (joined, given_up);
        }
        tokio::task::yield_now().await;
    }
}
