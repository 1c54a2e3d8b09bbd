import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.JavaType;
import com.google.protobuf.Descriptors.FieldDescriptor.Type;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Random encodings: out of order, packed or not, with unknown fields and unknown enum numbers. */
final class Wire {
  private static final int DEEPEST = 3;
  private static final int VARINT = WireFormat.WIRETYPE_VARINT;
  private static final int DELIMITED = WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private final Dice dice;
  private final Scalars scalars;
  private final Departures departures;
  private boolean mayPickOneofMessages = true;

  private interface Writing {
    void to(CodedOutputStream out) throws IOException;
  }

  Wire(Dice dice, Departures departures) {
    this.dice = dice;
    this.scalars = new Scalars(dice, departures);
    this.departures = departures;
  }

  /** Input for a merge: one or two encodings in a row, and sometimes a fault after them. */
  ByteString input(Descriptor type, boolean inRoot) throws IOException {
    ByteString bytes = message(type, inRoot ? 0 : 1);
    if (dice.oneIn(3)) {
      // Java revives a oneof's message if the input leaves that member and comes back to it.
      mayPickOneofMessages = false;
      bytes = bytes.concat(message(type, inRoot ? 0 : 1));
      mayPickOneofMessages = true;
    }
    return dice.oneIn(8) ? bytes.concat(fault(type)) : bytes;
  }

  /** Depth 0 is the root builder's own message. */
  ByteString message(Descriptor type, int depth) throws IOException {
    List<FieldDescriptor> fields = new ArrayList<>(departures.usableFields(type));
    Collections.shuffle(fields, dice);
    int wanted = depth >= DEEPEST ? 0 : dice.nextInt(6 - depth);
    Set<Object> usedOneofs = new HashSet<>();
    List<ByteString> parts = new ArrayList<>();
    for (FieldDescriptor field : fields) {
      boolean needed = field.isRequired() && depth <= DEEPEST && !dice.oneIn(4);
      Object oneof = field.getContainingOneof();
      boolean allowed =
          oneof == null || (mayPickOneofMessages || !Schema.isMessage(field)) && usedOneofs.add(oneof);
      if (allowed && (needed || parts.size() < wanted)) {
        parts.add(field(field, depth));
      }
    }
    if (dice.oneIn(6)) {
      boolean isSet = type.getOptions().getMessageSetWireFormat();
      ByteString unknown = isSet ? setItem(unusedNumber(type), ByteString.EMPTY) : unknown(type);
      parts.add(dice.nextInt(parts.size() + 1), unknown);
    }
    return ByteString.copyFrom(parts);
  }

  /** A map entry that holds nothing but an acceptable key and value. */
  ByteString plainEntry(Descriptor entry) throws IOException {
    return element(entry.getFields().get(0), 1, false).concat(element(entry.getFields().get(1), 1, false));
  }

  /** An unknown field set. Its numbers may belong to fields, since it is never parsed as them. */
  ByteString unknownFields(Descriptor type) throws IOException {
    ByteString bytes = ByteString.EMPTY;
    for (int left = dice.nextInt(4); left > 0; left--) {
      if (type.getOptions().getMessageSetWireFormat()) {
        // Java writes no other kind of unknown field in a MessageSet.
        bytes = bytes.concat(delimited(unusedNumber(type), (ByteString) scalars.of(JavaType.BYTE_STRING)));
      } else {
        bytes = bytes.concat(dice.oneIn(5) ? raw(1 + dice.nextInt(3), DELIMITED, 0) : unknown(type));
      }
    }
    return bytes;
  }

  private ByteString field(FieldDescriptor field, int depth) throws IOException {
    if (field.getContainingType().getOptions().getMessageSetWireFormat()) {
      return setItem(field.getNumber(), message(field.getMessageType(), depth + 1));
    }
    ByteString bytes = ByteString.EMPTY;
    for (int left = field.isRepeated() ? 1 + dice.nextInt(3) : 1; left > 0; left--) {
      if (field.isMapField()) {
        bytes = bytes.concat(delimited(field.getNumber(), entry(field.getMessageType(), depth + 1)));
      } else if (field.isPackable() && dice.nextBoolean()) {
        ByteString packed = ByteString.EMPTY;
        for (int count = dice.nextInt(4); count > 0; count--) {
          packed = packed.concat(scalar(field, false, true));
        }
        bytes = bytes.concat(delimited(field.getNumber(), packed));
      } else {
        bytes = bytes.concat(element(field, depth, true));
      }
    }
    return bytes;
  }

  private ByteString entry(Descriptor entry, int depth) throws IOException {
    List<ByteString> parts = new ArrayList<>();
    for (FieldDescriptor half : entry.getFields()) {
      if (!dice.oneIn(8)) {
        parts.add(dice.oneIn(8) ? 0 : parts.size(), element(half, depth, true));
      }
    }
    if (dice.oneIn(10)) {
      parts.add(raw(3, VARINT, 0));
    }
    return ByteString.copyFrom(parts);
  }

  private ByteString element(FieldDescriptor field, int depth, boolean odd) throws IOException {
    if (!Schema.isMessage(field)) {
      int wireType = field.getLiteType().getWireType();
      return tag(field.getNumber(), wireType).concat(scalar(field, depth == 0, odd));
    }
    ByteString body = message(field.getMessageType(), depth + 1);
    return field.getType() == Type.GROUP ? group(field.getNumber(), body) : delimited(field.getNumber(), body);
  }

