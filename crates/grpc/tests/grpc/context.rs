//! A deadline and a cancellation on their way from a handler to the calls that it makes.
//!
//! The clock is paused, so the times are exact but for the rounding of tokio's timers.

use std::time::Duration;

use grpc_protos::probe::probe_client::ProbeClient;
use grpc_protos::probe::{Order, probe_grpc};
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{Code, Context, DynamicServer, Request, Response};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{sleep, timeout};

use crate::{client_of, failure, handling, text, with_timeout};

/// A server that counts the milliseconds that it has left, or -1 without a deadline.
fn clock() -> ProbeClient {
    client_of(handling(async |_| {
        let count = Context::current().time_remaining().map_or(-1, |it| it.as_millis() as i32);
        Ok(Order { count, ..text("") })
    }))
}

/// A server that never answers, and reports how each call's context ends.
fn stalling() -> (ProbeClient, UnboundedReceiver<Code>) {
    let (sender, ends) = unbounded_channel();
    let server = handling(move |_| {
        let (sender, context) = (sender.clone(), Context::current());
        tokio::spawn(async move { sender.send(context.cancelled().await.code()) });
        std::future::pending()
    });
    (client_of(server), ends)
}

#[tokio::test(start_paused = true)]
async fn a_call_in_a_handler_gets_the_time_that_is_left() {
    let mut client = client_of(handling(async |request: Request<Order>| {
        sleep(Duration::from_millis(500)).await;
        let (context, how) = (Context::current(), request.get_ref().text.clone());
        let call = async |request| Ok(clock().echo(request).await?.into_inner());
        let plain = Request::new(text(""));
        match &*how {
            "plain" => call(plain).await,
            "forwarded" => call(request).await,
            "longer" => call(with_timeout(text(""), 9000)).await,
            "shorter" => call(with_timeout(text(""), 50)).await,
            "narrowed" => context.with_timeout(Duration::from_millis(50)).scope(call(plain)).await,
            "carried" => tokio::spawn(context.scope(call(plain))).await.unwrap(),
            "spawned" => tokio::spawn(call(plain)).await.unwrap(),
            _ => context.fork().scope(call(plain)).await,
        }
    }));
    for (how, expected) in [
        ("plain", 100),
        ("forwarded", 100),
        ("longer", 100),
        ("shorter", 50),
        ("narrowed", 50),
        ("carried", 100),
        ("spawned", -1),
        ("forked", -1),
    ] {
        let left = client.echo(with_timeout(text(how), 600)).await.unwrap().get_ref().count;
        assert!((expected - 6..=expected).contains(&left), "{how}: {left}");
    }
    assert_eq!(client.echo(text("plain")).await.unwrap().get_ref().count, -1);
}

#[tokio::test(start_paused = true)]
async fn a_stream_of_replies_has_the_context_too() {
    let server = DynamicServer::new(probe_grpc::get_service_descriptor(), async |_, _| {
        Ok(Response::new(tokio_stream::iter(0..2).then(async |_| {
            sleep(Duration::from_millis(200)).await;
            Ok(clock().echo(text("")).await?.into_inner())
        })))
    });
    let replies = client_of(server).repeat(with_timeout(text(""), 600)).await.unwrap().into_inner();
    let tenths: Vec<_> = replies.map(|it| (it.unwrap().count + 10) / 100).collect().await;
    assert_eq!(tenths, [4, 2]);
}

#[tokio::test(start_paused = true)]
async fn the_end_of_a_call_reaches_a_spawned_task_and_its_callee() {
    let ((backend, mut backend_ends), (sender, mut results)) = (stalling(), unbounded_channel());
    let mut client = client_of(handling(move |request: Request<Order>| {
        let (mut backend, sender) = (backend.clone(), sender.clone());
        let task = async move { sender.send(backend.echo(text("")).await.unwrap_err().code()) };
        tokio::spawn(Context::current().scope(task));
        async move {
            sleep(Duration::from_millis(request.get_ref().delay_ms as u64)).await;
            Ok(text(""))
        }
    }));
    let after = |delay_ms| Order { delay_ms, ..text("") };
    let mut ends = async || (results.recv().await.unwrap(), backend_ends.recv().await.unwrap());
    timeout(Duration::from_millis(50), client.echo(after(9000))).await.unwrap_err();
    assert_eq!(ends().await, (Code::Cancelled, Code::Cancelled));
    client.echo(with_timeout(after(9000), 50)).await.unwrap_err();
    assert_eq!(ends().await, (Code::DeadlineExceeded, Code::DeadlineExceeded));
    client.echo(after(50)).await.unwrap();
    assert_eq!(ends().await, (Code::Cancelled, Code::Cancelled));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_sent_after_the_deadline() {
    let (mut client, mut ends) = stalling();
    let late = Context::default().with_timeout(Duration::ZERO);
    assert!(late.is_cancelled());
    let status = failure(late.scope(client.echo(text(""))).await);
    assert_eq!(status, "DEADLINE_EXCEEDED: the deadline has passed");
    timeout(Duration::from_secs(1), ends.recv()).await.unwrap_err();
}

#[tokio::test(start_paused = true)]
async fn any_timeout_can_be_sent() {
    for (seconds, expected) in [(2_000, 1_999_998), (u64::MAX >> 8, -1), (u64::MAX, -1)] {
        let context = Context::default().with_timeout(Duration::from_secs(seconds));
        assert_eq!(context.scope(clock().echo(text(""))).await.unwrap().get_ref().count, expected);
    }
}

#[test]
fn a_fork_keeps_the_values() {
    let context = Context::default().with_value(7_u8).with_timeout(Duration::ZERO).fork();
    assert_eq!((context.get::<u8>(), context.get::<u16>()), (Some(&7), None));
    assert!(!context.is_cancelled());
}
