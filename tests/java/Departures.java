import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.JavaType;
import com.google.protobuf.MapEntry;
import com.google.protobuf.Message;
import com.google.protobuf.UninitializedMessageException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The calls that random traces leave out, because protomirror answers them otherwise on purpose. */
final class Departures {
  private final Schema schema;

  /** Whether to keep to what stock rust-protobuf's structs can hold. */
  final boolean stock;

  Departures(Schema schema, boolean stock) {
    this.schema = schema;
    this.stock = stock;
  }

  /** Whether to leave out a call on a field of {@code target}. Index and value may be absent. */
  boolean leavesOut(String call, Message target, FieldDescriptor field, int index, Object value) {
    if (field.getContainingType() != target.getDescriptorForType()) {
      return false;
    }
    int count = field.isRepeated() ? target.getRepeatedFieldCount(field) : 0;
    // Stock maps are in key order, not in insertion order.
    boolean isUnordered = field.isMapField() && count > 1 && stock;
    if (isUnordered && call.matches("getField|[gs]etRepeatedField")) {
      return true;
    }
    // Stock rust-protobuf's parser reads this field's octal default as a decimal.
    if (stock && field.getFullName().equals("shapes2.Defaults.default_fixed64") && call.equals("getField")) {
      return true;
    }
    if (field.isExtension() && leavesOutOnExtension(call, field, count, value)) {
      return true;
    }
    if (value == null) {
      return call.matches("getField|getRepeatedField") && !isWritable(target.getField(field));
    }
    List<?> elements = value instanceof List<?> list ? list : List.of(value);
    if (elements.stream().anyMatch(element -> isUnsound(field, element))) {
      return true;
    }
    // Java empties the field and adds one element at a time, so a failed call may change it.
    if (call.equals("setField") && field.isRepeated() && !field.isExtension()) {
      boolean fits = value instanceof List && elements.stream().allMatch(e -> isExact(field, e));
      if (!fits && (count > 0 || elements.size() > 1)) {
        return true;
      }
    }
    return field.isMapField() && repeatsKey(call, target, field, index, elements);
  }

  private static boolean leavesOutOnExtension(String call, FieldDescriptor field, int count, Object value) {
    return switch (call) {
      // Java gives an empty message in place of an empty list.
      case "getField" -> field.isRepeated() && Schema.isMessage(field) && count == 0;
      // Java lists an extension that was set to an empty list.
      case "setField" -> field.isRepeated() && List.of().equals(value);
      // For the wrong shape, Java's answer depends on whether any extension has ever been touched.
      case "hasField" -> field.isRepeated();
      case "getRepeatedField", "getRepeatedFieldCount" -> !field.isRepeated();
      default -> false;
    };
  }

  /** Whether Java would store a value that does not belong in the field, or lose part of it. */
  private boolean isUnsound(FieldDescriptor field, Object value) {
    if (field.getJavaType() == JavaType.ENUM && value instanceof EnumValueDescriptor constant) {
      boolean foreign = constant.getType() != field.getEnumType();
      return field.isExtension() ? foreign || constant.getIndex() < 0 : foreign && Schema.isProto3(field);
    }
    if (field.getJavaType() == JavaType.STRING && value instanceof ByteString bytes) {
      return stock && !bytes.isValidUtf8();
    }
    // All map entries share one Java class, so a map takes any other map's entries unchecked.
    if (field.isMapField() && value instanceof MapEntry) {
      return !isExact(field, value);
    }
    return field.isExtension()
        && (field.getJavaType() == JavaType.ENUM && value instanceof Integer
            || Schema.isMessage(field) && value instanceof Message && !isExact(field, value));
  }

  private static boolean isExact(FieldDescriptor field, Object value) {
    return switch (field.getJavaType()) {
      case INT -> value instanceof Integer;
      case LONG -> value instanceof Long;
      case FLOAT -> value instanceof Float;
      case DOUBLE -> value instanceof Double;
      case BOOLEAN -> value instanceof Boolean;
      case STRING -> value instanceof String;
      case BYTE_STRING -> value instanceof ByteString;
      case ENUM ->
          value instanceof EnumValueDescriptor constant
              && constant.getType() == field.getEnumType()
              && (constant.getIndex() >= 0 || Schema.isProto3(field));
      case MESSAGE ->
          value instanceof Message message && message.getDescriptorForType() == field.getMessageType();
    };
  }

