import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TextFormat.Parser.SingularOverwritePolicy;
import com.google.protobuf.TypeRegistry;
import com.google.protobuf.UninitializedMessageException;
import com.google.protobuf.util.JsonFormat;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Java's side of the comparison of text and JSON.
 *
 * <pre>
 * FormatReferee CLASSES record SEED COUNT   prints cases
 * FormatReferee CLASSES check FILE          parses each case's output, and expects its message
 * FormatReferee CLASSES answer FILE         prints the table of inputs with Java's result for each
 * </pre>
 *
 * A case is a line of five columns: type, style, use, the message in hex, and the output with
 * percent escapes for control characters.
 */
final class FormatReferee {
  private static final List<String> STYLES =
      List.of(
          "text", "text-short", "text-unicode", "text-any",
          "json", "json-defaults", "json-names-ints", "json-compact", "json-sorted");
  private static final Pattern UNNAMED_ENUM =
      Pattern.compile("UNKNOWN_ENUM_VALUE_\\w*?_(-?\\d+)\\b");

  private static final PrintStream OUT = new PrintStream(System.out, false, StandardCharsets.UTF_8);

  private final Schema schema;
  private final List<Descriptor> types;
  private final TypeRegistry registry;

  private FormatReferee(Schema schema) {
    this.schema = schema;
    types = schema.prototypes.values().stream()
        .map(Message::getDescriptorForType)
        .filter(type -> !type.getOptions().getMapEntry())
        .toList();
    registry = TypeRegistry.newBuilder().add(types).build();
  }

  public static void main(String[] arguments) throws Exception {
    FormatReferee referee = new FormatReferee(new Schema(Path.of(arguments[0])));
    switch (arguments[1]) {
      case "record" ->
          referee.record(new Dice(Long.parseLong(arguments[2])), Integer.parseInt(arguments[3]));
      case "check" -> referee.check(Files.readAllLines(Path.of(arguments[2])));
      default -> referee.answer(Files.readAllLines(Path.of(arguments[2])));
    }
    OUT.flush();
  }

  private void record(Dice dice, int count) throws Exception {
    for (int index = 0; index < count; index++) {
      String style = STYLES.get(index % STYLES.size());
      // A default comes back as a value, and a sorted map changes the bytes of an Any.
      RandomMessages.Use use = style.equals("json-defaults") || style.equals("json-sorted")
          ? RandomMessages.Use.PRINT
          : dice.among(RandomMessages.Use.values());
      // Of three types the widest is taken, since most have only a field or two.
      Descriptor type = dice.pick(types);
      for (Descriptor other : List.of(dice.pick(types), dice.pick(types))) {
        type = width(other) > width(type) && !dice.oneIn(4) ? other : type;
      }
      Message message = new RandomMessages(schema, dice, style.startsWith("json"), use).of(type, 0);
      String hex = HexFormat.of().formatHex(message.toByteArray());
      String output = escape(print(style, message));
      OUT.println(String.join("\t", type.getFullName(), style, use.name(), hex, output));
    }
  }

  private int width(Descriptor type) {
    return schema.fieldsAndExtensions(type).size();
  }

  private String print(String style, Message message) throws Exception {
    TextFormat.Printer text = TextFormat.printer();
    JsonFormat.Printer json = JsonFormat.printer().usingTypeRegistry(registry);
    String output =
        switch (style) {
          case "text" -> text.printToString(message);
          case "text-short" -> text.shortDebugString(message);
          case "text-unicode" -> text.escapingNonAscii(false).printToString(message);
          case "text-any" -> text.usingTypeRegistry(registry).printToString(message);
          case "json" -> json.print(message);
          case "json-defaults" -> json.includingDefaultValueFields().print(message);
          case "json-names-ints" ->
              json.preservingProtoFieldNames().printingEnumsAsInts().print(message);
          case "json-compact" -> json.omittingInsignificantWhitespace().print(message);
          default -> json.sortingMapKeys().print(message);
        };
    // We print the number, which parses back.
    return UNNAMED_ENUM.matcher(output).replaceAll("$1");
  }

  private void check(List<String> cases) throws Exception {
    if (cases.isEmpty()) {
      throw new AssertionError("there is nothing to check");
    }
    for (String line : cases) {
      String[] columns = line.split("\t", -1);
      Message prototype = schema.prototypes.get(columns[0]);
      byte[] bytes = HexFormat.of().parseHex(columns[3]);
      Message expected = prototype.getParserForType().parseFrom(bytes, schema.registry);
      String output = unescape(columns[4]);
      Message parsed = parse(columns[0], columns[1], output);
      if (!parsed.equals(expected)) {
        throw new AssertionError("Java reads %s as %s, not %s".formatted(output, parsed, expected));
      }
    }
    OUT.println("Java read " + cases.size() + " of our outputs");
  }

  /** Fills in the third of the columns type, options, result and input. */
  private void answer(List<String> rows) {
    for (String row : rows) {
      String[] columns = row.split("\t", -1);
      if (columns.length == 4 && !row.startsWith("#")) {
        try {
          Message parsed = parse(columns[0], columns[1], unescape(columns[3]));
          columns[2] = "hex:" + HexFormat.of().formatHex(parsed.toByteArray());
        } catch (IOException | UninitializedMessageException refused) {
          columns[2] = "refuse";
        }
      }
      OUT.println(String.join("\t", columns));
    }
  }

  private Message parse(String type, String options, String input) throws IOException {
    Message.Builder builder = schema.prototypes.get(type).newBuilderForType();
    if (options.startsWith("json")) {
      JsonFormat.Parser parser = JsonFormat.parser().usingTypeRegistry(registry);
      parser = options.equals("json-ignore") ? parser.ignoringUnknownFields() : parser;
      parser.merge(input, builder);
    } else {
      TextFormat.Parser.newBuilder()
          .setTypeRegistry(registry)
          .setAllowUnknownFields(options.equals("text-ignore"))
          .setAllowUnknownExtensions(options.equals("text-ignore-extensions"))
          .setSingularOverwritePolicy(
              options.equals("text-forbid")
                  ? SingularOverwritePolicy.FORBID_SINGULAR_OVERWRITES
                  : SingularOverwritePolicy.ALLOW_SINGULAR_OVERWRITES)
          .build()
          .merge(input, schema.registry, builder);
    }
    return builder.build();
  }

  private static String escape(String text) {
    return Pattern.compile("[%\\x00-\\x1f]").matcher(text)
        .replaceAll(match -> "%%%02x".formatted((int) match.group().charAt(0)));
  }

  private static String unescape(String text) {
    return java.net.URLDecoder.decode(text.replace("+", "%2b"), StandardCharsets.UTF_8);
  }
}
