import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.UninitializedMessageException;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes a trace's calls on protobuf-java's generated builders. */
final class Player {
  private final Schema schema;
  private Message.Builder root;

  Player(Schema schema) {
    this.schema = schema;
  }

  /** The root builder's content. */
  Message content() {
    return root.buildPartial();
  }

  /** Makes one call and gives its result. */
  String play(String line) throws IOException {
    String[] words = line.split(" ");
    if (words[0].equals("new")) {
      root = find(schema.prototypes.get(words[2]), words[2]).newBuilderForType();
      return "ok";
    }
    try {
      Message.Builder builder = follow(words[1]);
      String answer = query(builder, words);
      return answer != null ? answer : edit(builder, words);
    } catch (IllegalArgumentException | ClassCastException e) {
      return "error:IllegalArgumentException";
    } catch (IndexOutOfBoundsException e) {
      return "error:IndexOutOfBoundsException";
    } catch (InvalidProtocolBufferException e) {
      return "error:InvalidProtocolBufferException";
    } catch (UnsupportedOperationException | UninitializedMessageException e) {
      return "error:" + e.getClass().getSimpleName();
    }
  }

  private Message.Builder follow(String path) {
    Message.Builder builder = root;
    for (String step : path.equals("-") ? new String[0] : path.split("/")) {
      String[] parts = step.split("[\\[\\]]");
      FieldDescriptor field = field(builder, parts[0]);
      if (parts.length == 1) {
        Workarounds.beforeFieldBuilder(schema, builder, field);
        builder = builder.getFieldBuilder(field);
      } else {
        int index = Integer.parseInt(parts[1]);
        Workarounds.beforeRepeatedFieldBuilder(builder, field, index);
        builder = builder.getRepeatedFieldBuilder(field, index);
      }
    }
    return builder;
  }

  /** Gives null for a call that is not a query. */
  private String query(Message.Builder builder, String[] words) {
    return switch (words[0]) {
      case "getField" -> Notation.print(field(builder, words[2]), builder.getField(field(builder, words[2])));
      case "getRepeatedField" ->
          Notation.print(
              field(builder, words[2]), builder.getRepeatedField(field(builder, words[2]), Integer.parseInt(words[3])));
      case "getRepeatedFieldCount" -> "count:" + builder.getRepeatedFieldCount(field(builder, words[2]));
      case "hasField" -> "bool:" + builder.hasField(field(builder, words[2]));
      case "hasOneof" -> "bool:" + builder.hasOneof(oneof(builder, words[2]));
      case "getOneofFieldDescriptor" ->
          names(Stream.ofNullable(builder.getOneofFieldDescriptor(oneof(builder, words[2]))));
      case "getAllFields" -> names(builder.getAllFields().keySet().stream());
      case "isInitialized" -> "bool:" + builder.isInitialized();
      case "findInitializationErrors" ->
          "names:" + String.join(",", builder.findInitializationErrors());
      case "getUnknownFields" -> Notation.print(null, builder.getUnknownFields().toByteString());
      case "build" -> Notation.print(null, builder.build());
      case "buildPartial" -> Notation.print(null, builder.buildPartial());
      case "toString" -> Notation.print(null, builder.toString());
      default -> null;
    };
  }

  private String edit(Message.Builder builder, String[] words) throws IOException {
    switch (words[0]) {
      case "setField" -> builder.setField(field(builder, words[2]), value(words[3]));
      case "addRepeatedField" -> builder.addRepeatedField(field(builder, words[2]), value(words[3]));
      case "setRepeatedField" ->
          builder.setRepeatedField(field(builder, words[2]), Integer.parseInt(words[3]), value(words[4]));
      case "clearField" -> builder.clearField(field(builder, words[2]));
      case "clearOneof" -> builder.clearOneof(oneof(builder, words[2]));
      case "clear" -> builder.clear();
      case "mergeFrom" -> builder.mergeFrom((Message) value(words[2]));
      case "mergeFromBytes" -> {
        Workarounds.beforeParsing(schema, builder);
        builder.mergeFrom((ByteString) value(words[2]), schema.registry);
      }
      case "setUnknownFields" -> builder.setUnknownFields(unknownFields(words[2]));
      case "mergeUnknownFields" -> builder.mergeUnknownFields(unknownFields(words[2]));
      default -> throw new IllegalStateException("not a call: " + words[0]);
    }
    Workarounds.afterEdit(builder);
    return "ok";
  }

  private static String names(Stream<FieldDescriptor> fields) {
    return fields.map(FieldDescriptor::getFullName).collect(Collectors.joining(",", "names:", ""));
  }

  private FieldDescriptor field(Message.Builder builder, String name) {
    return find(schema.fields.get(fullName(builder, name)), name);
  }

  private OneofDescriptor oneof(Message.Builder builder, String name) {
    return find(schema.oneofs.get(fullName(builder, name)), name);
  }

  private String fullName(Message.Builder builder, String name) {
    boolean isFull = name.contains(".") || schema.fields.containsKey(name);
    return isFull ? name : builder.getDescriptorForType().getFullName() + "." + name;
  }

  private static <T> T find(T found, String name) {
    return Objects.requireNonNull(found, "not in the schema: " + name);
  }

  private Object value(String word) throws IOException {
    return Notation.parse(schema, word);
  }

  private UnknownFieldSet unknownFields(String word) throws IOException {
    return UnknownFieldSet.parseFrom((ByteString) value(word));
  }
}
