import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.FieldMask;
import com.google.protobuf.ListValue;
import com.google.protobuf.Message;
import com.google.protobuf.Struct;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.Value;
import com.google.protobuf.util.Durations;
import com.google.protobuf.util.Timestamps;
import com.google.protobuf.util.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Random generated messages that stay clear of the places where we depart from Java. */
final class RandomMessages {
  /** What a message will be used for, which limits what it may hold. */
  enum Use {
    /** Both sides print it. It may hold what neither format brings back, like unknown fields. */
    PRINT,
    /** Both sides print it, and we parse Java's output. */
    BOTH,
    /** Each side parses the other's output. It may hold floats to which Java gives a digit more. */
    PARSE
  }

  private final Schema schema;
  private final Dice dice;
  private final Scalars scalars;
  private final boolean forJson;
  private final Use use;

  RandomMessages(Schema schema, Dice dice, boolean forJson, Use use) {
    this.schema = schema;
    this.dice = dice;
    this.scalars = new Scalars(dice, new Departures(schema, false));
    this.forJson = forJson;
    this.use = use;
  }

  Message of(Descriptor type, int depth) {
    return switch (type.getFullName()) {
      case "google.protobuf.Any" -> any(depth);
      case "google.protobuf.Timestamp" ->
          Timestamps.fromSeconds(dice.nextLong(-62135596800L, 253402300800L)).toBuilder()
              .setNanos(nanos())
              .build();
      case "google.protobuf.Duration" -> {
        int sign = dice.among(-1, 1);
        long seconds = dice.among(0L, 1L, 315576000000L, dice.nextLong(315576000000L));
        yield Durations.fromSeconds(sign * seconds).toBuilder().setNanos(sign * nanos()).build();
      }
      case "google.protobuf.FieldMask" ->
          FieldMask.newBuilder()
              .addAllPaths(List.of("a", "kiln_shelf.top_cone", "x2_y").subList(dice.nextInt(4), 3))
              .build();
      case "google.protobuf.Struct" -> struct(depth);
      case "google.protobuf.ListValue" -> list(depth);
      case "google.protobuf.Value" -> value(depth);
      default -> ordinary(type, depth);
    };
  }

  private Message ordinary(Descriptor type, int depth) {
    Message.Builder builder = schema.prototype(type).newBuilderForType();
    // Java prints an extension in JSON under a name that nothing parses.
    List<FieldDescriptor> fields = forJson ? type.getFields() : schema.fieldsAndExtensions(type);
    for (FieldDescriptor field : fields) {
      boolean isWanted = depth < 3 && dice.nextInt(Math.max(2, fields.size())) < 4 - depth;
      if (field.isRequired() || type.getOptions().getMapEntry() || isWanted) {
        Set<Object> keys = new HashSet<>();
        for (int count = field.isRepeated() ? 1 + dice.nextInt(3) : 1; count > 0; count--) {
          Object value = valueOf(field, depth);
          if (!field.isRepeated()) {
            builder.setField(field, value);
          } else if (!field.isMapField() || keys.add(keyOf((Message) value))) {
            builder.addRepeatedField(field, value);
          }
        }
      }
    }
    boolean holdsUnknown =
        !type.getOptions().getMapEntry() && !type.getOptions().getMessageSetWireFormat();
    if (use == Use.PRINT && holdsUnknown && dice.oneIn(2)) {
      builder.setUnknownFields(unknown(type, depth));
    }
    return builder.build();
  }

  private static Object keyOf(Message entry) {
    return entry.getField(entry.getDescriptorForType().findFieldByNumber(1));
  }

  private Object valueOf(FieldDescriptor field, int depth) {
    return switch (field.getJavaType()) {
      case MESSAGE -> of(field.getMessageType(), field.isMapField() ? depth : depth + 1);
      case ENUM -> {
        boolean canBeUnknown =
            Schema.isProto3(field)
                && !field.getEnumType().getName().equals("NullValue")
                && (forJson || use != Use.PARSE);
        EnumDescriptor type = field.getEnumType();
        yield canBeUnknown && dice.oneIn(6)
            ? scalars.unknownValue(type)
            : type.findValueByNumber(dice.pick(type.getValues()).getNumber());
      }
      case FLOAT -> real(true).floatValue();
      case DOUBLE -> real(false).doubleValue();
      case STRING -> string();
      case BYTE_STRING -> bytes();
      default -> scalars.of(field.getJavaType());
    };
  }

  private Number real(boolean isFloat) {
    while (true) {
      double wide =
          dice.among(
              dice.among(0d, -0d, 0.001, 1e7, 2e23, Double.NaN, -1 / 0d, 1 / 0d, Double.MIN_VALUE),
              Double.longBitsToDouble(dice.nextLong()),
              (double) Float.intBitsToFloat(dice.nextInt() >> dice.nextInt(32)),
              dice.nextInt(1000) * Math.pow(10, dice.nextInt(-9, 12)));
      Number real = Double.isNaN(wide) ? (Number) Double.NaN : (Number) wide;
      real = isFloat ? (Number) real.floatValue() : real;
      // Java's JSON parser drops the sign of zero.
      boolean isLost = forJson && real.toString().equals("-0.0");
      if (use == Use.PARSE ? !isLost : printsShortest(real)) {
        return real;
      }
    }
  }

