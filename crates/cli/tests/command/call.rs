//! `call` and `--server`, against a server in this process.

use std::convert::Infallible;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::LazyLock;
use std::thread;

use grpc_protos::Prober;
use grpc_protos::probe::probe_server::ProbeServer;
#[cfg(unix)]
use protomirror_grpc::tokio_stream::wrappers::UnixListenerStream;
use protomirror_grpc::{Call, Interceptor, Payload, Services, Status};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tonic::body::Body;
use tonic::codegen::http;
use tonic::service::Routes;

use crate::run::{BINARY, Ended, Folder};

const SCHEMAS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testing/grpc-protos/schemas");

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub fn serve(routes: Routes) -> String {
    RUNTIME.block_on(async { grpc_protos::spawn(routes) })
}

fn run(line: &str, input: impl AsRef<[u8]>) -> Ended {
    Folder::new().run(&line.replace("URL", &serve(grpc_protos::routes())), input)
}

fn values(ended: Ended) -> Vec<Value> {
    serde_json::Deserializer::from_str(&ended.text()).into_iter().map(Result::unwrap).collect()
}

#[test]
fn a_request_comes_from_a_flag_a_file_or_standard_input() {
    let (url, expected) = (serve(grpc_protos::routes()), [json!({"text": "a"})]);
    let folder = Folder::new()
        .with("in.txtpb", "text: 'a'")
        .with("in.json", "\u{feff}{\r\n\"text\": \"a\"}\r\n");
    for (rest, input) in [
        (r#"probe.Probe/Echo -d {"text":"a"}"#, ""),
        ("/probe.Probe/Echo in.json", ""),
        ("probe.Probe.Echo in.txtpb --to json", ""),
        ("Probe/Echo", r#"{"text": "a"}"#),
        ("Probe/Echo --from binpb", "\x0a\x01a"),
    ] {
        assert_eq!(values(folder.run(&format!("call {url} {rest}"), input)), expected, "{rest}");
    }
    assert_eq!(folder.run(&format!("call {url} Probe/Echo in.txtpb"), "").text(), "text: \"a\"\n");
    assert_eq!(values(run("call URL Probe/Echo", "")), [json!({})]);
    run("call URL Probe/Echo", "{} {}").refused(1, "Echo takes one request");
    run("call URL Probe/Echo", "{\n \"txet\": 1}").refused(1, "2:2: ");
}

#[test]
fn streams_go_both_ways() {
    let joined = run("call URL Probe/Join", "{\n\"text\": \"a\"\n}\n{\"text\": \"b\"}{}");
    assert_eq!(values(joined), [json!({"text": "ab", "count": 3})]);
    assert_eq!(
        run("call URL Probe/Repeat", r#"{"count": 2}"#).text(),
        "{\"count\":1}\n{\"count\":2}\n"
    );
    let binary = run("call URL Probe/Chat --in-framing delimited --to binpb", "\x02\x10\x01\x00");
    assert_eq!(binary.bytes(), b"\x02\x10\x01\x00");
    run("call URL Probe/Chat --from binpb", "").refused(2, "--in-framing");
}

#[test]
fn a_reply_is_printed_before_the_next_request_is_read() {
    let folder = Folder::new();
    let mut command = folder.command(BINARY);
    command.args(["call", &serve(grpc_protos::routes()), "Probe/Chat"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for request in [r#"{"text":"a"}"#, r#"{"text":"b"}"#] {
        writeln!(stdin, "{request}").unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), request);
    }
    // The call's end is the command's, though the input is still open.
    writeln!(stdin, r#"{{"code": 5}}"#).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_bad_record_cancels_the_call() {
    let (folder, url) = (Folder::new(), serve(grpc_protos::routes()));
    let ended = folder.run(&format!("call {url} Probe/Join"), "{}\n{\"count\": \"x\"}\n");
    ended.refused(1, "standard input: record 2: 2:");
    assert_eq!(
        values(folder.run(&format!("call {url} Probe/Tally"), ""))[0]["joined"],
        Value::Null
    );
}

#[test]
fn types_and_extensions_from_other_files_are_asked_for() {
    let extra = json!({"@type": "type.googleapis.com/probe.Extra", "note": "n"});
    let request = json!({"load": extra, "tag": {"[probe.weight]": 3}});
    assert_eq!(values(run("call URL Probe/Echo", request.to_string())), [request]);
    let binary = b"\x3a\x14\x0a\x0dx/probe.Extra\x12\x03\x0a\x01n";
    let text = run("call URL Probe/Echo --from binpb --to txtpb --compact", binary).text();
    assert_eq!(text, "load { [x/probe.Extra] { note: \"n\" } }\n");
    run("call URL Probe/Echo", r#"{"load": {"@type": "x/probe.Absent"}}"#)
        .refused(1, "probe.Absent");
}

#[test]
fn a_failure_follows_the_replies() {
    let extra = json!({"@type": "x/probe.Extra", "note": "n"});
    let request = json!({"text": "no\u{1b}[2J\nerror: ours", "count": 1, "code": 9, "load": extra});
    let ended = run("call URL Probe/Repeat", request.to_string());
    let expected =
        "error: FAILED_PRECONDITION: no\\u001b[2J\\nerror: ours\nprobe.Extra {\n  note: \"n\"\n}\n";
    assert_eq!(ended.stderr, expected);
    assert_eq!(ended.ended(1, "").lines().count(), 1);
    // Code 5, with a `google.rpc.ErrorInfo`, which the server has no schema for.
    let binary = b"\x20\x05\x3a\x1d\x0a\x16x/google.rpc.ErrorInfo\x12\x03\x0a\x01R";
    run("call URL Probe/Echo --from binpb", binary)
        .refused(1, "NOT_FOUND\ngoogle.rpc.ErrorInfo {\n  reason: \"R\"\n}");
    run("call URL Probe/Repeat --timeout 0.5s", r#"{"count": 1, "delayMs": 600000}"#)
        .refused(1, "DEADLINE_EXCEEDED");
    run("call URL Probe/Echo --max-reply-size 99", r#"{"replySize": 100}"#)
        .refused(1, "RESOURCE_EXHAUSTED");
}

#[test]
fn headers_are_shown_but_credentials_never() {
    let ended = run("call URL Probe/Repeat -v -H `X-Echo: one` -H `x-echo-bin: AP8`", "{}");
    assert!(ended.stderr.contains("header x-echo: one\n"), "{}", ended.stderr);
    ended.ended(0, "trailer x-echo-bin: AP8\n");
    for (line, status) in [
        ("call URL Probe/Echo -v -H `authorization: Bearer hunter2` -H `x-echo: it is hunter2`", 0),
        (r#"call URL Probe/Echo -H `x-api-key: hunter2` -d {"code":16,"text":"hunter2"}"#, 1),
        ("call URL Probe/Echo -H authorization: Bearer hunter2", 2),
        ("call URL Probe/Echo -H `authorization Bearer hunter2`", 2),
        ("call URL Probe/Echo -H `x-token: hunter2\nx: y`", 2),
        ("call URL Probe/Echo -H `x-token-bin: hunter2!`", 2),
        ("call http://me:hunter2@127.0.0.1:1 Probe/Echo", 2),
        ("describe --server me:hunter2@127.0.0.1:1", 2),
    ] {
        let ended = run(line, "{}");
        assert!(!ended.stderr.contains("hunter2"), "{}", ended.stderr);
        assert_eq!(ended.status, Some(status), "{line}: {}", ended.stderr);
    }
}

/// A listener that reads, says `greeting` if there is one, and stays open.
fn impostor(greeting: &'static [u8]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.write_all(greeting).unwrap();
        _ = stream.read_to_end(&mut Vec::new());
    });
    address
}

#[test]
fn each_way_of_missing_the_method_says_what_to_do() {
    let local = format!("-I `{SCHEMAS}` --proto probe/probe.proto");
    let plain = serve(Routes::new(ProbeServer::new(Prober::default())));
    // A socket that is bound but does not listen keeps its port from others.
    let deaf = tokio::net::TcpSocket::new_v4().unwrap();
    deaf.bind(([127, 0, 0, 1], 0).into()).unwrap();
    for (rest, status, advice) in [
        ("URL probe.Probe/Ehco".to_owned(), 2, "did you mean \"Echo\"?"),
        ("URL probe.Porbe/Echo".to_owned(), 2, "did you mean \"probe.Probe\"?"),
        ("URL Echo".to_owned(), 2, "package.Service/Method"),
        (format!("URL Probe/Ehco {local}"), 2, "Echo, Repeat, Join"),
        ("127.0.0.1:1 Probe/Echo".to_owned(), 2, "http://localhost:50051"),
        ("URL/probe.Probe/Echo Probe/Echo".to_owned(), 2, "must end after its port"),
        ("http://127.0.0.1:99999 Probe/Echo".to_owned(), 2, "port"),
        ("URL Probe/Echo --cacert shop.proto".to_owned(), 2, "https://"),
        (
            "https://127.0.0.1:1 Probe/Echo --cacert shop.proto".to_owned(),
            1,
            "expected a certificate",
        ),
        (format!("{plain} Probe/Echo"), 1, "Give its schema with --proto"),
        (format!("http://{} Probe/Echo", deaf.local_addr().unwrap()), 1, "Nothing listens there"),
        (format!("http://{} Probe/Echo", impostor(b"\x15\x03\x03\0\x02\x02\x32")), 1, "https://"),
        (format!("http://{} Probe/Echo", impostor(b"HTTP/1.1 400 Bad\r\n\r\n")), 1, "HTTP/2"),
        (
            format!("http://{} Probe/Echo {local} --connect-timeout 50ms", impostor(b"")),
            1,
            "no answer in 50ms",
        ),
    ] {
        run(&format!("call {rest}"), "{}").refused(status, advice);
    }
    assert_eq!(values(run(&format!("call {plain} Probe/Echo {local}"), "{}")), [json!({})]);
}

#[test]
fn a_server_is_a_schema_for_every_command() {
    let (folder, url) = (Folder::new().with("a.json", "{}"), serve(grpc_protos::routes()));
    let run =
        |line: &str, input: &[u8]| folder.run(&format!("{line} --server {url}"), input).text();
    assert!(run("describe", b"").contains("service   probe.Probe\nrpc       probe.Probe/Echo\n"));
    assert!(
        run("describe Probe/Join", b"")
            .contains("rpc Join(stream probe.Order) returns (probe.Order);")
    );
    assert_eq!(run("convert -t Tag", b"\xa0\x06\x03"), "[probe.weight]: 3\n");
    assert_eq!(run("get note -t probe.Extra", b"\x0a\x01n"), "n\n");
    assert_eq!(run("diff a.json a.json -t Order", b""), "");
    run("compile -o set.binpb", b"");
    let saved = folder.run("convert --descriptor-set set.binpb -t Tag", b"\xa0\x06\x03");
    assert_eq!(saved.text(), "[probe.weight]: 3\n");
    run("generate probe/probe.proto --out code --grpc .", b"");
    assert!(
        String::from_utf8(folder.read("code/probe_probe_proto.rs"))
            .unwrap()
            .contains("pub trait Probe")
    );
    let template = run("describe probe.Probe/Echo --template", b"");
    assert_eq!(
        values(folder.run(&format!("call {url} Probe/Echo --defaults"), &template)),
        [template.parse::<Value>().unwrap()]
    );
}

#[cfg(unix)]
#[test]
fn a_server_may_be_on_a_unix_socket() {
    let folder = Folder::new();
    RUNTIME.block_on(async {
        let listener = tokio::net::UnixListener::bind(folder.path("s.sock")).unwrap();
        let server = tonic::transport::Server::builder().add_routes(grpc_protos::routes());
        tokio::spawn(server.serve_with_incoming(UnixListenerStream::new(listener)));
    });
    for url in ["unix:s.sock".to_owned(), format!("unix://{}", folder.path("s.sock").display())] {
        let ended = folder.run(&format!("call `{url}` Probe/Echo"), r#"{"text": "a"}"#);
        assert_eq!(values(ended), [json!({"text": "a"})]);
    }
    folder.run("call unix:absent Probe/Echo", "").refused(1, "the path of its socket");
    folder.run("call unix://s.sock Probe/Echo", "").refused(2, "unix:///ABSOLUTE");
    folder.run("call unix:s.sock Probe/Echo --insecure", "").refused(1, "leave out");
}

/// A server that gives every call the response that `answer` makes of the request's authority.
pub fn answering(answer: fn(&str) -> http::Response<Body>) -> String {
    let service = tower::service_fn(move |request: http::Request<_>| {
        std::future::ready(Ok::<_, Infallible>(answer(request.uri().authority().unwrap().as_str())))
    });
    let url = serve(Routes::default().into_axum_router().fallback_service(service).into());
    format!("call {url} Probe/Echo -I `{SCHEMAS}` --proto probe/probe.proto")
}

/// `scripts/checks/grpc` has the cases with certificates.
#[test]
fn the_authority_can_be_set_and_plain_text_is_not_insecure_tls() {
    let call = answering(|authority| tonic::Status::aborted(authority).into_http());
    run(&format!("{call} --authority api.test:8"), "").refused(1, "ABORTED: api.test:8");
    run(&call, "").refused(1, "ABORTED: 127.0.0.1:");
    run(&format!("{call} --authority a/b"), "").refused(2, "expected a host");
    run(&format!("{call} --insecure"), "").refused(2, "https://");
    run(&format!("{call} --insecure --cacert shop.proto"), "").refused(2, "cannot be used with");
}

#[test]
fn a_long_status_keeps_its_code() {
    let call = answering(|_| tonic::Status::failed_precondition("x".repeat(20_000)).into_http());
    run(&call, "").refused(1, "FAILED_PRECONDITION: xxx");
}

/// Holds up each question of reflection for ever.
struct Stall;

#[protomirror_grpc::async_trait]
impl Interceptor for Stall {
    async fn on_request(&self, _: &Call, _: &mut Payload) -> Result<(), Status> {
        std::future::pending().await
    }
}

#[test]
fn the_timeout_covers_reflection() {
    let url = serve(Services::new().add_reflection([]).intercept(Stall).into_routes().unwrap());
    run(&format!("call {url} Probe/Echo --timeout 1s --connect-timeout 1h"), "{}")
        .refused(1, "reflection failed: DEADLINE_EXCEEDED: the deadline has passed");
}

#[test]
fn grpc_webs_trailers_may_be_compressed() {
    let stream = |trailers: &str| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(trailers.as_bytes()).unwrap();
        let mut frame = grpc_protos::raw::frame(&gzip.finish().unwrap());
        frame[0] = 0x81;
        [grpc_protos::raw::frame(b"\x08\x05"), frame].concat()
    };
    let get = |input| Folder::new().run("get seconds -t Duration --in-framing grpc", input);
    assert_eq!(get(stream("grpc-status:0\r\n")).text(), "5\n");
    get(stream("grpc-status:13\r\n")).ended(1, "the call failed, with the status 13");
}
