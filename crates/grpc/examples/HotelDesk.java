import com.google.protobuf.Any;
import com.google.protobuf.Descriptors;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.rpc.BadRequest;
import com.google.rpc.ErrorInfo;
import grpc.health.v1.HealthGrpc;
import grpc.health.v1.HealthOuterClass.HealthCheckRequest;
import grpc.health.v1.HealthOuterClass.HealthCheckResponse;
import hotel.*;
import io.grpc.*;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.net.InetSocketAddress;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A service with authorization, an audit log, a call to another service, and health checks.
 * hotel_desk.rs is its port, and takes the same arguments: "test", "serve" or "call PORT".
 */
public class HotelDesk {
  record User(String name, String role) {}

  static final Metadata.Key<String> TOKEN = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  static final Metadata.Key<String> ON_BEHALF = Metadata.Key.of("x-on-behalf-of", Metadata.ASCII_STRING_MARSHALLER);
  static final Metadata.Key<String> AUDIT_ID = Metadata.Key.of("x-audit-id", Metadata.ASCII_STRING_MARSHALLER);
  static final Context.Key<User> USER = Context.key("user");

  static Descriptors.MethodDescriptor descriptorOf(ServerCall<?, ?> call) {
    return ((ProtoMethodDescriptorSupplier) call.getMethodDescriptor().getSchemaDescriptor()).getMethodDescriptor();
  }

