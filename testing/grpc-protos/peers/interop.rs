//! Our side of gRPC's documented interoperability cases. `Interop.java` is Java's.
//!
//! ```text
//! grpc-interop serve        prints its port
//! grpc-interop call PORT    prints the name of each case that holds, and stops at one that does not
//! ```
//!
//! tonic compresses all of a stream's messages or none, and shows no message's flag. So in the two
//! cases of compressed streams our side compresses the second message too, and goes by the header.

use std::error::Error;
use std::time::Duration;

use grpc_protos::grpc::testing::test_service_client::TestServiceClient;
use grpc_protos::grpc::testing::test_service_server::{TestService, TestServiceServer};
use grpc_protos::grpc::testing::unimplemented_service_client::UnimplementedServiceClient;
use grpc_protos::grpc::testing::{
    BoolValue, EchoStatus, Empty, Payload, SimpleRequest, SimpleResponse,
    StreamingInputCallRequest, StreamingInputCallResponse, StreamingOutputCallRequest,
    StreamingOutputCallResponse,
};
use protomirror::prelude::*;
use protomirror_grpc::tokio_stream::wrappers::UnboundedReceiverStream;
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{
    BoxStream, Call, Code, Interceptor, MetadataMap, Request, Response, Status, Streaming,
};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tonic::codec::CompressionEncoding::Gzip;
use tonic::metadata::MetadataValue;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
type Reply<T> = Result<Response<T>, Status>;

const INITIAL: &str = "x-grpc-test-echo-initial";
const TRAILING: &str = "x-grpc-test-echo-trailing-bin";
const REQUEST_SIZES: [usize; 4] = [27182, 8, 1828, 45904];
const REPLY_SIZES: [usize; 4] = [31415, 9, 2653, 58979];

#[tokio::main]
async fn main() -> Outcome {
    let Some(port) = std::env::args().nth(2) else {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
        println!("{}", incoming.local_addr()?.port());
        let server = TestServiceServer::new(Handlers).intercept(EchoMetadata);
        let server = server.accept_compressed(Gzip).send_compressed(Gzip);
        return Ok(Server::builder().add_service(server).serve_with_incoming(incoming).await?);
    };
    let endpoint = Channel::from_shared(format!("http://127.0.0.1:{port}"))?;
    let channel = endpoint.connect().await?;
    let mut client = TestServiceClient::new(channel.clone()).accept_compressed(Gzip);
    unary_cases(&mut client).await?;
    streaming_cases(&mut client).await?;
    metadata_and_status_cases(&mut client).await?;
    let status = UnimplementedServiceClient::new(channel).unimplemented_call(Empty::new()).await;
    holds("unimplemented_service", code_of(status) == Code::Unimplemented);
    cancellation_cases(&client).await?;
    for (case, is_fresh) in [("rpc_soak", false), ("channel_soak", true)] {
        for _ in 0..10 {
            if is_fresh {
                client = TestServiceClient::connect(endpoint.clone()).await?;
            }
            assert!(is_large(&client.unary_call(large()).await?));
        }
        println!("{case}");
    }
    Ok(())
}

struct EchoMetadata;

#[protomirror_grpc::async_trait]
impl Interceptor for EchoMetadata {
    async fn on_headers(&self, call: &Call, headers: &mut MetadataMap) -> Result<(), Status> {
        if let Some(value) = call.metadata().get(INITIAL) {
            headers.insert(INITIAL, value.clone());
        }
        Ok(())
    }

    async fn on_end(&self, call: &Call, status: &mut Status) {
        if let Some(value) = call.metadata().get_bin(TRAILING) {
            status.metadata_mut().insert_bin(TRAILING, value.clone());
        }
    }
}

struct Handlers;

#[protomirror_grpc::async_trait]
impl TestService for Handlers {
    async fn empty_call(&self, _: Request<Empty>) -> Reply<Empty> {
        Ok(Response::new(Empty::new()))
    }

    async fn unary_call(&self, request: Request<SimpleRequest>) -> Reply<SimpleResponse> {
        let (metadata, _, request) = request.into_parts();
        check_compression(&request.expect_compressed, &metadata)?;
        echo_status(&request.response_status)?;
        let reply = SimpleResponse::new_builder()
            .set_payload(zeros(request.response_size as usize))
            .finish();
        let mut response = Response::new(reply);
        if !request.response_compressed.value {
            response.disable_compression();
        }
        Ok(response)
    }

    async fn streaming_input_call(
        &self,
        request: Request<Streaming<StreamingInputCallRequest>>,
    ) -> Reply<StreamingInputCallResponse> {
        let ((metadata, _, mut requests), mut total) =
            (request.into_parts(), StreamingInputCallResponse::new());
        while let Some(request) = requests.message().await? {
            check_compression(&request.expect_compressed, &metadata)?;
            total.aggregated_payload_size += request.payload.body.len() as i32;
        }
        Ok(Response::new(total))
    }

