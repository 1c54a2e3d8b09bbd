import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.JavaType;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Random calls: most of them right, and the rest wrong in one way or another. */
final class Calls {
  private static final List<String> CALLS =
      weighted(
          "setField:22 addRepeatedField:10 setRepeatedField:5 clearField:5 getField:8 hasField:5"
              + " getRepeatedField:4 getRepeatedFieldCount:3 clearOneof:2 hasOneof:1"
              + " getOneofFieldDescriptor:2 mergeFrom:4 mergeFromBytes:7 setUnknownFields:1"
              + " mergeUnknownFields:2 getUnknownFields:2 getAllFields:3 isInitialized:2"
              + " findInitializationErrors:2 build:3 buildPartial:4 toString:3 clear:1");

  private static final List<JavaType> PLAIN_TYPES = List.of(JavaType.values()).subList(0, 7);

  private final Schema schema;
  private final Dice dice;
  private final Departures departures;
  private final Scalars scalars;
  private final Wire wire;
  private final List<Descriptor> types;
  private final List<FieldDescriptor> fields;

  /** Where a path leads, and what is there. */
  private record Target(String path, Message content) {
    Descriptor type() {
      return content.getDescriptorForType();
    }

    boolean isRoot() {
      return path.equals("-");
    }

    Target step(String step, Object child) {
      return new Target(isRoot() ? step : path + "/" + step, (Message) child);
    }
  }

  Calls(Schema schema, long seed, boolean stock) {
    this.schema = schema;
    dice = new Dice(seed);
    departures = new Departures(schema, stock);
    scalars = new Scalars(dice, departures);
    wire = new Wire(dice, departures);
    types =
        schema.prototypes.values().stream()
            .map(Message::getDescriptorForType)
            .filter(type -> !type.getOptions().getMapEntry())
            .toList();
    fields = types.stream().flatMap(type -> departures.usableFields(type).stream()).toList();
  }

  private static List<String> weighted(String table) {
    List<String> calls = new ArrayList<>();
    for (String row : table.split(" ")) {
      for (int left = Integer.parseInt(row.split(":")[1]); left > 0; left--) {
        calls.add(row.split(":")[0]);
      }
    }
    return calls;
  }

  /** Starts a builder. A type's chance grows with its number of fields. */
  String start() {
    boolean anyType = fields.isEmpty() || dice.oneIn(4);
    return "new - " + (anyType ? dice.pick(types) : dice.pick(fields).getContainingType()).getFullName();
  }

  /** Shows the whole of a builder, so that no edit goes unobserved. */
  String finish(Message root) {
    return departures.leavesOut("buildPartial", root) ? "getAllFields -" : "buildPartial -";
  }

  String next(Message root) throws IOException {
    while (true) {
      Target target = target(root);
      String call = dice.pick(CALLS);
      String arguments = arguments(call, target);
      if (arguments != null) {
        return call + " " + target.path + (dice.oneIn(60) ? badStep(target) : "") + arguments;
      }
    }
  }

  private Target target(Message root) {
    Target target = new Target("-", root);
    while (dice.nextInt(5) < 2) {
      List<FieldDescriptor> children =
          departures.usableFields(target.type()).stream()
              .filter(field -> Schema.isMessage(field) && !field.isMapField())
              .toList();
      if (children.isEmpty()) {
        break;
      }
      FieldDescriptor field = dice.pick(children);
      Message content = target.content;
      if (!field.isRepeated()) {
        Object empty = schema.prototype(field.getMessageType());
        target = target.step(field.getFullName(), content.hasField(field) ? content.getField(field) : empty);
      } else if (content.getRepeatedFieldCount(field) > 0) {
        int index = dice.nextInt(content.getRepeatedFieldCount(field));
        target = target.step(field.getFullName() + "[" + index + "]", content.getRepeatedField(field, index));
      }
    }
    return target;
  }

  /** A last step that must fail, or nothing. */
  private String badStep(Target target) {
    FieldDescriptor field = field(target, dice.nextBoolean());
    if (field == null || target.isRoot()) {
      return "";
    }
    boolean isOwn = field.getContainingType() == target.type();
    int count = isOwn && field.isRepeated() ? target.content.getRepeatedFieldCount(field) : 0;
    boolean hasBuilder = isOwn && Schema.isMessage(field) && !field.isRepeated();
    String index = field.isMapField() ? "[0]" : "[" + count + "]";
    return "/" + field.getFullName() + (hasBuilder || dice.nextBoolean() ? index : "");
  }

