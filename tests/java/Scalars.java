import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.JavaType;

/** Random scalars, most of them at some edge. */
final class Scalars {
  private final Dice dice;
  private final Departures departures;

  Scalars(Dice dice, Departures departures) {
    this.dice = dice;
    this.departures = departures;
  }

  /** A value that the field accepts. */
  Object of(FieldDescriptor field, boolean inRoot) {
    Object value;
    if (field.getJavaType() == JavaType.ENUM) {
      boolean unknown = Schema.isProto3(field) && dice.oneIn(6);
      value = unknown ? unknownValue(field.getEnumType()) : dice.pick(field.getEnumType().getValues());
    } else {
      value = !field.isRepeated() && dice.oneIn(8) ? field.getDefaultValue() : of(field.getJavaType());
    }
    return departures.spoilsCopies(field, value, inRoot) ? of(field, inRoot) : value;
  }

  Object of(JavaType type) {
    return switch (type) {
      case INT ->
          dice.among(0, 1, -1, 127, 128, 300, Integer.MIN_VALUE, Integer.MAX_VALUE, dice.nextInt());
      case LONG -> integer();
      case FLOAT ->
          dice.among(
              0f, -0f, 1f, 0.1f, -2.5f, 1e7f, 1e-4f, Float.MAX_VALUE, Float.MIN_VALUE, Float.NaN,
              Float.NEGATIVE_INFINITY, Float.intBitsToFloat(0xffc00001), dice.nextFloat() * 1000);
      case DOUBLE ->
          dice.among(
              0d, -0d, 1d, 0.001, -2.5, 9999999d, 1e100, Double.MAX_VALUE, Double.MIN_VALUE,
              Double.NaN, Double.POSITIVE_INFINITY, Double.longBitsToDouble(0x7ff8000000000001L),
              dice.nextGaussian());
      case BOOLEAN -> dice.nextBoolean();
      // U+FF5E sorts after the emoji in UTF-16, and before it in UTF-8.
      case STRING ->
          dice.oneIn(60)
              ? "long ".repeat(30)
              : dice.among(
                  "", "a", "b", "key", "caf\u00e9", "\uff5e", "\ud83d\ude00", "'\"\\\n\0\u007f?",
                  "neither short nor very long");
      case BYTE_STRING -> Notation.bytes(dice.among("", "00", "616263", "00ff270a", "0801", "0a00"));
      default -> throw new IllegalStateException(type + " is not a plain scalar");
    };
  }

  long integer() {
    long anyLength = dice.nextLong() >>> dice.nextInt(64);
    return dice.among(0L, 1L, -1L, 128L, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE, anyLength, anyLength);
  }

  ByteString invalidUtf8() {
    return Notation.bytes(dice.among("ff", "61fe62", "636166c3", "80", "c0af"));
  }

  EnumValueDescriptor unknownValue(EnumDescriptor type) {
    return type.findValueByNumberCreatingIfUnknown(dice.among(99, -99, Integer.MAX_VALUE));
  }
}