  /** Java lists both entries of a duplicate key; protomirror collapses them at once. */
  private static boolean repeatsKey(String call, Message target, FieldDescriptor map, int index, List<?> added) {
    List<Object> entries = new ArrayList<>();
    if (!call.equals("setField")) {
      entries.addAll((List<?>) target.getField(map));
      if (call.equals("setRepeatedField") && index >= 0 && index < entries.size()) {
        entries.remove(index);
      }
    }
    added.stream().filter(entry -> isExact(map, entry)).forEach(entries::add);
    FieldDescriptor key = map.getMessageType().findFieldByNumber(1);
    return entries.stream().map(entry -> ((Message) entry).getField(key)).distinct().count() < entries.size();
  }

  /** Whether to leave out a call that takes no field. */
  boolean leavesOut(String call, Message target) {
    return switch (call) {
      case "toString" -> printsDifferently(target);
      case "buildPartial" -> !isWritable(target);
      // The paths count map entries by position.
      case "findInitializationErrors" ->
          stock && target.getInitializationErrorString().contains("].value.");
      default -> false;
    };
  }

  /** Java throws when it merges two values of an extension and the result lacks a required field. */
  static boolean failsToMerge(Message target, Message source) {
    for (FieldDescriptor field : source.getAllFields().keySet()) {
      boolean isShared =
          field.getContainingType() == target.getDescriptorForType()
              && !field.isRepeated()
              && target.hasField(field);
      if (isShared && source.getField(field) instanceof Message theirs) {
        Message ours = (Message) target.getField(field);
        boolean incomplete = !ours.isInitialized() || !theirs.isInitialized();
        if (field.isExtension() && incomplete || failsToMerge(ours, theirs)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Java throws when it writes a map whose value lacks a required field; protomirror writes it. */
  static boolean isWritable(Object value) {
    try {
      Notation.print(null, value);
      return true;
    } catch (UninitializedMessageException e) {
      return false;
    }
  }

  /** protomirror prints an unknown enum value as its number, and floats with the fewest digits. */
  private static boolean printsDifferently(Object value) {
    if (value instanceof Message message) {
      return message.getAllFields().values().stream().anyMatch(Departures::printsDifferently);
    } else if (value instanceof List<?> list) {
      return list.stream().anyMatch(Departures::printsDifferently);
    } else if (value instanceof Float number && Float.isFinite(number)) {
      return !isShortest(number, digits -> digits.floatValue() == number);
    } else if (value instanceof Double number && Double.isFinite(number)) {
      return !isShortest(number, digits -> digits.doubleValue() == number);
    }
    return value instanceof EnumValueDescriptor constant && constant.getIndex() < 0;
  }

  private static boolean isShortest(Number number, Predicate<BigDecimal> roundTrips) {
    for (int precision = 1; ; precision++) {
      BigDecimal digits = new BigDecimal(number.doubleValue(), new MathContext(precision));
      if (roundTrips.test(digits)) {
        return digits.compareTo(new BigDecimal(number.toString())) == 0;
      }
    }
  }

  /**
   * Java copies every message but the root now and then. A copy drops an implicit -0.0, and fails
   * on an unknown number in a proto3 optional enum. A stock struct holds no implicit -0.0 at all.
   */
  boolean spoilsCopies(FieldDescriptor field, Object value, boolean inRoot) {
    if (inRoot && !stock || field.isRepeated()) {
      return false;
    } else if (value instanceof EnumValueDescriptor constant) {
      return constant.getIndex() < 0 && field.toProto().getProto3Optional();
    }
    return !field.hasPresence() && (value.equals(-0f) || value.equals(-0d));
  }

  /** Java refuses invalid UTF-8 in proto3 and in maps, and replaces it in extensions. */
  boolean keepsInvalidUtf8(FieldDescriptor field) {
    boolean inMap = field.getContainingType().getOptions().getMapEntry();
    return !stock && !Schema.isProto3(field) && !inMap && !field.isExtension();
  }

  /** Stock structs have no place for an unknown group. */
  boolean keepsUnknownGroups() {
    return !stock;
  }

  /** Generated code uses rust-protobuf's own structs for the well-known types. */
  List<FieldDescriptor> usableFields(Descriptor type) {
    return schema.fieldsAndExtensions(type).stream()
        .filter(field -> !stock || !field.isExtension() && field.getType() != FieldDescriptor.Type.GROUP)
        .toList();
  }

  boolean isDeclared(Descriptor type, int number) {
    return schema.fieldsAndExtensions(type).stream().anyMatch(field -> field.getNumber() == number);
  }
}
