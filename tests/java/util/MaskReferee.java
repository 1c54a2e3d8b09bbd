import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.JavaType;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import com.google.protobuf.util.FieldMaskUtil;
import com.google.protobuf.util.FieldMaskUtil.MergeOptions;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.logging.LogManager;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints seeded random calls of FieldMaskUtil, each as its name, arguments and result. */
final class MaskReferee {
  private static final List<Message> TYPES =
      List.of(
          shapes3.Shapes3.Implicit.getDefaultInstance(),
          shapes3.Shapes3.Explicit.getDefaultInstance(),
          shapes3.Shapes3.Repeated.getDefaultInstance(),
          shapes3.Shapes3.Maps.getDefaultInstance(),
          shapes3.Shapes3.Oneofs.getDefaultInstance(),
          shapes2.Shapes2.Singular.getDefaultInstance(),
          shapes2.Shapes2.Defaults.getDefaultInstance(),
          shapes2.Shapes2.Oneofs.getDefaultInstance());
  private static Random random;

  /** Takes the seed and the number of rounds. */
  public static void main(String[] args) {
    LogManager.getLogManager().reset();
    random = new Random(Long.parseLong(args[0]));
    for (int round = 0; round < Integer.parseInt(args[1]); round++) {
      recordSetOperations();
      recordMerges(TYPES.get(round % TYPES.size()));
    }
  }

  private static void recordSetOperations() {
    FieldMask first = bareMask(), second = bareMask();
    row("normalize", first, FieldMaskUtil.normalize(first));
    row("union", first, second, FieldMaskUtil.union(first, second));
    row("intersection", first, second, FieldMaskUtil.intersection(first, second));
    row("subtract", first, second, FieldMaskUtil.subtract(first, second));
    row("json", first, FieldMaskUtil.toJsonString(first));
  }

  private static void recordMerges(Message type) {
    Descriptor descriptor = type.getDescriptorForType();
    String name = descriptor.getFullName(), path = path(descriptor);
    row("valid", name, path, FieldMaskUtil.isValid(descriptor, path));

    FieldMask mask =
        FieldMaskUtil.fromStringList(
            Stream.generate(() -> path(descriptor)).limit(random.nextInt(9)).toList());
    Message source = message(type.toBuilder(), 2), target = message(type.toBuilder(), 2);
    int flags = random.nextInt(8);
    MergeOptions options =
        new MergeOptions()
            .setReplaceMessageFields((flags & 1) != 0)
            .setReplaceRepeatedFields((flags & 2) != 0)
            .setReplacePrimitiveFields((flags & 4) != 0);
    Message.Builder merged = target.toBuilder();
    FieldMaskUtil.merge(soundMask(mask, source, target, options), source, merged, options);
    row("merge", name, mask, flags, source, target, merged.build());
    FieldMask sound = soundMask(mask, source, type, new MergeOptions());
    row("trim", name, mask, source, FieldMaskUtil.trim(sound, source));
  }

  /**
   * Java makes a scalar present if both sides lack it, and protomirror does not. This misspells the
   * end of each path at which that would happen, so that Java skips it.
   */
  private static FieldMask soundMask(
      FieldMask mask, Message source, Message target, MergeOptions options) {
    Message.Builder soFar = target.toBuilder();
    List<String> paths = new ArrayList<>();
    for (String path : FieldMaskUtil.normalize(mask).getPathsList()) {
      boolean departs = lacksScalar(source, path) && lacksScalar(soFar.build(), path);
      paths.add(departs ? path + "_" : path);
      FieldMask one = FieldMaskUtil.fromString(paths.get(paths.size() - 1));
      FieldMaskUtil.merge(one, source, soFar, options);
    }
    return FieldMaskUtil.fromStringList(paths);
  }

  private static boolean lacksScalar(Message message, String path) {
    String[] parts = path.split("\\.", 2);
    FieldDescriptor field = message.getDescriptorForType().findFieldByName(parts[0]);
    if (field == null || field.isRepeated()) return false;
    if (field.getJavaType() != JavaType.MESSAGE) return parts.length == 1 && !message.hasField(field);
    return parts.length == 2 && lacksScalar((Message) message.getField(field), parts[1]);
  }

  /** Paths from few names, so that they often cover one another. */
  private static FieldMask bareMask() {
    List<String> paths = new ArrayList<>();
    for (int count = random.nextInt(6); count > 0; count--) {
      Stream<String> names = Stream.generate(() -> pick(List.of("a", "a_b", "ab")));
      paths.add(names.limit(1 + random.nextInt(3)).collect(Collectors.joining(".")));
    }
    return FieldMaskUtil.fromStringList(paths);
  }

  /** Mostly valid, but some go through a list or a scalar, or name no field. */
  private static String path(Descriptor type) {
    if (random.nextInt(20) == 0) return "missing";
    FieldDescriptor field = pick(type.getFields());
    if (field.getJavaType() != JavaType.MESSAGE && random.nextBoolean()) {
      field = type.getFields().get(type.getFields().size() - 1 - random.nextInt(2));
    }
    if (field.getJavaType() == JavaType.MESSAGE && field.getMessageType().getFields().size() > 1) {
      return field.getName() + (random.nextBoolean() ? "." + path(field.getMessageType()) : "");
    }
    return field.getName() + (random.nextInt(20) == 0 ? ".id" : "");
  }

  private static Message message(Message.Builder builder, int levels) {
    for (FieldDescriptor field : builder.getDescriptorForType().getFields()) {
      boolean isMessage = field.getJavaType() == JavaType.MESSAGE;
      if (random.nextInt(isMessage && !field.isMapField() ? 2 : 6) != 0) continue;
      if (isMessage && levels == 0) continue;
      for (int count = 1 + random.nextInt(2); count > 0; count--) {
        Object value = value(builder, field, levels);
        if (field.isRepeated()) builder.addRepeatedField(field, value);
        else builder.setField(field, value);
      }
    }
    return builder.build();
  }

  private static Object value(Message.Builder owner, FieldDescriptor field, int levels) {
    int number = random.nextInt(4);
    return switch (field.getJavaType()) {
      case INT -> number;
      case LONG -> (long) number;
      case FLOAT -> (float) number;
      case DOUBLE -> (double) number;
      case BOOLEAN -> number > 1;
      case STRING -> "x".repeat(number);
      case BYTE_STRING -> ByteString.copyFromUtf8("y".repeat(number));
      case ENUM -> pick(field.getEnumType().getValues());
      case MESSAGE -> message(owner.newBuilderForField(field), levels - 1);
    };
  }

  private static <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void row(Object... cells) {
    System.out.println(Stream.of(cells).map(MaskReferee::cell).collect(Collectors.joining("\t")));
  }

  private static String cell(Object value) {
    if (value instanceof FieldMask mask) return "<" + FieldMaskUtil.toString(mask) + ">";
    if (value instanceof Message it) return "<" + HexFormat.of().formatHex(it.toByteArray()) + ">";
    return "<" + value + ">";
  }
}
