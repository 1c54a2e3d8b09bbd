import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;

/**
 * Calls that change nothing by the contract, made where Java's cached child builders would
 * otherwise break it. They keep long random traces clear of faults that protomirror does not copy.
 */
final class Workarounds {
  private Workarounds() {}

  static void beforeFieldBuilder(Schema schema, Message.Builder builder, FieldDescriptor field) {
    if (!isOwnMessageField(builder, field) || field.isRepeated()) {
      return;
    }
    if (field.isExtension()) {
      // An unset extension would give a DynamicMessage.Builder, which has another behaviour, and
      // edits through a cached one would not reach a parent that has been built.
      boolean isSet = builder.hasField(field);
      builder.setField(field, isSet ? builder.getField(field) : schema.prototype(field.getMessageType()));
    } else if (!builder.hasField(field)) {
      // A oneof member that was dropped would come back with its old content.
      builder.clearField(field);
    }
  }

  static void beforeRepeatedFieldBuilder(Message.Builder builder, FieldDescriptor field, int index) {
    // As above: edits through an extension's cached builder would not reach a built parent.
    if (isOwnMessageField(builder, field) && field.isExtension() && field.isRepeated()) {
      builder.setRepeatedField(field, index, builder.getRepeatedField(field, index));
    }
  }

  /** The parser goes through child builders too, so it would revive dropped oneof members. */
  static void beforeParsing(Schema schema, Message.Builder builder) {
    for (FieldDescriptor field : schema.fieldsAndExtensions(builder.getDescriptorForType())) {
      if (!Schema.isMessage(field) || field.isRepeated()) {
        continue;
      }
      if (builder.hasField(field)) {
        beforeFieldBuilder(schema, builder, field);
        beforeParsing(schema, builder.getFieldBuilder(field));
      } else {
        builder.clearField(field);
      }
    }
  }

  /**
   * Setting an inactive oneof member whose child builder is cached tells no parent, so a parent that
   * has been built would lose the edit. This call does tell it.
   */
  static void afterEdit(Message.Builder builder) {
    builder.setUnknownFields(builder.getUnknownFields());
  }

  private static boolean isOwnMessageField(Message.Builder builder, FieldDescriptor field) {
    return Schema.isMessage(field) && field.getContainingType() == builder.getDescriptorForType();
  }
}
