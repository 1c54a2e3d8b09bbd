import com.google.protobuf.ByteString;
import interop.*;
import io.grpc.*;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.*;
import java.net.InetSocketAddress;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** Java's side of gRPC's documented interoperability cases. See interop.rs. */
public class Interop {
  static final Metadata.Key<String> INITIAL = Metadata.Key.of("x-grpc-test-echo-initial", Metadata.ASCII_STRING_MARSHALLER);
  static final Metadata.Key<byte[]> TRAILING = Metadata.Key.of("x-grpc-test-echo-trailing-bin", Metadata.BINARY_BYTE_MARSHALLER);
  static final int[] REQUEST_SIZES = {27182, 8, 1828, 45904};
  static final int[] REPLY_SIZES = {31415, 9, 2653, 58979};

  /** Java shows no message's flag. But the cases compress over 27,000 zeros, which then take fewer bytes than this. */
  static final int COMPRESSED_SIZE = 1000;
  /** Whether each request of the current call was compressed. */
  static final Context.Key<Queue<Boolean>> FLAGS = Context.key("flags");

  public static void main(String[] args) throws Exception {
    if (args[0].equals("serve")) {
      Server server = NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0))
          .addStreamTracerFactory(new RequestFlags()).addService(new Handlers()).intercept(new EchoMetadata()).build().start();
      System.out.println(server.getPort());
      server.awaitTermination();
    }
    Callable<ManagedChannel> connect = () -> NettyChannelBuilder.forAddress("127.0.0.1", Integer.parseInt(args[1])).usePlaintext().build();
    ManagedChannel channel = connect.call();
    unaryCases(TestServiceGrpc.newBlockingStub(channel));
    streamingCases(TestServiceGrpc.newStub(channel));
    metadataAndStatusCases(channel);
    holds("unimplemented_service", statusOf(() -> UnimplementedServiceGrpc.newBlockingStub(channel).unimplementedCall(Empty.getDefaultInstance())).getCode() == Status.Code.UNIMPLEMENTED);
    cancellationCases(TestServiceGrpc.newStub(channel));
    for (String name : List.of("rpc_soak", "channel_soak")) {
      for (int i = 0; i < 10; i++) {
        if (name.equals("channel_soak")) channel.shutdown();
        ManagedChannel used = channel.isShutdown() ? connect.call() : channel;
        check(isLarge(TestServiceGrpc.newBlockingStub(used).unaryCall(large().build())));
        if (used != channel) used.shutdown();
      }
      System.out.println(name);
    }
    System.exit(0);
  }

  static class RequestFlags extends ServerStreamTracer.Factory {
    public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
      Queue<Boolean> flags = new ConcurrentLinkedQueue<>();
      return new ServerStreamTracer() {
        public Context filterContext(Context context) {
          return context.withValue(FLAGS, flags);
        }

        public void inboundMessageRead(int number, long wireSize, long size) {
          flags.add(wireSize < COMPRESSED_SIZE);
        }
      };
    }
  }

  static class ReplyFlags extends ClientStreamTracer.Factory {
    final List<Boolean> flags = new CopyOnWriteArrayList<>();

    public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
      return new ClientStreamTracer() {
        public void inboundMessageRead(int number, long wireSize, long size) {
          flags.add(wireSize < COMPRESSED_SIZE);
        }
      };
    }

    <S extends AbstractStub<S>> S on(S stub) {
      return stub.withInterceptors(new ClientInterceptor() {
        public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
          return next.newCall(method, options.withStreamTracerFactory(ReplyFlags.this));
        }
      });
    }
  }

  static class EchoMetadata implements ServerInterceptor {
    public <Q, R> ServerCall.Listener<Q> interceptCall(ServerCall<Q, R> call, Metadata received, ServerCallHandler<Q, R> next) {
      call.setCompression("gzip");
      return next.startCall(new ForwardingServerCall.SimpleForwardingServerCall<Q, R>(call) {
        public void sendHeaders(Metadata headers) {
          headers.merge(received, Set.of(INITIAL));
          super.sendHeaders(headers);
        }

        public void close(Status status, Metadata trailers) {
          trailers.merge(received, Set.of(TRAILING));
          super.close(status, trailers);
        }
      }, received);
    }
  }

  static class Handlers extends TestServiceGrpc.TestServiceImplBase {
    public void emptyCall(Empty request, StreamObserver<Empty> replies) {
      replies.onNext(request);
      replies.onCompleted();
    }

    public void unaryCall(SimpleRequest request, StreamObserver<SimpleResponse> replies) {
      if (refuses(request.getExpectCompressed(), request.getResponseStatus(), replies)) return;
      send(SimpleResponse.newBuilder().setPayload(zeros(request.getResponseSize())).build(), request.getResponseCompressed(), replies);
      replies.onCompleted();
    }

    public StreamObserver<StreamingInputCallRequest> streamingInputCall(StreamObserver<StreamingInputCallResponse> replies) {
      int[] total = {0};
      return observer(request -> {
        total[0] += request.getPayload().getBody().size();
        return !refuses(request.getExpectCompressed(), EchoStatus.getDefaultInstance(), replies);
      }, () -> {
        replies.onNext(StreamingInputCallResponse.newBuilder().setAggregatedPayloadSize(total[0]).build());
        replies.onCompleted();
      });
    }

    public void streamingOutputCall(StreamingOutputCallRequest request, StreamObserver<StreamingOutputCallResponse> replies) {
      if (answer(request, replies)) replies.onCompleted();
    }

    public StreamObserver<StreamingOutputCallRequest> fullDuplexCall(StreamObserver<StreamingOutputCallResponse> replies) {
      return observer(request -> answer(request, replies), replies::onCompleted);
    }

    static boolean answer(StreamingOutputCallRequest request, StreamObserver<StreamingOutputCallResponse> replies) {
      if (refuses(flag(false), request.getResponseStatus(), replies)) return false;
      for (ResponseParameters it : request.getResponseParametersList()) {
        send(StreamingOutputCallResponse.newBuilder().setPayload(zeros(it.getSize())).build(), it.getCompressed(), replies);
      }
      return true;
    }

    static <R> void send(R reply, BoolValue isCompressed, StreamObserver<R> replies) {
      ((ServerCallStreamObserver<R>) replies).setMessageCompression(isCompressed.getValue());
      replies.onNext(reply);
    }

    static boolean refuses(BoolValue expectCompressed, EchoStatus echo, StreamObserver<?> replies) {
      Status status = !FLAGS.get().remove() && expectCompressed.getValue()
          ? Status.INVALID_ARGUMENT : Status.fromCodeValue(echo.getCode()).withDescription(echo.getMessage());
      if (!status.isOk()) replies.onError(status.asException());
      return !status.isOk();
    }

    /** Handles requests until `next` says that the call has ended. */
    static <Q> StreamObserver<Q> observer(Function<Q, Boolean> next, Runnable end) {
      return new StreamObserver<Q>() {
        boolean isOpen = true;

        public void onNext(Q request) {
          isOpen = isOpen && next.apply(request);
        }

        public void onError(Throwable error) {}

        public void onCompleted() {
          if (isOpen) end.run();
        }
      };
    }
  }

  /** Collects the replies of a call, and its status. */
  static class Replies<R> implements StreamObserver<R> {
    final BlockingQueue<R> messages = new LinkedBlockingQueue<>();
    final CompletableFuture<Status> end = new CompletableFuture<>();

    public void onNext(R reply) {
      messages.add(reply);
    }

    public void onError(Throwable error) {
      end.complete(Status.fromThrowable(error));
    }

    public void onCompleted() {
      end.complete(Status.OK);
    }

    List<R> all() {
      if (!end.join().isOk()) throw end.join().asRuntimeException();
      return List.copyOf(messages);
    }
  }

  @SafeVarargs
  static <Q, R> List<R> stream(Function<StreamObserver<R>, StreamObserver<Q>> method, Q... requests) {
    Replies<R> replies = new Replies<>();
    StreamObserver<Q> sender = method.apply(replies);
    for (Q request : requests) sender.onNext(request);
    sender.onCompleted();
    return replies.all();
  }

  static Payload zeros(int size) {
    return Payload.newBuilder().setBody(ByteString.copyFrom(new byte[size])).build();
  }

  static BoolValue flag(boolean value) {
    return BoolValue.newBuilder().setValue(value).build();
  }

  static SimpleRequest.Builder large() {
    return SimpleRequest.newBuilder().setResponseSize(314159).setPayload(zeros(271828));
  }

  static boolean isLarge(SimpleResponse reply) {
    return reply.getPayload().equals(zeros(314159));
  }

  static StreamingInputCallRequest input(int size, boolean isCompressed) {
    return StreamingInputCallRequest.newBuilder().setPayload(zeros(size)).setExpectCompressed(flag(isCompressed)).build();
  }

  static StreamingOutputCallRequest.Builder output(int size, int... replySizes) {
    StreamingOutputCallRequest.Builder request = StreamingOutputCallRequest.newBuilder().setPayload(zeros(size));
    for (int it : replySizes) request.addResponseParametersBuilder().setSize(it);
    return request;
  }

  static boolean haveSizes(Replies<StreamingOutputCallResponse> replies, int... sizes) {
    return Arrays.equals(replies.all().stream().mapToInt(it -> it.getPayload().getBody().size()).toArray(), sizes);
  }

  static Status statusOf(Runnable call) {
    try {
      call.run();
      return Status.OK;
    } catch (StatusRuntimeException error) {
      return error.getStatus();
    }
  }

  static void check(boolean condition) {
    if (!condition) throw new AssertionError();
  }

  static void holds(String name, boolean condition) {
    check(condition);
    System.out.println(name);
  }

  static void unaryCases(TestServiceGrpc.TestServiceBlockingStub stub) {
    holds("empty_unary", stub.emptyCall(Empty.getDefaultInstance()).equals(Empty.getDefaultInstance()));
    holds("large_unary", isLarge(stub.unaryCall(large().build())));

    SimpleRequest expecting = large().setExpectCompressed(flag(true)).build();
    check(statusOf(() -> stub.unaryCall(expecting)).getCode() == Status.Code.INVALID_ARGUMENT);
    check(isLarge(stub.withCompression("gzip").unaryCall(expecting)));
    holds("client_compressed_unary", isLarge(stub.unaryCall(large().setExpectCompressed(flag(false)).build())));

    ReplyFlags seen = new ReplyFlags();
    for (boolean it : List.of(true, false)) check(isLarge(seen.on(stub).unaryCall(large().setResponseCompressed(flag(it)).build())));
    holds("server_compressed_unary", seen.flags.equals(List.of(true, false)));
  }

  static void streamingCases(TestServiceGrpc.TestServiceStub stub) throws InterruptedException {
    StreamingInputCallRequest[] inputs = Arrays.stream(REQUEST_SIZES).mapToObj(it -> input(it, false)).toArray(StreamingInputCallRequest[]::new);
    holds("client_streaming", stream(stub::streamingInputCall, inputs).get(0).getAggregatedPayloadSize() == 74922);

    check(statusOf(() -> stream(stub::streamingInputCall, input(27182, true))).getCode() == Status.Code.INVALID_ARGUMENT);
    Replies<StreamingInputCallResponse> total = new Replies<>();
    var mixed = (ClientCallStreamObserver<StreamingInputCallRequest>) stub.withCompression("gzip").streamingInputCall(total);
    mixed.onNext(input(27182, true));
    mixed.setMessageCompression(false);
    mixed.onNext(input(45904, false));
    mixed.onCompleted();
    holds("client_compressed_streaming", total.all().get(0).getAggregatedPayloadSize() == 73086);

    Replies<StreamingOutputCallResponse> replies = new Replies<>();
    stub.streamingOutputCall(output(0, REPLY_SIZES).build(), replies);
    holds("server_streaming", haveSizes(replies, REPLY_SIZES));

    ReplyFlags seen = new ReplyFlags();
    StreamingOutputCallRequest.Builder request = output(0, 31415, 92653);
    request.getResponseParametersBuilder(0).setCompressed(flag(true));
    seen.on(stub).streamingOutputCall(request.build(), replies = new Replies<>());
    holds("server_compressed_streaming", haveSizes(replies, 31415, 92653) && seen.flags.get(0));

    StreamObserver<StreamingOutputCallRequest> sender = stub.fullDuplexCall(replies = new Replies<>());
    for (int i = 0; i < REPLY_SIZES.length; i++) {
      sender.onNext(output(REQUEST_SIZES[i], REPLY_SIZES[i]).build());
      check(replies.messages.take().getPayload().equals(zeros(REPLY_SIZES[i])));
    }
    sender.onCompleted();
    holds("ping_pong", haveSizes(replies));
    stub.fullDuplexCall(replies = new Replies<>()).onCompleted();
    holds("empty_stream", haveSizes(replies));
  }

  static void metadataAndStatusCases(Channel plain) {
    Metadata sent = new Metadata();
    sent.put(INITIAL, "test_initial_metadata_value");
    sent.put(TRAILING, new byte[] {(byte) 0xab, (byte) 0xab, (byte) 0xab});
    AtomicReference<Metadata> headers = new AtomicReference<>(), trailers = new AtomicReference<>();
    Channel channel = ClientInterceptors.intercept(plain,
        MetadataUtils.newAttachHeadersInterceptor(sent), MetadataUtils.newCaptureMetadataInterceptor(headers, trailers));
    var blocking = TestServiceGrpc.newBlockingStub(channel);
    var stub = TestServiceGrpc.newStub(channel);
    for (Runnable call : List.<Runnable>of(() -> blocking.unaryCall(large().build()), () -> stream(stub::fullDuplexCall, output(271828, 314159).build()))) {
      call.run();
      check(sent.get(INITIAL).equals(headers.get().get(INITIAL)) && Arrays.equals(sent.get(TRAILING), trailers.get().get(TRAILING)));
    }
    System.out.println("custom_metadata");

    String[][] cases = {
      {"status_code_and_message", "test status message"},
      {"special_status_message", "\t\ntest with whitespace\r\nand Unicode BMP ☺ and non-BMP 😈\t\n"},
    };
    for (String[] it : cases) {
      EchoStatus wanted = EchoStatus.newBuilder().setCode(2).setMessage(it[1]).build();
      List<Status> found = List.of(
          statusOf(() -> blocking.unaryCall(SimpleRequest.newBuilder().setResponseStatus(wanted).build())),
          statusOf(() -> stream(stub::fullDuplexCall, output(0).setResponseStatus(wanted).build())));
      holds(it[0], found.stream().allMatch(status -> status.getCode() == Status.Code.UNKNOWN && it[1].equals(status.getDescription())));
    }
    holds("unimplemented_method", statusOf(() -> blocking.unimplementedCall(Empty.getDefaultInstance())).getCode() == Status.Code.UNIMPLEMENTED);
  }

  static void cancellationCases(TestServiceGrpc.TestServiceStub stub) throws InterruptedException {
    Replies<StreamingInputCallResponse> total = new Replies<>();
    stub.streamingInputCall(total).onError(new CancellationException());
    holds("cancel_after_begin", total.end.join().getCode() == Status.Code.CANCELLED);

    Replies<StreamingOutputCallResponse> replies = new Replies<>();
    StreamObserver<StreamingOutputCallRequest> sender = stub.fullDuplexCall(replies);
    sender.onNext(output(27182, 31415).build());
    replies.messages.take();
    sender.onError(new CancellationException());
    holds("cancel_after_first_response", replies.end.join().getCode() == Status.Code.CANCELLED);

    stub.withDeadlineAfter(1, TimeUnit.MILLISECONDS).fullDuplexCall(replies = new Replies<>()).onNext(output(27182).build());
    holds("timeout_on_sleeping_server", replies.end.join().getCode() == Status.Code.DEADLINE_EXCEEDED);
  }
}
