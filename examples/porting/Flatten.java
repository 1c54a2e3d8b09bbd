import clinic.Patient;
import clinic.Visit;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;

/** Flattens any message into rows of path, type and value. flatten.rs is its port. */
public final class Flatten {
  public static void main(String[] arguments) throws IOException {
    Patient.Builder patient = Patient.newBuilder();
    TextFormat.getParser().merge(new InputStreamReader(System.in), patient);
    flatten("patient", patient.build());
    flatten("enum", Visit.Ward.getDescriptor().toProto());
    flatten("options", Patient.getDescriptor().findFieldByName("name").getOptions());
  }

  static void flatten(String prefix, Message message) throws IOException {
    for (Map.Entry<FieldDescriptor, Object> entry : message.getAllFields().entrySet()) {
      FieldDescriptor field = entry.getKey();
      String path = prefix + "." + field.getName();
      if (field.isMapField()) {
        FieldDescriptor keyField = field.getMessageType().findFieldByName("key");
        FieldDescriptor valueField = field.getMessageType().findFieldByName("value");
        for (Object element : (List<?>) entry.getValue()) {
          Message pair = (Message) element;
          row(path + "[" + text(keyField, pair.getField(keyField)) + "]", valueField, pair.getField(valueField));
        }
      } else if (field.isRepeated()) {
        for (int index = 0; index < message.getRepeatedFieldCount(field); index++) {
          row(path + "[" + index + "]", field, message.getRepeatedField(field, index));
        }
      } else {
        row(path, field, entry.getValue());
      }
    }
  }

  static void row(String path, FieldDescriptor field, Object value) throws IOException {
    if (value instanceof Message child) {
      flatten(path, child);
    } else {
      System.out.println(path + "\t" + field.getType().name().toLowerCase() + "\t" + text(field, value));
    }
  }

  static String text(FieldDescriptor field, Object value) throws IOException {
    StringBuilder text = new StringBuilder();
    TextFormat.printer().printFieldValue(field, value, text);
    return text.toString();
  }
}
