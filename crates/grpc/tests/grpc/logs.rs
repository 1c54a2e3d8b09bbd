//! What a server's log has, and what its client is not told.

use std::io;
use std::sync::{Arc, Mutex};

use grpc_protos::probe::{Order, probe_grpc};
use protomirror::prelude::*;
use protomirror::well_known::any;
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{CallLogger, DynamicServer, Request, Response, Status};
use tracing::subscriber::DefaultGuard;

use crate::{client_of, failure, handling, text};

/// What is logged on this thread, which runs a test's server too.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Log {
    fn start() -> (Self, DefaultGuard) {
        // With one subscriber only, tracing would ask that of whichever thread first meets an event.
        static SECOND: std::sync::OnceLock<tracing::Dispatch> = std::sync::OnceLock::new();
        SECOND.get_or_init(|| tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new()));
        let log = Self::default();
        let writer = log.clone();
        let subscriber = tracing_subscriber::fmt().with_writer(move || writer.clone()).finish();
        (log, tracing::subscriber::set_default(subscriber))
    }

    #[track_caller]
    fn expect(&self, present: &[&str], absent: &[&str]) {
        let text = String::from_utf8(std::mem::take(&mut *self.0.lock().unwrap())).unwrap();
        assert!(present.iter().all(|it| text.contains(it)), "{text}");
        assert!(!absent.iter().any(|it| text.contains(it)), "{text}");
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn the_logger_shows_no_secret() {
    let (log, _guard) = Log::start();
    let server = handling(async |request: Request<Order>| match request.get_ref().code {
        0 => Ok(request.into_inner()),
        _ => Err(Status::unavailable("two\nlines")),
    });
    let request = |code| {
        let secret = Order { password: "hunter2".to_owned(), ..text("") };
        let mut order = Order::parse_from(b"\xfa\x01\x07hunter2").unwrap();
        (order.text, order.code, order.load) =
            ("visible".into(), code, Some(any::pack(&secret)).into());
        let mut request = Request::new(Order { password: secret.password, ..order });
        request.metadata_mut().insert("authorization", "hunter2".parse().unwrap());
        request
    };
    let mut client = client_of(server.clone().intercept(CallLogger::new()));
    client.echo(request(0)).await.unwrap();
    let ended = r#"call ended side="server" method="probe.Probe.Echo" code="OK" elapsed="#;
    log.expect(&["INFO", ended], &["hunter2", "visible"]);
    client.echo(request(1)).await.unwrap_err();
    log.expect(&["WARN", "UNAVAILABLE"], &["lines"]);

    let mut client = client_of(server).intercept(CallLogger::new().with_messages());
    client.echo(request(0)).await.unwrap();
    log.expect(
        &["\"client\"", "request={text: \"visible\"", "reply={", "[REDACTED]"],
        &["hunter2"],
    );
    client.echo(request(1)).await.unwrap_err();
    log.expect(&[r#"description="two\nlines""#], &["hunter2"]);
}

fn misbehave(how: &str) -> Result<Order, Status> {
    match how {
        "panic" => panic!("the shelf broke"),
        "corrupt" => Ok(Order::parse_from(b"\x0a\x05cut")?),
        _ => Ok(text(how)),
    }
}

/// The words for a panic are grpc-java's.
const FAULTS: [(&str, &str, &str); 2] = [
    ("panic", "UNKNOWN: Application error processing RPC", "the shelf broke"),
    ("corrupt", "INTERNAL: internal error", "in text"),
];

#[tokio::test]
async fn a_servers_own_fault_is_logged_and_not_sent() {
    let (log, _guard) = Log::start();
    let mut client = client_of(handling(async |it: Request<Order>| misbehave(&it.get_ref().text)));
    for (how, sent, logged) in FAULTS {
        assert_eq!(failure(client.echo(text(how)).await), sent);
        log.expect(&["ERROR", "probe.Probe.Echo", logged], &[]);
    }
}

#[tokio::test]
async fn so_is_one_in_a_stream() {
    let (log, _guard) = Log::start();
    for (how, sent, logged) in FAULTS {
        let server =
            DynamicServer::new(probe_grpc::get_service_descriptor(), move |_, _| async move {
                Ok(Response::new(tokio_stream::iter(["fine", how]).map(misbehave)))
            });
        let mut replies = client_of(server).repeat(text("")).await.unwrap().into_inner();
        assert_eq!(replies.message().await.unwrap(), Some(text("fine")));
        assert_eq!(failure(replies.message().await), sent);
        log.expect(&["ERROR", "probe.Probe.Repeat", logged], &[]);
    }
}