  /** An odd scalar may be one that only a parser would take. */
  private ByteString scalar(FieldDescriptor field, boolean inRoot, boolean odd) throws IOException {
    Object value = scalars.of(field, inRoot);
    boolean stray = odd && dice.oneIn(6);
    return written(
        out -> {
          switch (field.getType()) {
            case INT32 -> out.writeInt64NoTag(stray ? scalars.integer() : (Integer) value);
            case UINT32 -> out.writeUInt32NoTag((Integer) value);
            case SINT32 -> out.writeSInt32NoTag((Integer) value);
            case FIXED32, SFIXED32 -> out.writeFixed32NoTag((Integer) value);
            case INT64, UINT64 -> out.writeInt64NoTag((Long) value);
            case SINT64 -> out.writeSInt64NoTag((Long) value);
            case FIXED64, SFIXED64 -> out.writeFixed64NoTag((Long) value);
            case FLOAT -> out.writeFloatNoTag((Float) value);
            case DOUBLE -> out.writeDoubleNoTag((Double) value);
            case BOOL -> out.writeInt64NoTag(stray ? scalars.integer() : (Boolean) value ? 1 : 0);
            case BYTES -> out.writeBytesNoTag((ByteString) value);
            case STRING ->
                out.writeBytesNoTag(
                    stray && departures.keepsInvalidUtf8(field)
                        ? scalars.invalidUtf8()
                        : ByteString.copyFromUtf8((String) value));
            case ENUM -> {
              boolean closed = !Schema.isProto3(field);
              Object constant = stray && closed ? scalars.unknownValue(field.getEnumType()) : value;
              int number = ((EnumValueDescriptor) constant).getNumber();
              out.writeInt64NoTag(dice.oneIn(4) ? Integer.toUnsignedLong(number) : number);
            }
            default -> throw new IllegalStateException(field + " is not a scalar");
          }
        });
  }

  /** An unknown number, or a known one with a wire type that its field does not take. */
  private ByteString unknown(Descriptor type) throws IOException {
    int wireType = dice.among(0, 1, 2, departures.keepsUnknownGroups() ? 3 : 0, 5);
    if (!type.getFields().isEmpty() && dice.oneIn(3)) {
      FieldDescriptor field = dice.pick(type.getFields());
      if (wireType != field.getLiteType().getWireType() && !(field.isPackable() && wireType == DELIMITED)) {
        return raw(field.getNumber(), wireType, 0);
      }
    }
    return raw(unusedNumber(type), wireType, 0);
  }

  private int unusedNumber(Descriptor type) {
    int number = dice.among(77, 5001, 5002, 300_000_000);
    while (departures.isDeclared(type, number)) {
      number++;
    }
    return number;
  }

  private ByteString raw(int number, int wireType, int depth) throws IOException {
    if (wireType == WireFormat.WIRETYPE_START_GROUP) {
      ByteString body = ByteString.EMPTY;
      for (int left = dice.nextInt(3); left > 0; left--) {
        body = body.concat(raw(1 + dice.nextInt(3), dice.among(0, 2, depth > 0 ? 1 : 3), depth + 1));
      }
      return group(number, body);
    }
    return written(
        out -> {
          out.writeTag(number, wireType);
          switch (wireType) {
            case VARINT -> {
              if (dice.oneIn(8)) {
                out.writeRawBytes(Notation.bytes("818000"));
              } else {
                out.writeInt64NoTag(scalars.integer());
              }
            }
            case DELIMITED -> out.writeBytesNoTag((ByteString) scalars.of(JavaType.BYTE_STRING));
            case WireFormat.WIRETYPE_FIXED64 -> out.writeFixed64NoTag(scalars.integer());
            default -> out.writeFixed32NoTag((int) scalars.integer());
          }
        });
  }

  /** A fault between two fields or inside one scalar, so that what was read before it is clear. */
  private ByteString fault(Descriptor type) throws IOException {
    List<FieldDescriptor> fields = departures.usableFields(type);
    FieldDescriptor field = fields.isEmpty() ? null : dice.pick(fields);
    if (field == null || Schema.isMessage(field) || dice.oneIn(3)) {
      ByteString tag = tag(unusedNumber(type), dice.among(4, 6, 7));
      return dice.among(tag, tag, Notation.bytes("00"), Notation.bytes("80"));
    }
    if (field.getType() == Type.STRING && Schema.isProto3(field) && dice.nextBoolean()) {
      return delimited(field.getNumber(), scalars.invalidUtf8());
    }
    ByteString whole = element(field, 1, false);
    return whole.substring(0, whole.size() - 1);
  }

  private ByteString setItem(int typeId, ByteString body) throws IOException {
    return group(1, written(out -> out.writeUInt32(2, typeId)).concat(delimited(3, body)));
  }

  private static ByteString group(int number, ByteString body) throws IOException {
    ByteString end = tag(number, WireFormat.WIRETYPE_END_GROUP);
    return tag(number, WireFormat.WIRETYPE_START_GROUP).concat(body).concat(end);
  }

  private static ByteString delimited(int number, ByteString body) throws IOException {
    return written(out -> out.writeBytes(number, body));
  }

  private static ByteString tag(int number, int wireType) throws IOException {
    return written(out -> out.writeTag(number, wireType));
  }

  private static ByteString written(Writing writing) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 64);
    writing.to(out);
    out.flush();
    return bytes.toByteString();
  }
}
