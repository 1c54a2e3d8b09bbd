import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** Values as a trace spells them. */
final class Notation {
  private static final HexFormat HEX = HexFormat.of();

  private Notation() {}

  /** The field only tells signed from unsigned, and may be null. */
  static String print(FieldDescriptor field, Object value) {
    boolean unsigned = field != null && field.getType().name().matches("(UINT|FIXED)..");
    if (value instanceof List<?> list) {
      return list.stream().map(e -> print(field, e)).collect(Collectors.joining(",", "list:", ""));
    } else if (value instanceof Integer number) {
      return unsigned ? "u32:" + Integer.toUnsignedString(number) : "i32:" + number;
    } else if (value instanceof Long number) {
      return unsigned ? "u64:" + Long.toUnsignedString(number) : "i64:" + number;
    } else if (value instanceof Float number) {
      return "f32:" + HEX.toHexDigits(Float.floatToRawIntBits(number));
    } else if (value instanceof Double number) {
      return "f64:" + HEX.toHexDigits(Double.doubleToRawLongBits(number));
    } else if (value instanceof String text) {
      return "str:" + hex(ByteString.copyFromUtf8(text));
    } else if (value instanceof ByteString bytes) {
      return "bytes:" + hex(bytes);
    } else if (value instanceof EnumValueDescriptor constant) {
      return "enum:" + constant.getType().getFullName() + ":" + constant.getNumber();
    } else if (value instanceof Message message) {
      return "msg:" + message.getDescriptorForType().getFullName() + ":" + hex(canonical(message));
    }
    return "bool:" + (Boolean) value;
  }

  static Object parse(Schema schema, String word) throws IOException {
    String[] parts = word.split(":", 2);
    String rest = parts[1];
    String[] typed = rest.split(":", 2);
    return switch (parts[0]) {
      case "i32" -> Integer.valueOf(rest);
      case "u32" -> Integer.valueOf(Integer.parseUnsignedInt(rest));
      case "i64" -> Long.valueOf(rest);
      case "u64" -> Long.valueOf(Long.parseUnsignedLong(rest));
      case "f32" -> Float.valueOf(Float.intBitsToFloat(HexFormat.fromHexDigits(rest)));
      case "f64" -> Double.valueOf(Double.longBitsToDouble(HexFormat.fromHexDigitsToLong(rest)));
      case "bool" -> Boolean.valueOf(rest);
      case "str" -> bytes(rest).toStringUtf8();
      case "bytes" -> bytes(rest);
      case "enum" ->
          schema.enums.get(typed[0]).findValueByNumberCreatingIfUnknown(Integer.parseInt(typed[1]));
      case "msg" ->
          schema.prototypes.get(typed[0]).getParserForType()
              .parsePartialFrom(bytes(typed[1]), schema.registry);
      case "list" -> parseList(schema, rest);
      default -> throw new IllegalStateException("not a value: " + word);
    };
  }

  private static List<Object> parseList(Schema schema, String words) throws IOException {
    List<Object> list = new ArrayList<>();
    for (String word : words.isEmpty() ? new String[0] : words.split(",")) {
      list.add(parse(schema, word));
    }
    return list;
  }

  private static ByteString canonical(Message message) {
    try (ByteString.Output bytes = ByteString.newOutput()) {
      CodedOutputStream out = CodedOutputStream.newInstance(bytes);
      out.useDeterministicSerialization();
      message.writeTo(out);
      out.flush();
      return bytes.toByteString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String hex(ByteString bytes) {
    return HEX.formatHex(bytes.toByteArray());
  }

  static ByteString bytes(String hex) {
    return ByteString.copyFrom(HEX.parseHex(hex));
  }
}
