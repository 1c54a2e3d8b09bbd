import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.ExtensionRegistry;
import com.google.protobuf.GeneratedMessage.GeneratedExtension;
import com.google.protobuf.GeneratedMessageV3;
import com.google.protobuf.Message;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The generated classes in a folder and all that they refer to, by full name. */
final class Schema {
  final Map<String, Message> prototypes = new TreeMap<>();
  final Map<String, FieldDescriptor> fields = new TreeMap<>();
  final Map<String, OneofDescriptor> oneofs = new TreeMap<>();
  final Map<String, EnumDescriptor> enums = new TreeMap<>();
  final ExtensionRegistry registry = ExtensionRegistry.newInstance();

  Schema(Path classes) throws Exception {
    // Otherwise Java keeps a MessageSet's items as bytes, and neither checks nor rewrites them.
    ExtensionRegistry.setEagerlyParseMessageSets(true);
    try (Stream<Path> paths = Files.walk(classes)) {
      for (Path path : paths.filter(path -> path.toString().endsWith(".class")).toList()) {
        String name = classes.relativize(path).toString();
        addClass(Class.forName(name.substring(0, name.lastIndexOf('.')).replace('/', '.')));
      }
    }
  }

  private void addClass(Class<?> generated) throws Exception {
    if (GeneratedMessageV3.class.isAssignableFrom(generated)) {
      addType((Message) generated.getMethod("getDefaultInstance").invoke(null));
    }
    for (Field constant : generated.getFields()) {
      if (constant.getType() == GeneratedExtension.class) {
        GeneratedExtension<?, ?> extension = (GeneratedExtension<?, ?>) constant.get(null);
        registry.add(extension);
        addField(extension.getDescriptor());
        if (isMessage(extension.getDescriptor())) {
          addType(extension.getMessageDefaultInstance());
        }
      }
    }
  }

  /** Map entries and well-known types have no class in the folder, so fields lead the way. */
  private void addType(Message prototype) {
    Descriptor type = prototype.getDescriptorForType();
    if (prototypes.putIfAbsent(type.getFullName(), prototype) != null) {
      return;
    }
    type.getOneofs().forEach(oneof -> oneofs.put(oneof.getFullName(), oneof));
    for (FieldDescriptor field : type.getFields()) {
      addField(field);
      if (isMessage(field)) {
        addType(prototype.newBuilderForType().newBuilderForField(field).getDefaultInstanceForType());
      }
    }
  }

  private void addField(FieldDescriptor field) {
    fields.put(field.getFullName(), field);
    if (field.getJavaType() == FieldDescriptor.JavaType.ENUM) {
      enums.put(field.getEnumType().getFullName(), field.getEnumType());
    }
  }

  Message prototype(Descriptor type) {
    return prototypes.get(type.getFullName());
  }

  List<FieldDescriptor> fieldsAndExtensions(Descriptor type) {
    List<FieldDescriptor> all = new ArrayList<>(type.getFields());
    if (type.isExtendable()) {
      fields.values().stream()
          .filter(field -> field.isExtension() && field.getContainingType() == type)
          .forEach(all::add);
    }
    return all;
  }

  static boolean isMessage(FieldDescriptor field) {
    return field.getJavaType() == FieldDescriptor.JavaType.MESSAGE;
  }

  static boolean isProto3(FieldDescriptor field) {
    return field.getFile().toProto().getSyntax().equals("proto3");
  }
}
