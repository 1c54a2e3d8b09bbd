//! The status of what servers and proxies really send. The codes are those of gRPC's documents.

use std::convert::Infallible;

use grpc_protos::Prober;
use grpc_protos::probe::Order;
use grpc_protos::probe::probe_client::ProbeClient;
use grpc_protos::probe::probe_server::ProbeServer;
use grpc_protos::raw::{self, frame};
use protomirror::prelude::*;
use protomirror_grpc::rpc::ErrorInfo;
use protomirror_grpc::{Code, Request, Status, in_process};
use tokio::net::{TcpListener, TcpStream};
use tonic::body::Body;
use tonic::codegen::http;
use tonic::service::Routes;
use tonic::transport::Channel;

use crate::{client_of, connect, failure, handling, text};

type Headers = &'static [(&'static str, &'static str)];

const GRPC: (&str, &str) = ("content-type", "application/grpc");
const HTML: (&str, &str) = ("content-type", "text/html");

/// How a stream of replies ends if the response has these parts. No trailers are sent if none are given.
async fn outcome(http_status: u16, headers: Headers, body: &[u8], trailers: Headers) -> String {
    let body = body.to_vec();
    let service = tower::service_fn(move |_| {
        let mut response = match trailers {
            [] => http::Response::new(Body::new(http_body_util::Full::new(body.clone().into()))),
            _ => raw::response(body.clone(), trailers),
        };
        *response.status_mut() = http_status.try_into().unwrap();
        for (name, value) in headers {
            response.headers_mut().insert(*name, value.parse().unwrap());
        }
        std::future::ready(Ok::<_, Infallible>(response))
    });
    let routes = Routes::default().into_axum_router().fallback_service(service).into();
    let mut client = ProbeClient::new(in_process(routes));
    let call = async { client.repeat(text("")).await?.into_inner().trailers().await };
    call.await.map_or_else(|status| status.to_string(), |_| "OK".to_owned())
}

#[tokio::test]
async fn a_proxys_page_has_the_code_of_its_http_status() {
    for (http_status, code) in [
        (400, "INTERNAL"),
        (401, "UNAUTHENTICATED"),
        (403, "PERMISSION_DENIED"),
        (404, "UNIMPLEMENTED"),
        (429, "UNAVAILABLE"),
        (502, "UNAVAILABLE"),
        (503, "UNAVAILABLE"),
        (504, "UNAVAILABLE"),
        (500, "UNKNOWN"),
    ] {
        for headers in [&[HTML][..], &[GRPC], &[]] as [Headers; 3] {
            for body in [&b"<html>busy</html>"[..], b""] {
                let found = outcome(http_status, headers, body, &[]).await;
                let expected = format!("{code}: the response is not gRPC: HTTP {http_status}");
                assert!(found.starts_with(&expected), "{found}");
            }
        }
    }
    assert_eq!(
        outcome(200, &[HTML], b"<html>log in</html>", &[]).await,
        "UNKNOWN: the response is not gRPC: HTTP 200 OK, with the content type \"text/html\""
    );
}

#[tokio::test]
async fn the_trailers_have_the_last_word() {
    const OK: (&str, &str) = ("grpc-status", "0");
    const ABORTED: (&str, &str) = ("grpc-status", "10");
    let reply = &frame(b"")[..];
    let cases: [(u16, Headers, &[u8], Headers, &str); 11] = [
        (200, &[GRPC, OK], reply, &[ABORTED], "ABORTED"),
        (200, &[GRPC, ABORTED], reply, &[OK], "OK"),
        (200, &[GRPC, ABORTED], reply, &[], "ABORTED"),
        (200, &[GRPC, OK], reply, &[], "UNKNOWN"),
        (200, &[GRPC, OK], b"", &[], "OK"),
        (200, &[GRPC], b"\0\0\0\0\x09cut", &[ABORTED], "ABORTED"),
        (503, &[GRPC], b"busy", &[ABORTED], "ABORTED"),
        (503, &[GRPC], reply, &[OK], "UNAVAILABLE"),
        (503, &[HTML, ABORTED], b"busy", &[], "ABORTED"),
        (200, &[GRPC, ABORTED, ("grpc-encoding", "snappy")], b"", &[], "ABORTED"),
        (200, &[GRPC], b"", &[ABORTED, ("grpc-message", "caf%E9 5%")], "ABORTED: caf\u{fffd} 5%"),
    ];
    for (http_status, headers, body, trailers, expected) in cases {
        let found = outcome(http_status, headers, body, trailers).await;
        assert!(found.starts_with(expected), "{headers:?} {trailers:?}: {found}");
    }
}