  static class Authorize implements ServerInterceptor {
    static final Map<String, User> USERS = Map.of("Bearer 1", new User("ann", "clerk"), "Bearer 2", new User("bob", "auditor"));

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
      String role = descriptorOf(call).getOptions().getExtension(Hotel.requiredRole);
      if (role.isEmpty()) return next.startCall(call, headers);
      User user = headers.containsKey(TOKEN) ? USERS.get(headers.get(TOKEN)) : null;
      if (user == null) {
        call.close(Status.UNAUTHENTICATED.withDescription("show a token"), new Metadata());
        return new ServerCall.Listener<>() {};
      }
      if (!user.role().equals(role)) {
        call.close(Status.PERMISSION_DENIED.withDescription(user.name() + " is no " + role), new Metadata());
        return new ServerCall.Listener<>() {};
      }
      return Contexts.interceptCall(Context.current().withValue(USER, user), call, headers, next);
    }
  }

  static class Audit implements ServerInterceptor {
    final List<String> log;
    final AtomicInteger calls = new AtomicInteger();

    Audit(List<String> log) {
      this.log = log;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
      int id = calls.incrementAndGet();
      ServerCall<Q, R> audited = new SimpleForwardingServerCall<>(call) {
        @Override
        public void close(Status status, Metadata trailers) {
          log.add(id + " " + descriptorOf(call).getFullName() + " " + status.getCode());
          trailers.put(AUDIT_ID, Integer.toString(id));
          super.close(status, trailers);
        }
      };
      return new SimpleForwardingServerCallListener<>(next.startCall(audited, headers)) {
        @Override
        public void onMessage(Q request) {
          log.add(id + " " + summary((Message) request));
          super.onMessage(request);
        }
      };
    }

    static String summary(Message message) {
      List<String> cells = new ArrayList<>();
      for (Map.Entry<FieldDescriptor, Object> entry : message.getAllFields().entrySet()) {
        FieldDescriptor field = entry.getKey();
        String cell = field.getOptions().getExtension(Hotel.sensitive) ? "***" : switch (field.getJavaType()) {
          case INT -> Integer.toString((Integer) entry.getValue());
          case MESSAGE -> summary((Message) entry.getValue());
          default -> String.valueOf(entry.getValue());
        };
        cells.add(field.getName() + "=" + cell);
      }
      return "{" + String.join(" ", cells) + "}";
    }
  }

  /** Tells the rooms for whom the desk is calling. */
  static class OnBehalf implements ClientInterceptor {
    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
      return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
        @Override
        public void start(Listener<R> listener, Metadata headers) {
          headers.put(ON_BEHALF, USER.get().name());
          super.start(listener, headers);
        }
      };
    }
  }

  static class DeskService extends DeskGrpc.DeskImplBase {
    final RoomsGrpc.RoomsBlockingStub rooms;
    final List<String> log;

    DeskService(Channel rooms, List<String> log) {
      this.rooms = RoomsGrpc.newBlockingStub(rooms).withInterceptors(new OnBehalf());
      this.log = log;
    }

    Booking bookOne(BookRequest request) {
      if (request.getNights() == 0) {
        BadRequest.Builder faults = BadRequest.newBuilder();
        faults.addFieldViolationsBuilder().setField("nights").setDescription("must be set");
        throw StatusProto.toStatusRuntimeException(com.google.rpc.Status.newBuilder()
            .setCode(com.google.rpc.Code.INVALID_ARGUMENT_VALUE).setMessage("the request is refused")
            .addDetails(Any.pack(faults.build())).build());
      }
      if (request.getWing().equals("haunted")) throw new IllegalStateException("the ledger is lost");
      if (request.getWing().equals("far")) sleep(300);
      Room room = rooms.reserve(ReserveRequest.newBuilder().setWing(request.getWing()).build());
      return Booking.newBuilder().setGuest(request.getGuest()).setClerk(USER.get().name()).setRoom(room).build();
    }

    @Override
    public void book(BookRequest request, StreamObserver<Booking> replies) {
      try {
        replies.onNext(bookOne(request));
        replies.onCompleted();
      } catch (StatusRuntimeException error) {
        replies.onError(error);
      }
    }

    @Override
    public StreamObserver<BookRequest> bookAll(StreamObserver<Outcome> replies) {
      return observer(request -> {
        try {
          replies.onNext(Outcome.newBuilder().setBooking(bookOne(request)).build());
        } catch (StatusRuntimeException error) {
          replies.onNext(Outcome.newBuilder().setError(StatusProto.fromThrowable(error)).build());
        }
      }, replies::onCompleted);
    }

    @Override
    public void readAudit(AuditRequest request, StreamObserver<AuditEntry> replies) {
      log.forEach(line -> replies.onNext(AuditEntry.newBuilder().setLine(line).build()));
      replies.onCompleted();
    }
  }

  static final Context.Key<String> CALLER = Context.key("caller");

  static class RoomsService extends RoomsGrpc.RoomsImplBase {
    final AtomicInteger attempts = new AtomicInteger();

    @Override
    public void reserve(ReserveRequest request, StreamObserver<Room> replies) {
      int attempt = attempts.incrementAndGet();
      if (request.getWing().equals("closed")) return;
      if (request.getWing().equals("busy") && attempt % 4 != 0) {
        replies.onError(Status.UNAVAILABLE.asException());
      } else if (request.getWing().equals("full")) {
        replies.onError(StatusProto.toStatusException(com.google.rpc.Status.newBuilder()
            .setCode(com.google.rpc.Code.FAILED_PRECONDITION_VALUE).setMessage("no room is free")
            .addDetails(Any.pack(ErrorInfo.newBuilder().setReason("FULL").build())).build()));
      } else {
        Deadline deadline = Context.current().getDeadline();
        long minutes = deadline == null ? -1 : deadline.timeRemaining(TimeUnit.MINUTES);
        replies.onNext(Room.newBuilder().setNumber(attempt).setReservedBy(CALLER.get()).setMinutesLeft(minutes).build());
        replies.onCompleted();
      }
    }
  }

  /** Stands for HealthStatusManager, which Debian's gRPC lacks. */
  static class Health extends HealthGrpc.HealthImplBase {
    @Override
    public void check(HealthCheckRequest request, StreamObserver<HealthCheckResponse> replies) {
      if (!Set.of("", "hotel.Desk").contains(request.getService())) {
        replies.onError(Status.NOT_FOUND.withDescription("unknown service " + request.getService()).asException());
        return;
      }
      replies.onNext(HealthCheckResponse.newBuilder().setStatus(HealthCheckResponse.ServingStatus.SERVING).build());
      replies.onCompleted();
    }
  }

  static Server start(ServerBuilder<?> builder) throws Exception {
    InProcessServerBuilder.forName("rooms").addService(new RoomsService()).intercept(new ServerInterceptor() {
      @Override
      public <Q, R> ServerCall.Listener<Q> interceptCall(ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        return Contexts.interceptCall(Context.current().withValue(CALLER, headers.get(ON_BEHALF)), call, headers, next);
      }
    }).build().start();
    Map<String, ?> policy = Map.of("maxAttempts", 3.0, "initialBackoff", "0.01s", "maxBackoff", "1s",
        "backoffMultiplier", 2.0, "retryableStatusCodes", List.of("UNAVAILABLE"));
    Map<String, ?> config = Map.of("name", List.of(Map.of("service", "hotel.Rooms")), "retryPolicy", policy);
    Channel rooms = InProcessChannelBuilder.forName("rooms")
        .defaultServiceConfig(Map.of("methodConfig", List.of(config))).enableRetry().build();

    List<String> log = new CopyOnWriteArrayList<>();
    // The last interceptor runs first.
    return builder.addService(new DeskService(rooms, log)).addService(new Health())
        .intercept(new Authorize()).intercept(new Audit(log)).build().start();
  }

  static DeskGrpc.DeskBlockingStub as(String token, Channel channel) {
    Metadata headers = new Metadata();
    headers.put(TOKEN, token);
    return DeskGrpc.newBlockingStub(channel).withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  static BookRequest request(String wing, int nights) {
    BookRequest.Builder request = BookRequest.newBuilder().setGuest("eve").setCard("4111").setWing(wing).setNights(nights);
    request.getArrivalBuilder().setYear(2030).setMonth(5).setDay(1);
    return request.build();
  }

  static void print(Supplier<Object> call) throws Exception {
    try {
      System.out.print(call.get());
    } catch (StatusRuntimeException error) {
      System.out.println(error.getMessage() + ", audited as " + error.getTrailers().get(AUDIT_ID));
      printDetails(StatusProto.fromThrowable(error));
    }
  }

  static void printDetails(com.google.rpc.Status status) throws Exception {
    for (Any detail : status.getDetailsList()) {
      System.out.print(detail.is(BadRequest.class) ? detail.unpack(BadRequest.class) : detail.unpack(ErrorInfo.class));
    }
  }

  static void printCode(Runnable call) {
    try {
      call.run();
    } catch (StatusRuntimeException error) {
      System.out.println(error.getStatus().getCode());
    }
  }

  static void exercise(Channel channel) throws Exception {
    DeskGrpc.DeskBlockingStub ann = as("Bearer 1", channel), bob = as("Bearer 2", channel);
    print(() -> DeskGrpc.newBlockingStub(channel).book(request("east", 1)));
    print(() -> bob.book(request("east", 1)));
    print(() -> ann.book(request("east", -1)));
    print(() -> ann.withDeadlineAfter(150, TimeUnit.SECONDS).book(request("busy", 2)));
    // The desk spends 300 ms of this, so less than two minutes are left.
    print(() -> ann.withDeadlineAfter(120_200, TimeUnit.MILLISECONDS).book(request("far", 2)));
    print(() -> ann.book(request("east", 0)));
    print(() -> ann.book(request("full", 1)));

    CompletableFuture<Void> done = new CompletableFuture<>();
    List<Outcome> outcomes = new ArrayList<>();
    StreamObserver<BookRequest> requests = DeskGrpc.newStub(ann.getChannel()).bookAll(observer(outcomes::add, () -> done.complete(null)));
    List.of(request("east", 1), request("full", 1)).forEach(requests::onNext);
    requests.onCompleted();
    done.get(60, TimeUnit.SECONDS);
    for (Outcome outcome : outcomes) {
      System.out.println(outcome.getBooking().getRoom().getNumber() + " " + com.google.rpc.Code.forNumber(outcome.getError().getCode()));
      printDetails(outcome.getError());
    }

    for (String service : List.of("hotel.Desk", "hotel.Spa")) {
      print(() -> HealthGrpc.newBlockingStub(channel).check(HealthCheckRequest.newBuilder().setService(service).build()));
    }
    bob.readAudit(AuditRequest.getDefaultInstance()).forEachRemaining(entry -> System.out.println(entry.getLine()));
    printCode(() -> ann.withDeadlineAfter(200, TimeUnit.MILLISECONDS).book(request("closed", 1)));
    printCode(() -> ann.book(request("haunted", 1)));
  }

  static <T> StreamObserver<T> observer(java.util.function.Consumer<T> next, Runnable end) {
    return new StreamObserver<>() {
      public void onNext(T message) {
        next.accept(message);
      }

      public void onError(Throwable error) {}

      public void onCompleted() {
        end.run();
      }
    };
  }

  static void sleep(long milliseconds) {
    com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly(milliseconds, TimeUnit.MILLISECONDS);
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "serve" -> {
        Server server = start(NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0)));
        System.out.println(server.getPort());
        server.awaitTermination();
      }
      case "call" -> exercise(NettyChannelBuilder.forAddress("127.0.0.1", Integer.parseInt(args[1])).usePlaintext().build());
      default -> {
        start(InProcessServerBuilder.forName("desk"));
        exercise(InProcessChannelBuilder.forName("desk").build());
      }
    }
    System.exit(0);
  }
}