  /** Whether this Java prints the nearest of the shortest decimals, counting one digit as two. */
  private static boolean printsShortest(Number real) {
    if (!Double.isFinite(real.doubleValue())) {
      return true;
    }
    for (int digits = 2; ; digits++) {
      BigDecimal rounded =
          new BigDecimal(real.doubleValue(), new MathContext(digits, RoundingMode.HALF_EVEN));
      double back = real instanceof Float ? rounded.floatValue() : rounded.doubleValue();
      BigDecimal printed = new BigDecimal(real.toString());
      if (back == real.doubleValue()) {
        return rounded.compareTo(printed) == 0 && !isTie(real, rounded);
      }
    }
  }

  private static boolean isTie(Number real, BigDecimal rounded) {
    return new BigDecimal(real.doubleValue()).stripTrailingZeros().precision()
        == rounded.precision() + 1;
  }

  private String string() {
    StringBuilder text = new StringBuilder();
    for (int count = dice.among(0, 1, 3, 20); count > 0; count--) {
      text.appendCodePoint(
          dice.oneIn(4)
              ? dice.among(0xe9, 0x2027, 0x2028, 0x2029, 0xfeff, 0xff5e, 0x1f600)
              : dice.nextInt(128));
    }
    return text.toString();
  }

  private ByteString bytes() {
    byte[] bytes = new byte[dice.among(0, 1, 2, 3, 6, 20)];
    dice.nextBytes(bytes);
    return ByteString.copyFrom(bytes);
  }

  private int nanos() {
    int unit = dice.among(1, 1000, 1000000, 1000000000);
    return dice.nextInt(1000000000) / unit * unit;
  }

  private UnknownFieldSet unknown(Descriptor type, int depth) {
    UnknownFieldSet.Builder set = UnknownFieldSet.newBuilder();
    for (int count = depth > 3 ? 0 : dice.nextInt(4); count > 0; count--) {
      UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
      switch (dice.nextInt(7)) {
        case 0 -> field.addVarint(scalars.integer());
        case 1 -> field.addFixed32((int) scalars.integer());
        case 2 -> field.addFixed64(scalars.integer());
        case 3 -> field.addGroup(unknown(type, depth + 1));
        case 4 -> field.addLengthDelimited(unknown(type, depth + 1).toByteString());
        case 5 -> field.addLengthDelimited(ByteString.copyFromUtf8(string()));
        default -> field.addLengthDelimited(bytes());
      }
      int number = dice.among(7001, 7002, 70003);
      if (type.findFieldByNumber(number) == null
          && schema.registry.findImmutableExtensionByNumber(type, number) == null) {
        set.mergeField(number, field.build());
      }
    }
    return set.build();
  }

  private Message any(int depth) {
    if (depth > 3 || dice.oneIn(8)) {
      return Any.getDefaultInstance();
    }
    List<Descriptor> types = schema.prototypes.values().stream()
        .map(Message::getDescriptorForType)
        .filter(type -> fitsInAny(type, new HashSet<>()))
        .toList();
    Message content = of(dice.pick(types), depth + 1);
    return Any.pack(content, dice.among("type.googleapis.com", "kiln.example"));
  }

  /** Java opens an Any as a dynamic message: it has no extensions, and its text misorders maps. */
  private boolean fitsInAny(Descriptor type, Set<Descriptor> visited) {
    return !visited.add(type)
        || !type.isExtendable()
            && (!type.getOptions().getMapEntry() || forJson && visited.size() > 1)
            && type.getFields().stream()
                .filter(Schema::isMessage)
                .allMatch(field -> fitsInAny(field.getMessageType(), visited));
  }

  /** The keys ascend, because rust-protobuf's Struct keeps no order. */
  private Struct struct(int depth) {
    Struct.Builder struct = Struct.newBuilder();
    for (String key : List.of("", "a<b", "null").subList(dice.nextInt(4), 3)) {
      struct.putFields(key, value(depth + 1));
    }
    return struct.build();
  }

  private ListValue list(int depth) {
    ListValue.Builder list = ListValue.newBuilder();
    for (int count = dice.nextInt(3); count > 0; count--) {
      list.addValues(value(depth + 1));
    }
    return list.build();
  }

  private Value value(int depth) {
    return switch (dice.nextInt(depth > 3 ? 4 : 6)) {
      case 0 -> Values.ofNull();
      case 1 -> Values.of(dice.nextBoolean());
      case 2 -> Values.of(string());
      case 3 -> {
        double number = real(false).doubleValue();
        yield Values.of(Double.isFinite(number) ? number : 1);
      }
      case 4 -> Values.of(struct(depth));
      default -> Values.of(list(depth));
    };
  }
}
