import com.google.protobuf.CodedInputStream;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Decodes a stream that starts with its own schema. After the descriptor set, each record is a type
 * name and a message; all three have a varint length in front. decode_stream.rs is its port.
 */
public final class DecodeStream {
  public static void main(String[] arguments) throws IOException, DescriptorValidationException {
    CodedInputStream input = CodedInputStream.newInstance(System.in);
    List<FileDescriptor> files = new ArrayList<>();
    JsonFormat.TypeRegistry.Builder registry = JsonFormat.TypeRegistry.newBuilder();
    for (FileDescriptorProto proto : FileDescriptorSet.parseFrom(input.readBytes()).getFileList()) {
      FileDescriptor file = FileDescriptor.buildFrom(proto, files.toArray(new FileDescriptor[0]));
      registry.add(file.getMessageTypes());
      files.add(file);
    }
    JsonFormat.TypeRegistry types = registry.build();
    JsonFormat.Printer printer = JsonFormat.printer().usingTypeRegistry(types).omittingInsignificantWhitespace();

    while (!input.isAtEnd()) {
      String name = input.readString();
      byte[] record = input.readByteArray();
      Descriptor type = types.find(name);
      if (type == null) {
        System.out.println(name + " is not in the schema");
        continue;
      }
      try {
        DynamicMessage message = DynamicMessage.parseFrom(type, record);
        System.out.println(name + " " + printer.print(message));
        for (int number : message.getUnknownFields().asMap().keySet()) {
          System.out.println("  with the unknown field " + number);
        }
      } catch (InvalidProtocolBufferException error) {
        System.out.println(name + " is damaged: " + error.getClass().getSimpleName());
      }
    }
  }
}