    async fn streaming_output_call(
        &self,
        request: Request<StreamingOutputCallRequest>,
    ) -> Reply<BoxStream<StreamingOutputCallResponse>> {
        Ok(Response::new(Box::pin(tokio_stream::iter(replies(request.get_ref())?.map(Ok)))))
    }

    async fn full_duplex_call(
        &self,
        request: Request<Streaming<StreamingOutputCallRequest>>,
    ) -> Reply<BoxStream<StreamingOutputCallResponse>> {
        let ((sender, receiver), mut requests) = (unbounded_channel(), request.into_inner());
        tokio::spawn(async move {
            let answer_all = async {
                while let Some(request) = requests.message().await? {
                    replies(&request)?.for_each(|reply| _ = sender.send(Ok(reply)));
                }
                Ok(())
            };
            if let Err(status) = answer_all.await {
                _ = sender.send(Err(status));
            }
        });
        Ok(Response::new(Box::pin(UnboundedReceiverStream::new(receiver))))
    }
}

fn replies(
    request: &StreamingOutputCallRequest,
) -> Result<impl Iterator<Item = StreamingOutputCallResponse> + use<>, Status> {
    echo_status(&request.response_status)?;
    let reply = |size| StreamingOutputCallResponse::new_builder().set_payload(zeros(size)).finish();
    Ok(request.response_parameters.clone().into_iter().map(move |it| reply(it.size as usize)))
}

fn echo_status(status: &EchoStatus) -> Result<(), Status> {
    if status.code == 0 { Ok(()) } else { Err(Status::new(status.code.into(), &status.message)) }
}

fn check_compression(is_expected: &BoolValue, metadata: &MetadataMap) -> Result<(), Status> {
    match is_expected.value && metadata.get("grpc-encoding").is_none_or(|it| it == "identity") {
        true => Err(Status::invalid_argument("the request is not compressed")),
        false => Ok(()),
    }
}

fn zeros(size: usize) -> Payload {
    Payload::new_builder().set_body(vec![0; size]).finish()
}

fn flag(value: bool) -> BoolValue {
    BoolValue::new_builder().set_value(value).finish()
}

fn large() -> SimpleRequest {
    SimpleRequest::new_builder().set_response_size(314159).set_payload(zeros(271828)).finish()
}

fn is_large(response: &Response<SimpleResponse>) -> bool {
    *response.get_ref().payload == zeros(314159)
}

fn input(size: usize, is_compressed: bool) -> StreamingInputCallRequest {
    let mut request = StreamingInputCallRequest::new_builder();
    request.set_payload(zeros(size)).set_expect_compressed(flag(is_compressed)).finish()
}

fn output(size: usize, reply_sizes: &[usize]) -> StreamingOutputCallRequest {
    let mut request = StreamingOutputCallRequest::new_builder();
    for &reply_size in reply_sizes {
        request.add_response_parameters_builder().set_size(reply_size as i32);
    }
    request.set_payload(zeros(size)).finish()
}

async fn sizes(
    replies: Response<Streaming<StreamingOutputCallResponse>>,
) -> Result<Vec<usize>, Status> {
    replies.into_inner().map(|reply| Ok(reply?.payload.body.len())).collect().await
}

fn code_of<T>(result: Result<T, Status>) -> Code {
    result.map_or_else(|status| status.code(), |_| Code::Ok)
}

#[track_caller]
fn holds(case: &str, condition: bool) {
    assert!(condition, "{case} does not hold");
    println!("{case}");
}

async fn unary_cases(client: &mut TestServiceClient) -> Outcome {
    holds("empty_unary", client.empty_call(Empty::new()).await?.into_inner() == Empty::new());
    holds("large_unary", is_large(&client.unary_call(large()).await?));

    let expecting = |it| large().into_builder().set_expect_compressed(flag(it)).finish();
    assert_eq!(code_of(client.unary_call(expecting(true)).await), Code::InvalidArgument);
    assert!(is_large(&client.clone().send_compressed(Gzip).unary_call(expecting(true)).await?));
    holds("client_compressed_unary", is_large(&client.unary_call(expecting(false)).await?));

    let asking = |it| large().into_builder().set_response_compressed(flag(it)).finish();
    let compressed = client.unary_call(asking(true)).await?;
    assert!(
        is_large(&compressed)
            && compressed.metadata().get("grpc-encoding").is_some_and(|it| it == "gzip")
    );
    holds("server_compressed_unary", is_large(&client.unary_call(asking(false)).await?));
    Ok(())
}

