//! Interceptors on both sides of typed and dynamic calls.

use std::time::Duration;

use grpc_protos::Prober;
use grpc_protos::probe::probe_client::ProbeClient;
use grpc_protos::probe::probe_grpc::{get_echo_method, get_service_descriptor};
use grpc_protos::probe::probe_server::ProbeServer;
use grpc_protos::probe::{self, Order, Totals};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror_grpc::reflection::ReflectionClient;
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{
    Call, Code, Context, DynamicClient, DynamicServer, Interceptor, MetadataMap, Payload, Request,
    Response, Services, Status, Streaming, async_trait, in_process,
};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::{client_of, failure, handling, text, with_timeout};

/// Reports each step under its name, and fails or panics at one that a text names.
struct Witness(&'static str, UnboundedSender<String>);

impl Witness {
    async fn see(&self, step: &str, text: &str) -> Result<(), Status> {
        tokio::time::sleep(Duration::from_millis(1)).await;
        _ = self.1.send(format!("{} {step}", self.0));
        assert_ne!(text, format!("{} panics at {step}", self.0));
        match text == format!("{} refuses {step}", self.0) {
            true => Err(Status::permission_denied(text)),
            false => Ok(()),
        }
    }
}

fn text_of(message: &Payload) -> Result<&str, Status> {
    let field = message.get_descriptor_for_type().find_field_by_name("text").unwrap();
    Ok(message.get_field(field)?.as_str().unwrap())
}

fn header(call: &Call) -> String {
    call.metadata().get("x-text").map_or("", |it| it.to_str().unwrap()).to_owned()
}

#[async_trait]
impl Interceptor for Witness {
    async fn on_start(&self, call: &mut Call) -> Result<(), Status> {
        self.see("start", &header(call)).await
    }

    async fn on_request(&self, _: &Call, request: &mut Payload) -> Result<(), Status> {
        self.see("request", text_of(request)?).await
    }

    async fn on_headers(&self, call: &Call, _: &mut MetadataMap) -> Result<(), Status> {
        self.see("headers", &header(call)).await
    }

    async fn on_reply(&self, _: &Call, reply: &mut Payload) -> Result<(), Status> {
        self.see("reply", text_of(reply)?).await
    }

    async fn on_end(&self, _: &Call, status: &mut Status) {
        assert!(!Context::current().is_cancelled());
        _ = self.see(status.code_name(), "").await;
    }
}

/// A client with the witnesses `a` and `b`, whose server has `c` and `d`.
fn witnessed() -> (ProbeClient, UnboundedReceiver<String>) {
    let (sender, steps) = unbounded_channel();
    let witness = |name| Witness(name, sender.clone());
    let server = ProbeServer::new(Prober::default()).intercept(witness("d"));
    let routes = Services::new().add_service(server).intercept(witness("c")).into_routes().unwrap();
    (ProbeClient::new(in_process(routes)).intercept(witness("a")).intercept(witness("b")), steps)
}

/// The steps until all is quiet. The clock is paused, so this takes no time.
async fn seen(steps: &mut UnboundedReceiver<String>) -> Vec<String> {
    tokio::time::sleep(Duration::from_secs(1)).await;
    std::iter::from_fn(|| steps.try_recv().ok()).collect()
}

async fn ends(steps: &mut UnboundedReceiver<String>) -> String {
    let mut ends = seen(steps).await;
    ends.retain(|it| it.ends_with(char::is_uppercase));
    ends.sort();
    ends.join(", ")
}

fn all_end_with(code: &str) -> String {
    format!("a {code}, b {code}, c {code}, d {code}")
}

fn saying(words: &str) -> Request<Order> {
    let mut request = Request::new(text(words));
    request.metadata_mut().insert("x-text", words.parse().unwrap());
    request
}

#[tokio::test(start_paused = true)]
async fn the_first_is_the_outermost() {
    let (mut client, mut steps) = witnessed();
    client.echo(text("")).await.unwrap();
    let steps = seen(&mut steps).await;
    for (outer, inner) in [("a", "b"), ("c", "d")] {
        let own: Vec<_> = steps.iter().filter(|it| [outer, inner].contains(&&it[..1])).collect();
        let inward =
            ["start", "request"].map(|it| [format!("{outer} {it}"), format!("{inner} {it}")]);
        let outward =
            ["headers", "reply", "OK"].map(|it| [format!("{inner} {it}"), format!("{outer} {it}")]);
        assert_eq!(own, inward.iter().chain(&outward).flatten().collect::<Vec<_>>());
    }
}

#[tokio::test(start_paused = true)]
async fn each_message_of_a_stream_is_seen() {
    let (mut client, mut steps) = witnessed();
    let replies = client.chat(tokio_stream::iter(["1", "2", "3"].map(text))).await.unwrap();
    assert_eq!(replies.into_inner().map(Result::unwrap).collect::<Vec<_>>().await.len(), 3);
    let steps = seen(&mut steps).await;
    for name in ["a", "b", "c", "d"] {
        let count = |step| steps.iter().filter(|it| **it == format!("{name} {step}")).count();
        assert_eq!(["start", "request", "headers", "reply", "OK"].map(count), [1, 3, 1, 3, 1]);
    }
}

#[tokio::test(start_paused = true)]
async fn any_step_can_refuse_or_panic_and_each_start_has_one_end() {
    let (mut client, mut steps) = witnessed();
    for name in ["a", "b", "c", "d"] {
        for step in ["start", "request", "headers", "reply"] {
            for (verb, code) in [("refuses", Code::PermissionDenied), ("panics at", Code::Unknown)]
            {
                let words = format!("{name} {verb} {step}");
                let status = client.echo(saying(&words)).await.unwrap_err();
                assert_eq!(status.code(), code, "{words}");
                let steps = seen(&mut steps).await;
                let of = |who| steps.iter().filter(move |it| it.starts_with(who));
                assert_eq!(
                    of(name).next_back().unwrap(),
                    &format!("{name} {}", status.code_name())
                );
                for who in ["a", "b", "c", "d"] {
                    let ends = of(who).filter(|it| it.ends_with(char::is_uppercase)).count();
                    assert_eq!(ends, of(who).take(1).count(), "{words}: {steps:?}");
                }
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_at_the_start_goes_no_further() {
    let (mut client, mut steps) = witnessed();
    client.echo(saying("c refuses start")).await.unwrap_err();
    let mut steps = seen(&mut steps).await;
    steps.retain(|it| it.starts_with(['c', 'd']));
    assert_eq!(steps, ["c start", "c PERMISSION_DENIED"]);
}

#[tokio::test(start_paused = true)]
async fn the_end_is_seen_however_it_comes() {
    let (mut client, mut steps) = witnessed();
    let slow = Order { delay_ms: 600_000, count: 1, ..text("") };
    client.echo(Order { code: 5, ..text("") }).await.unwrap_err();
    assert_eq!(ends(&mut steps).await, all_end_with("NOT_FOUND"));
    client.echo(with_timeout(slow.clone(), 100)).await.unwrap_err();
    assert_eq!(ends(&mut steps).await, all_end_with("DEADLINE_EXCEEDED"));
    tokio::time::timeout(Duration::from_millis(100), client.echo(slow.clone())).await.unwrap_err();
    assert_eq!(ends(&mut steps).await, all_end_with("CANCELLED"));
    drop(client.repeat(slow).await.unwrap());
    assert_eq!(ends(&mut steps).await, all_end_with("CANCELLED"));
    let mut replies = client.repeat(Order { count: 2, code: 10, ..text("") }).await.unwrap();
    replies.get_mut().trailers().await.unwrap_err();
    assert_eq!(ends(&mut steps).await, all_end_with("ABORTED"));
    client.echo(Order { blob: vec![0; 5 << 20].into(), ..text("") }).await.unwrap_err();
    assert_eq!(ends(&mut steps).await, all_end_with("RESOURCE_EXHAUSTED"));
}

#[tokio::test(start_paused = true)]
async fn a_handler_cannot_ignore_a_refusal() {
    let stubborn = |_, request: Request<Streaming<DynamicMessage>>| async {
        tokio::spawn(request.into_inner().collect::<Vec<_>>());
        Ok(Response::new(tokio_stream::pending::<Result<Order, Status>>()))
    };
    let server = DynamicServer::new(get_service_descriptor(), stubborn);
    let mut client = client_of(server.intercept(Witness("c", unbounded_channel().0)));
    let call = async {
        let requests = tokio_stream::iter(["", "c refuses request"].map(text));
        client.chat(requests).await?.into_inner().message().await
    };
    assert_eq!(failure(call.await), "PERMISSION_DENIED: c refuses request");
}

/// Appends its mark to the text of each message, which becomes a dynamic one on the way.
struct Marker(&'static str);

impl Marker {
    fn mark(&self, message: &mut Payload) -> Result<(), Status> {
        let own_type = message.get_descriptor_for_type().clone();
        let mut copy = DynamicMessage::new_builder(&own_type);
        copy.merge_from(&*message)?;
        copy.set_field(
            own_type.find_field_by_name("text").unwrap(),
            text_of(message)?.to_owned() + self.0,
        )?;
        assert!(message.replace(Totals::default()).is_err());
        Ok(message.replace(copy)?)
    }
}

#[async_trait]
impl Interceptor for Marker {
    async fn on_request(&self, _: &Call, request: &mut Payload) -> Result<(), Status> {
        self.mark(request)
    }

    async fn on_reply(&self, _: &Call, reply: &mut Payload) -> Result<(), Status> {
        self.mark(reply)
    }
}

#[tokio::test]
async fn messages_are_replaced_in_typed_and_dynamic_calls() {
    let typed = ProbeServer::new(Prober::default()).into();
    for server in [typed, handling(async |request| Ok(request.into_inner()))] {
        let services =
            Services::new().add_service(server.intercept(Marker("s"))).add_reflection([]);
        let channel = in_process(services.into_routes().unwrap());
        let mut client = ProbeClient::new(channel.clone()).intercept(Marker("c"));
        assert_eq!(client.echo(text("-")).await.unwrap().get_ref().text, "-cssc");
        let replies = client.chat(tokio_stream::once(text("-"))).await;
        assert_eq!(replies.unwrap().get_mut().single().await.unwrap().text, "-cssc");

        let pool = ReflectionClient::new(channel.clone()).load_all().await.unwrap().clone();
        let method = pool.find_method_by_name("probe.Probe.Echo").unwrap();
        let mut client = DynamicClient::new(channel).intercept(Marker("d"));
        let reply = client.unary(method, Request::new(text("-"))).await.unwrap();
        assert_eq!(reply.get_ref().to_string(), "text: \"-dssd\"\n");
    }
}

#[derive(Clone)]
struct Role(String);

/// Hands the method's role to the handler, adds metadata, and hides why a call is not found.
struct Steward;

#[async_trait]
impl Interceptor for Steward {
    async fn on_start(&self, call: &mut Call) -> Result<(), Status> {
        let role = call.method().get_options().get_extension(&probe::ROLE).to_owned();
        call.extensions_mut().insert(Role(role));
        call.metadata_mut().insert("x-added", "1".parse().unwrap());
        call.set_timeout(Duration::from_secs(5));
        Ok(())
    }

    async fn on_headers(&self, _: &Call, headers: &mut MetadataMap) -> Result<(), Status> {
        headers.insert("x-header", "2".parse().unwrap());
        Ok(())
    }

    async fn on_end(&self, call: &Call, status: &mut Status) {
        if status.code() == Code::NotFound {
            *status = Status::permission_denied("hidden");
        }
        let Role(role) = call.extensions().get().unwrap();
        status.metadata_mut().insert("x-trailer", role.parse().unwrap());
    }
}

#[tokio::test(start_paused = true)]
async fn values_metadata_and_the_status_can_be_set() {
    let server = handling(async |request: Request<Order>| {
        let context = Context::current();
        assert_eq!(context.time_remaining(), Some(Duration::from_secs(5)));
        assert_eq!(request.metadata().get("x-added").unwrap(), "1");
        assert_eq!(request.extensions().get::<Role>().unwrap().0, "reader");
        match request.get_ref().get_text() {
            "missing" => Err(Status::not_found("no such secret")),
            _ => Ok(text(&context.get::<Role>().unwrap().0)),
        }
    });
    let channel = in_process(server.intercept(Steward).add_to(Default::default()));
    let request = Request::new(tokio_stream::once(Ok(text(""))));
    let response = DynamicClient::new(channel.clone()).call(get_echo_method(), request).await;
    let (headers, mut replies, _) = response.unwrap().into_parts();
    assert_eq!(headers.get("x-header").unwrap(), "2");
    assert_eq!(replies.single().await.unwrap().to_string(), "text: \"reader\"\n");
    assert_eq!(replies.trailers().await.unwrap().unwrap().get("x-trailer").unwrap(), "reader");
    let status = ProbeClient::new(channel).echo(text("missing")).await.unwrap_err();
    assert_eq!(status.to_string(), "PERMISSION_DENIED: hidden");
    assert_eq!(status.metadata().get("x-trailer").unwrap(), "reader");
}

#[tokio::test]
async fn a_server_is_a_transport_too() {
    let mut client = ProbeClient::new(ProbeServer::new(Prober::default()).intercept(Marker("s")));
    assert_eq!(client.echo(text("-")).await.unwrap().get_ref().text, "-ss");
}
