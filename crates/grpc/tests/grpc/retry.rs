//! The retry policy, against the rules of gRPC's proposal A6. The clock is paused.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use grpc_protos::probe::Order;
use grpc_protos::probe::probe_client::ProbeClient;
use grpc_protos::probe::probe_grpc::{get_echo_method, get_service_descriptor};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{Code, DynamicServer, Request, Response, RetryPolicy, Status, Streaming};
use tokio::time::Instant;

use crate::{client_of, failure, handling, text, with_timeout};

fn policy() -> RetryPolicy {
    RetryPolicy::new([Code::Unavailable])
}

fn earlier_attempts<T>(request: &Request<T>) -> i32 {
    let header = request.metadata().get("grpc-previous-rpc-attempts");
    header.map_or(0, |it| it.to_str().unwrap().parse().unwrap())
}

/// Echoes after `count` failures with `code`, whose pushback is `text`. It keeps each attempt's time.
fn flaky() -> (ProbeClient, impl Fn() -> Vec<u128>) {
    let times = Arc::new(Mutex::new(Vec::new()));
    let kept = times.clone();
    let server = handling(move |request: Request<Order>| {
        kept.lock().unwrap().push(Instant::now());
        let (earlier, order) = (earlier_attempts(&request), request.into_inner());
        let mut status = Status::new(order.code.into(), format!("attempt {}", earlier + 1));
        if !order.text.is_empty() {
            status.metadata_mut().insert("grpc-retry-pushback-ms", order.text.parse().unwrap());
        }
        std::future::ready(if earlier < order.count { Err(status) } else { Ok(order) })
    });
    let waits = move || {
        let times = std::mem::take(&mut *times.lock().unwrap());
        times.windows(2).map(|it| (it[1] - it[0]).as_millis()).collect()
    };
    (client_of(server), waits)
}

fn failing(count: i32) -> Order {
    Order { count, code: Code::Unavailable.into(), ..text("") }
}

#[tokio::test(start_paused = true)]
async fn the_waits_grow_up_to_their_limit() {
    let (client, waits) = flaky();
    let policy =
        policy().max_attempts(99).backoff_multiplier(3.0).max_backoff(Duration::from_millis(500));
    let mut client = client.retry_policy([get_echo_method()], policy);
    let large = Order { blob: vec![7; 2 << 20].into(), ..failing(4) };
    assert!(client.echo(large.clone()).await.unwrap().into_inner() == large);
    let waits = waits();
    assert_eq!(waits.len(), 4);
    for (wait, nominal) in waits.into_iter().zip([100, 300, 500, 500]) {
        assert!((nominal * 8 / 10..=nominal * 12 / 10 + 1).contains(&wait), "{wait} for {nominal}");
    }
    assert_eq!(failure(client.echo(failing(9)).await), "UNAVAILABLE: attempt 5");
}

#[tokio::test(start_paused = true)]
async fn only_the_chosen_methods_and_codes_are_retried() {
    let mut client = flaky().0.retry_policy([get_echo_method()], policy());
    assert_eq!(failure(client.echo(failing(9)).await), "UNAVAILABLE: attempt 3");
    assert_eq!(failure(client.missing(failing(9)).await), "UNAVAILABLE: attempt 1");
    assert_eq!(failure(client.echo(Order { code: 10, ..failing(9) }).await), "ABORTED: attempt 1");
}

#[tokio::test(start_paused = true)]
async fn the_server_may_push_back_and_the_deadline_covers_it_all() {
    let (client, waits) = flaky();
    let mut client = client.retry_policy([get_echo_method()], policy());
    let pushing = |wait: &str| Order { text: wait.to_owned(), ..failing(2) };
    client.echo(pushing("2500")).await.unwrap();
    assert_eq!(waits(), [2500, 2500]);
    let status = client.echo(with_timeout(pushing("400"), 600)).await.unwrap_err();
    assert_eq!((status.code(), waits()), (Code::DeadlineExceeded, vec![400]));
    for refusal in ["-1", "soon"] {
        assert_eq!(failure(client.echo(pushing(refusal)).await), "UNAVAILABLE: attempt 1");
    }
}

/// Joins the requests' texts. Its first attempt fails after `count` of them, and if their `code` is
/// set, after its headers.
fn joiner() -> ProbeClient {
    let handler = async |_, request: Request<Streaming<DynamicMessage>>| {
        let (earlier, mut requests) = (earlier_attempts(&request), request.into_inner());
        let mut joined = text("");
        while let Some(next) = requests.message().await? {
            let order = Order::from_message(next)?;
            joined.text += &order.text;
            if earlier == 0 && joined.text.len() == order.count as usize {
                let status = Status::unavailable("first");
                let late = Response::new(tokio_stream::once(Err(status.clone())));
                return if order.code == 0 { Err(status) } else { Ok(late) };
            }
        }
        Ok(Response::new(tokio_stream::once(Ok(joined))))
    };
    let service = get_service_descriptor();
    client_of(DynamicServer::new(service, handler)).retry_policy(service.get_methods(), policy())
}

#[tokio::test(start_paused = true)]
async fn a_stream_is_sent_again_from_its_start_until_the_call_is_committed() {
    let join = async |count, code, size| {
        let order = move |it| Order { count, code, blob: vec![0; size].into(), ..text(it) };
        let orders = tokio_stream::iter(["a", "b", "c", "d"]).map(order).then(async |order| {
            tokio::time::sleep(Duration::from_millis(70)).await;
            order
        });
        joiner().join(orders).await.map(|it| it.into_inner().text)
    };
    for count in 1..=4 {
        assert_eq!(join(count, 0, 0).await.unwrap(), "abcd");
    }
    assert_eq!(failure(join(2, 1, 0).await), "UNAVAILABLE: first");
    assert_eq!(failure(join(3, 0, 600_000).await), "UNAVAILABLE: first");
}