async fn streaming_cases(client: &mut TestServiceClient) -> Outcome {
    let total =
        client.streaming_input_call(tokio_stream::iter(REQUEST_SIZES.map(|it| input(it, false))));
    holds("client_streaming", total.await?.get_ref().aggregated_payload_size == 74922);

    let probe = client.streaming_input_call(tokio_stream::once(input(27182, true))).await;
    assert_eq!(code_of(probe), Code::InvalidArgument);
    let requests = tokio_stream::iter([input(27182, true), input(45904, false)]);
    let total = client.clone().send_compressed(Gzip).streaming_input_call(requests).await?;
    holds("client_compressed_streaming", total.get_ref().aggregated_payload_size == 73086);

    let replies = client.streaming_output_call(output(0, &REPLY_SIZES)).await?;
    holds("server_streaming", sizes(replies).await? == REPLY_SIZES);

    let mut request = output(0, &[31415, 92653]).into_builder();
    request.get_response_parameters_builder(0).set_compressed(flag(true));
    let replies = client.streaming_output_call(request.finish()).await?;
    holds("server_compressed_streaming", sizes(replies).await? == [31415, 92653]);

    let (sender, receiver) = unbounded_channel();
    let mut pairs =
        REQUEST_SIZES.into_iter().zip(REPLY_SIZES).map(|(size, reply)| output(size, &[reply]));
    let mut send_next =
        |sender: &UnboundedSender<_>| pairs.next().map(|it| sender.send(it)).transpose();
    send_next(&sender)?;
    let mut replies = client.full_duplex_call(UnboundedReceiverStream::new(receiver)).await?;
    for size in REPLY_SIZES {
        assert_eq!(*replies.get_mut().message().await?.ok_or("no reply")?.payload, zeros(size));
        send_next(&sender)?;
    }
    drop(sender);
    holds("ping_pong", sizes(replies).await?.is_empty());
    holds(
        "empty_stream",
        sizes(client.full_duplex_call(tokio_stream::empty()).await?).await?.is_empty(),
    );
    Ok(())
}

fn with_metadata<T>(message: T) -> Request<T> {
    let mut request = Request::new(message);
    request
        .metadata_mut()
        .insert(INITIAL, MetadataValue::from_static("test_initial_metadata_value"));
    request.metadata_mut().insert_bin(TRAILING, MetadataValue::from_bytes(b"\xab\xab\xab"));
    request
}

async fn metadata_and_status_cases(client: &mut TestServiceClient) -> Outcome {
    let sent = with_metadata(()).into_parts().0;
    let is_echo = |headers: &MetadataMap, trailers: &MetadataMap| {
        headers.get(INITIAL) == sent.get(INITIAL)
            && trailers.get_bin(TRAILING) == sent.get_bin(TRAILING)
    };
    let unary = client.unary_call(with_metadata(large())).await?;
    let duplex = client
        .full_duplex_call(with_metadata(tokio_stream::once(output(271828, &[314159]))))
        .await?;
    let (headers, mut replies, _) = duplex.into_parts();
    let trailers = replies.trailers().await?.unwrap_or_default();
    holds(
        "custom_metadata",
        is_echo(unary.metadata(), unary.metadata()) && is_echo(&headers, &trailers),
    );

    for (case, message) in [
        ("status_code_and_message", "test status message"),
        (
            "special_status_message",
            "\t\ntest with whitespace\r\nand Unicode BMP ☺ and non-BMP 😈\t\n",
        ),
    ] {
        let wanted = EchoStatus::new_builder().set_code(2).set_message(message).finish();
        let unary = client
            .unary_call(SimpleRequest::new_builder().set_response_status(&wanted).finish())
            .await;
        let request =
            StreamingOutputCallRequest::new_builder().set_response_status(wanted).finish();
        let duplex =
            async { sizes(client.full_duplex_call(tokio_stream::once(request)).await?).await };
        let is_echo = |it: Status| (it.code(), it.message()) == (Code::Unknown, message);
        holds(case, unary.is_err_and(is_echo) && duplex.await.is_err_and(is_echo));
    }
    holds(
        "unimplemented_method",
        code_of(client.unimplemented_call(Empty::new()).await) == Code::Unimplemented,
    );
    Ok(())
}

/// Reports how a call ends. A caller cancels by dropping the call, so only an interceptor sees that.
struct Report(UnboundedSender<Code>);

#[protomirror_grpc::async_trait]
impl Interceptor for Report {
    async fn on_end(&self, _: &Call, status: &mut Status) {
        _ = self.0.send(status.code());
    }
}

async fn cancellation_cases(client: &TestServiceClient) -> Outcome {
    let (sender, mut ends) = unbounded_channel();
    let mut client = client.clone().intercept(Report(sender));
    let begun = client.streaming_input_call(tokio_stream::pending());
    _ = tokio::time::timeout(Duration::ZERO, begun).await;
    holds("cancel_after_begin", ends.recv().await == Some(Code::Cancelled));

    let unfinished = |request| tokio_stream::once(request).chain(tokio_stream::pending());
    client
        .full_duplex_call(unfinished(output(27182, &[31415])))
        .await?
        .into_inner()
        .message()
        .await?;
    holds("cancel_after_first_response", ends.recv().await == Some(Code::Cancelled));

    let mut request = Request::new(unfinished(output(27182, &[])));
    request.set_timeout(Duration::from_millis(1));
    let call = async { sizes(client.full_duplex_call(request).await?).await };
    holds("timeout_on_sleeping_server", code_of(call.await) == Code::DeadlineExceeded);
    Ok(())
}
