import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import com.google.protobuf.util.FieldMaskUtil;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * protobuf-java as a child process. Answers each line of standard input with one line:
 *
 * <pre>
 * time OPERATION PAYLOAD CONTENDER MASK N     the nanoseconds that N operations take
 * result OPERATION PAYLOAD CONTENDER MASK N   a count, or a message's bytes in hex
 * </pre>
 */
public final class Peer {
  private static final Map<String, Message> PROTOTYPES =
      Map.of(
          "descriptor", meta.Descriptor.FileDescriptorSet.getDefaultInstance(),
          "onnx", onnx.Onnx.ModelProto.getDefaultInstance(),
          "small", small.Small.Record.getDefaultInstance(),
          "packed", example.ExampleOuterClass.Example.getDefaultInstance());

  /** As in the Rust harness: how much input is parsed ahead of one timed batch of writes. */
  private static final int BATCH_BYTES = 32 << 10;

  /** Keeps results alive, so that the compiler cannot drop the work. */
  static Object result;

  /** Volatile, so that the compiler cannot read the option once for the whole loop. */
  private static volatile FieldDescriptor pages = lending.Book.getDescriptor().findFieldByName("pages");

  private final Message prototype;
  private final byte[] input;
  private final Message model;
  private final FieldMask mask;

  private Peer(Path inputs, String payload, boolean dynamic, String paths) throws IOException {
    mask = FieldMaskUtil.fromString(paths);
    Message generated = PROTOTYPES.getOrDefault(payload, shapes.ShapesOuterClass.Shapes.getDefaultInstance());
    prototype =
        dynamic ? DynamicMessage.getDefaultInstance(generated.getDescriptorForType()) : generated;
    input = Files.readAllBytes(inputs.resolve(payload + ".binpb"));
    model = parse();
  }

  public static void main(String[] arguments) throws IOException {
    Map<String, Peer> peers = new HashMap<>();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split(" ");
      String key = words[2] + words[3];
      if (!peers.containsKey(key)) {
        peers.put(key, new Peer(Path.of(arguments[0]), words[2], words[3].endsWith("dynamic"), words[4]));
      }
      long nanoseconds = peers.get(key).time(words[1], Long.parseLong(words[5]));
      System.out.println(words[0].equals("time") ? nanoseconds : describe(result));
    }
  }

  private static Object describe(Object result) {
    Object plain = result instanceof Message message ? message.toByteArray() : result;
    return plain instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : plain;
  }

  private long time(String operation, long times) throws IOException {
    if (operation.equals("generated-serialize")) {
      return timeFirstUses(times, Message::toByteArray);
    } else if (operation.equals("hash")) {
      return timeFirstUses(times, Message::hashCode);
    }
    long start = System.nanoTime();
    switch (operation) {
      case "generated-parse" -> parse(times);
      case "view-read" -> read(times);
      case "walk" -> walk(times);
      case "mask" -> mask(times);
      case "set-get" -> setAndGet(times);
      case "build" -> build(times);
      case "builder-cycle" -> cycle(times);
      case "read-option" -> readOption(times);
      default -> throw new IllegalArgumentException(operation);
    }
    return System.nanoTime() - start;
  }

  private Message parse() throws IOException {
    return prototype.getParserForType().parseFrom(input);
  }

  private void parse(long times) throws IOException {
    for (long i = 0; i < times; i++) {
      result = parse();
    }
  }

  private void read(long times) throws IOException {
    for (long i = 0; i < times; i++) {
      Tally tally = new Tally();
      Readers.read(parse(), tally);
      result = tally;
    }
  }

  /** As in tally.rs. */
  static final class Tally {
    long count, sum;

    void add(long word) { count++; sum += word; }
    void add(boolean value) { add(value ? 1 : 0); }
    void add(double value) { add(Double.doubleToRawLongBits(value)); }
    void add(String value) { add(value.length()); }
    void add(ByteString value) { add(value.size()); }

    void add_if_set(long word) { count += word != 0 ? 1 : 0; sum += word; }
    void add_if_set(boolean value) { add_if_set(value ? 1 : 0); }
    void add_if_set(double value) { add_if_set(Double.doubleToRawLongBits(value)); }
    void add_if_set(String value) { add_if_set(value.length()); }
    void add_if_set(ByteString value) { add_if_set(value.size()); }

    @Override
    public String toString() { return Long.toString(count); }
  }

  /** A message remembers its size and its hash, so each one is used once only. */
  private long timeFirstUses(long times, Function<Message, Object> work) throws IOException {
    long elapsed = 0;
    for (long left = times; left > 0; ) {
      Message[] batch = new Message[(int) Math.min(left, Math.max(1, BATCH_BYTES / input.length))];
      for (int i = 0; i < batch.length; i++) {
        batch[i] = parse();
      }
      long start = System.nanoTime();
      for (Message message : batch) {
        result = work.apply(message);
      }
      elapsed += System.nanoTime() - start;
      left -= batch.length;
    }
    return elapsed;
  }

  private void mask(long times) {
    for (long i = 0; i < times; i++) {
      Message.Builder builder = prototype.newBuilderForType();
      FieldMaskUtil.merge(mask, model, builder);
      result = builder.build();
    }
  }

  private void walk(long times) {
    for (long i = 0; i < times; i++) {
      result = countValues(model);
    }
  }

  private static long countValues(Message message) {
    long count = 0;
    for (Map.Entry<FieldDescriptor, Object> entry : message.getAllFields().entrySet()) {
      // The descriptor decides, because a failing `instanceof` on an interface is slow.
      boolean isMessage = entry.getKey().getJavaType() == FieldDescriptor.JavaType.MESSAGE;
      if (entry.getKey().isRepeated()) {
        for (Object element : (List<?>) entry.getValue()) {
          count += countIn(element, isMessage);
        }
      } else {
        count += countIn(entry.getValue(), isMessage);
      }
    }
    return count;
  }

  private static long countIn(Object value, boolean isMessage) {
    return isMessage ? countValues((Message) value) : value == null ? 0 : 1;
  }

  private void setAndGet(long times) {
    Message.Builder builder = prototype.newBuilderForType();
    FieldDescriptor id = prototype.getDescriptorForType().findFieldByName("id");
    long sum = 0;
    for (long i = 1; i <= times; i++) {
      builder.setField(id, i);
      sum += (Long) builder.getField(id);
    }
    result = sum;
  }

  private void cycle(long times) {
    onnx.Onnx.ModelProto old = (onnx.Onnx.ModelProto) model;
    for (long i = 0; i < times; i++) {
      result = old.toBuilder().setIrVersion(old.getIrVersion()).build();
    }
  }

  private void readOption(long times) {
    long sum = 0;
    for (long i = 1; i <= times; i++) {
      sum += i * pages.getOptions().getExtension(lending.Lending.limits).getMin();
    }
    result = sum;
  }

  private void build(long times) {
    FieldDescriptor[] fields = model.getAllFields().keySet().toArray(FieldDescriptor[]::new);
    Object[] values = model.getAllFields().values().toArray();
    for (long i = 0; i < times; i++) {
      Message.Builder builder = prototype.newBuilderForType();
      for (int f = 0; f < fields.length; f++) {
        builder.setField(fields[f], values[f]);
      }
      result = builder.build();
    }
  }
}
