//! Generated clients and servers.

use std::time::Duration;

use grpc_protos::awkward::{self, box_client_, box_grpc, box_server};
use grpc_protos::probe::probe_client::ProbeClient;
use grpc_protos::probe::probe_server::{Probe, ProbeServer};
use grpc_protos::probe::{self, Order, Tag, probe_grpc};
use protomirror::descriptor::MethodDescriptor;
use protomirror::prelude::*;
use protomirror::reflect::{ExtensionRegistry, ParseOptions};
use protomirror::util::field_mask;
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{Code, Request, Response, Status};
use tonic::GrpcMethod;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic::transport::Channel;

use crate::{connect, failure, prober, text};

#[tokio::test]
async fn each_kind_of_call_works_from_a_spawned_task() {
    let mut client = prober().await;
    let calls = async move {
        let texts = || tokio_stream::iter(["a", "b"].map(text));
        assert_eq!(client.echo(text("a")).await?.into_inner(), text("a"));
        assert_eq!(client.join(texts()).await?.into_inner(), Order { count: 2, ..text("ab") });
        let replies = client.repeat(Order { count: 2, ..text("a") }).await?.into_inner();
        assert_eq!(replies.map(|it| it.unwrap().count).collect::<Vec<_>>().await, [1, 2]);
        let replies = client.chat(texts()).await?.into_inner();
        assert_eq!(replies.map(|it| it.unwrap().text).collect::<Vec<_>>().await, ["a", "b"]);
        Ok::<_, Status>(())
    };
    tokio::spawn(calls).await.unwrap().unwrap();
}

/// Answers with the method's option, after applying the request's text as a field mask.
struct Masker;

#[protomirror_grpc::async_trait]
impl Probe for Masker {
    async fn echo(&self, request: Request<Order>) -> Result<Response<Order>, Status> {
        field_mask::from_string_for(Order::get_descriptor(), request.get_ref().get_text())
            .map_err(Status::bad_request)?;
        let method = request.extensions().get::<MethodDescriptor>().unwrap();
        Ok(Response::new(text(method.get_options().get_extension(&probe::ROLE))))
    }
}

#[tokio::test]
async fn a_handler_has_its_descriptor_and_blames_the_request() {
    let mut client = ProbeClient::new(connect(Routes::new(ProbeServer::new(Masker))).await);
    assert_eq!(client.echo(text("count")).await.unwrap().get_ref().text, "reader");
    let status = client.echo(text("cuont")).await.unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument);
    assert!(status.message().contains("cuont"), "{status}");
}

/// The messages are grpc-java's.
#[tokio::test]
async fn what_is_not_implemented_says_so() {
    let mut channel = connect(Routes::new(ProbeServer::new(Masker))).await;
    let mut client = ProbeClient::new(channel.clone());
    let expected = |name| format!("UNIMPLEMENTED: Method probe.Probe/{name} is unimplemented");
    assert_eq!(failure(client.missing(text("")).await), expected("Missing"));
    assert_eq!(failure(client.repeat(text("")).await), expected("Repeat"));
    assert_eq!(failure(client.join(tokio_stream::pending()).await), expected("Join"));
    assert_eq!(failure(client.chat(tokio_stream::pending()).await), expected("Chat"));
    let status = grpc_protos::raw::post(&mut channel, "/probe.Probe/Other", Vec::new()).await;
    assert_eq!(status.unwrap().to_string(), "UNIMPLEMENTED: Method not found: probe.Probe/Other");
}

#[tokio::test]
async fn an_interceptor_sees_the_method() {
    let intercept = |mut request: Request<()>| {
        let method = request.extensions().get::<MethodDescriptor>().unwrap();
        assert_eq!(method, probe_grpc::get_echo_method());
        let name = request.extensions().get::<GrpcMethod<'_>>().unwrap().method().parse().unwrap();
        request.metadata_mut().insert("x-echo", name);
        Ok(request)
    };
    let mut client = ProbeClient::with_interceptor(connect(grpc_protos::routes()).await, intercept);
    let reply = tokio::spawn(async move { client.echo(text("")).await }).await.unwrap().unwrap();
    assert_eq!(reply.metadata().get("x-echo").unwrap(), "Echo");
}

#[tokio::test]
async fn compression_and_limits_are_tonics() {
    let client = prober().await.send_compressed(Gzip).accept_compressed(Gzip);
    let large = Order { blob: vec![0; 100_000].into(), ..Order::default() };
    let reply = client.clone().max_encoding_message_size(1000).echo(large.clone()).await.unwrap();
    assert_eq!(reply.metadata().get("grpc-encoding").unwrap(), "gzip");
    let limited = [
        prober().await.max_encoding_message_size(1000),
        prober().await.max_decoding_message_size(1000),
        client.max_decoding_message_size(1000),
    ];
    for mut client in limited {
        let status = client.echo(large.clone()).await.unwrap_err();
        assert_eq!(status.code(), Code::ResourceExhausted, "{status}");
        assert!(status.message().contains("1000 bytes"), "{status}");
    }
}

#[tokio::test]
async fn a_channels_timeout_is_a_deadline() {
    let endpoint = Channel::from_shared(grpc_protos::spawn(grpc_protos::routes())).unwrap();
    let mut client =
        ProbeClient::connect(endpoint.timeout(Duration::from_millis(20))).await.unwrap();
    let status = client.echo(Order { delay_ms: 600_000, ..text("") }).await.unwrap_err();
    assert_eq!(status.code(), Code::DeadlineExceeded);
}

#[tokio::test]
async fn replies_are_parsed_as_the_client_is_told() {
    let tag = Tag::new_builder().set_extension(&probe::WEIGHT, 3).build().unwrap();
    let order = Order::new_builder().set_tag(tag).build().unwrap();
    let mut extensions = ExtensionRegistry::new();
    probe::extras_proto::register_all_extensions(&mut extensions);
    let mut client = prober().await.extension_registry(extensions);
    assert_eq!(client.echo(order.clone()).await.unwrap().into_inner(), order);
    let mut client = client.parse_options(ParseOptions::new().recursion_limit(0));
    assert!(
        failure(client.echo(order).await).starts_with("INTERNAL: received an invalid probe.Order")
    );
}

struct Awkward;

#[protomirror_grpc::async_trait]
impl box_server::Box_ for Awkward {
    async fn new_(&self, _: Request<awkward::T>) -> Result<Response<awkward::Result>, Status> {
        Ok(Response::new(awkward::Result::default()))
    }
}

#[tokio::test]
async fn names_that_clash_get_an_underscore() {
    let channel = connect(Routes::new(box_server::BoxServer::new(Awkward))).await;
    let mut client = box_client_::BoxClient::new(channel);
    client.new_(awkward::T::default()).await.unwrap();
    assert!(failure(client.into_(awkward::T::default()).await).contains("Box/Into "));
    assert!(failure(client.try_into_(awkward::T::default()).await).contains("Box/TryInto "));
    assert!(failure(client.to_owned_(awkward::T::default()).await).contains("Box/ToOwned "));
    assert!(failure(client.intercept_(awkward::T::default()).await).contains("Box/Intercept "));
    assert!(failure(client.get_http_page(awkward::T::default()).await).contains("Box/GetHTTPPage"));
    assert_eq!(box_grpc::get_get_http_page_method_().get_name(), "get_http_page");
}