  /** Gives null if no such call should be made here. */
  private String arguments(String call, Target target) throws IOException {
    Descriptor type = target.type();
    return switch (call) {
      case "setField", "addRepeatedField", "setRepeatedField", "clearField", "getField", "hasField",
          "getRepeatedField", "getRepeatedFieldCount" -> fieldArguments(call, target);
      case "clearOneof", "hasOneof", "getOneofFieldDescriptor" -> {
        List<OneofDescriptor> oneofs = (dice.oneIn(12) ? dice.pick(types) : type).getOneofs();
        yield oneofs.isEmpty() ? null : " " + dice.pick(oneofs).getFullName();
      }
      case "mergeFrom" -> {
        Message source = message(dice.oneIn(12) ? dice.pick(types) : type);
        yield Departures.failsToMerge(target.content, source) ? null : " " + Notation.print(null, source);
      }
      case "mergeFromBytes" -> " " + Notation.print(null, wire.input(type, target.isRoot()));
      case "setUnknownFields", "mergeUnknownFields" -> " " + Notation.print(null, wire.unknownFields(type));
      default -> departures.leavesOut(call, target.content) ? null : "";
    };
  }

  private String fieldArguments(String call, Target target) throws IOException {
    boolean onElement = call.contains("Repeated");
    FieldDescriptor field = field(target, onElement || !call.equals("hasField") && dice.oneIn(3));
    if (field == null || onElement && !field.isRepeated() && !dice.oneIn(4)) {
      return null;
    }
    String arguments = " " + field.getFullName();
    int index = 0;
    if (call.matches("[gs]etRepeatedField")) {
      boolean isOwnList = field.isRepeated() && field.getContainingType() == target.type();
      int count = isOwnList ? target.content.getRepeatedFieldCount(field) : 0;
      if (count == 0 && !dice.oneIn(4)) {
        return null;
      }
      index = count == 0 || dice.oneIn(8) ? dice.among(-1, count, count + 7) : dice.nextInt(count);
      arguments += " " + index;
    }
    Object value = null;
    if (call.startsWith("set") || call.startsWith("add")) {
      boolean asList = (field.isRepeated() && !onElement) != dice.oneIn(40);
      value = asList ? list(field, target) : element(field, target);
      arguments += " " + Notation.print(field, value);
    }
    return departures.leavesOut(call, target.content, field, index, value) ? null : arguments;
  }

  /** Mostly a field of the wanted shape, often one that is set, and now and then a stranger. */
  private FieldDescriptor field(Target target, boolean repeated) {
    List<FieldDescriptor> own = departures.usableFields(target.type());
    List<FieldDescriptor> choices =
        dice.oneIn(30) ? fields : dice.oneIn(3) ? List.copyOf(target.content.getAllFields().keySet()) : own;
    List<FieldDescriptor> shaped = choices.stream().filter(f -> f.isRepeated() == repeated).toList();
    choices = shaped.isEmpty() || dice.oneIn(15) ? choices : shaped;
    return choices.isEmpty() ? null : dice.pick(choices);
  }

  private List<Object> list(FieldDescriptor field, Target target) throws IOException {
    List<Object> list = new ArrayList<>();
    for (int left = dice.nextInt(4); left > 0; left--) {
      list.add(element(field, target));
    }
    return list;
  }

  private Object element(FieldDescriptor field, Target target) throws IOException {
    if (!dice.oneIn(8)) {
      return Schema.isMessage(field) ? message(field.getMessageType()) : scalars.of(field, target.isRoot());
    }
    Object value = anyValue(field);
    return departures.spoilsCopies(field, value, target.isRoot()) ? element(field, target) : value;
  }

  /** A value that Java may refuse, widen or convert. */
  private Object anyValue(FieldDescriptor field) throws IOException {
    if (field.getJavaType() == JavaType.STRING && dice.nextBoolean()) {
      return dice.nextBoolean() ? scalars.invalidUtf8() : scalars.of(JavaType.BYTE_STRING);
    } else if (field.getJavaType() == JavaType.ENUM && dice.oneIn(3)) {
      return scalars.unknownValue(field.getEnumType());
    }
    FieldDescriptor other = dice.pick(fields);
    if (other.getJavaType() == JavaType.ENUM) {
      return dice.pick(other.getEnumType().getValues());
    }
    return Schema.isMessage(other) ? message(other.getMessageType()) : scalars.of(dice.pick(PLAIN_TYPES));
  }

  private Message message(Descriptor type) throws IOException {
    ByteString bytes = type.getOptions().getMapEntry() ? wire.plainEntry(type) : wire.message(type, 1);
    Message message = schema.prototype(type).getParserForType().parsePartialFrom(bytes, schema.registry);
    return Departures.isWritable(message) ? message : message(type);
  }
}
