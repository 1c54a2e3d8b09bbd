import clinic.Clinic;
import clinic.Patient;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.util.FieldMaskUtil;
import com.google.protobuf.util.JsonFormat;
import java.io.FileReader;
import java.io.IOException;

/** Applies an update under a field mask, and redacts by a custom option. update_and_redact.rs is its port. */
public final class UpdateAndRedact {
  public static void main(String[] arguments) throws IOException {
    Patient.Builder stored = Patient.newBuilder();
    TextFormat.getParser().merge(new FileReader(arguments[0]), stored);
    Patient.Builder patch = Patient.newBuilder();
    JsonFormat.parser().merge(new FileReader(arguments[1]), patch);
    FieldMask mask = FieldMaskUtil.normalize(FieldMaskUtil.fromString(Patient.class, arguments[2]));

    FieldMaskUtil.MergeOptions options = new FieldMaskUtil.MergeOptions().setReplaceRepeatedFields(true);
    FieldMaskUtil.merge(mask, patch.build(), stored, options);
    stored.addAllergies("dust").getContactBuilder().setCity(stored.getContact().getCity().toUpperCase());
    System.out.println("Updated " + FieldMaskUtil.toString(mask) + " of " + stored.getName() + ":");
    System.out.print(stored);

    int count = redact(stored);
    System.out.println("Redacted " + count + " fields:");
    System.out.println(JsonFormat.printer().print(stored.build()));
  }

  static int redact(Message.Builder builder) {
    int count = 0;
    for (FieldDescriptor field : builder.getAllFields().keySet()) {
      if (field.getOptions().getExtension(Clinic.sensitive)) {
        builder.clearField(field);
        count++;
      } else if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE) {
        continue;
      } else if (field.isRepeated()) {
        // A map's entries have no builders, so each element is copied out and put back.
        for (int index = 0; index < builder.getRepeatedFieldCount(field); index++) {
          Message.Builder element = ((Message) builder.getRepeatedField(field, index)).toBuilder();
          count += redact(element);
          builder.setRepeatedField(field, index, element.build());
        }
      } else {
        Message.Builder child = ((Message) builder.getField(field)).toBuilder();
        count += redact(child);
        builder.setField(field, child.build());
      }
    }
    return count;
  }
}