#[tokio::test]
async fn a_lost_connection_is_unavailable() {
    let backend = grpc_protos::spawn(grpc_protos::routes()).replace("http://", "");
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let relay = tokio::spawn(async move {
        let (mut near, mut far) = (listener.accept().await?.0, TcpStream::connect(backend).await?);
        tokio::io::copy_bidirectional(&mut near, &mut far).await
    });
    let mut client = ProbeClient::connect(url).await.unwrap();
    let (slow, mut other) = (Order { delay_ms: 600_000, count: 1, ..text("") }, client.clone());
    let mut replies = client.repeat(slow.clone()).await.unwrap().into_inner();
    let cut = async {
        client.echo(text("")).await.unwrap();
        relay.abort();
    };
    let (before_headers, ()) = tokio::join!(other.echo(slow), cut);
    assert_eq!(failure(before_headers), "UNAVAILABLE: the connection was lost");
    assert_eq!(failure(replies.message().await), "UNAVAILABLE: the connection was lost");
    assert_eq!(client.echo(text("")).await.unwrap_err().code(), Code::Unavailable);
}

#[tokio::test]
async fn a_long_message_from_another_server_keeps_its_code() {
    let service = tower::service_fn(async |_| {
        Ok::<_, Infallible>(tonic::Status::aborted("x".repeat(200_000)).into_http::<Body>())
    });
    let url =
        grpc_protos::spawn(Routes::default().into_axum_router().fallback_service(service).into());
    let status = ProbeClient::connect(url).await.unwrap().echo(text("")).await.unwrap_err();
    assert_eq!((status.code(), status.message().len()), (Code::Aborted, 200_000));
}

#[tokio::test]
async fn our_server_cuts_a_message_to_what_any_client_takes() {
    let server = handling(async |request: Request<Order>| {
        let reason = ErrorInfo::new_builder().set_reason("R").finish();
        Err(Status::aborted(request.into_inner().text).with_detail(reason))
    });
    let endpoint =
        Channel::from_shared(grpc_protos::spawn(server.add_to(Routes::default()))).unwrap();
    let mut client = ProbeClient::new(endpoint.http2_max_header_list_size(8192).connect_lazy());
    for (letter, count, is_cut) in [("x", 3000, false), ("x", 20_000, true), ("é", 300_000, true)]
    {
        let status = client.echo(text(&letter.repeat(count))).await.unwrap_err();
        assert_eq!((status.code(), status.message().ends_with("...")), (Code::Aborted, is_cut));
        assert!(status.message().starts_with(&letter.repeat(500)));
        let details = protomirror_grpc::rpc::Status::parse_from(status.details()).unwrap();
        assert_eq!((details.get_message(), details.get_details_count()), (status.message(), 1));
    }
}

#[tokio::test]
async fn a_reply_past_the_servers_limit_is_resource_exhausted_for_any_client() {
    let server = ProbeServer::new(Prober::default()).max_encoding_message_size(10);
    let mut channel = connect(Routes::new(server.clone())).await;
    let order = Order { reply_size: 100, ..text("") };
    let request = http::Request::post("/probe.Probe/Echo")
        .body(Body::new(http_body_util::Full::new(frame(&order.to_byte_array()).into())));
    let response = tower::ServiceExt::oneshot(&mut channel, request.unwrap()).await.unwrap();
    let body = http_body_util::BodyExt::collect(response.into_body()).await.unwrap();
    assert_eq!(body.trailers().unwrap()["grpc-status"], "8");
    assert_eq!(client_of(server).echo(order).await.unwrap_err().code(), Code::ResourceExhausted);
}
