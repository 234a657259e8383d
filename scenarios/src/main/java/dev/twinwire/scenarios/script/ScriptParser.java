package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Quantity;
import dev.twinwire.core.settings.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads scripts. Whatever is wrong with one is a {@link ScriptException}. */
public final class ScriptParser {
  private final int format;
  private final Header header;
  private final Map<String, Step> definitions = new HashMap<>();
  private final List<Step> steps = new ArrayList<>();
  private final StepRules rules;

  private ScriptParser(int format, Header header) {
    this.format = format;
    this.header = header;
    this.rules = new StepRules(header, definitions);
  }

  /** Reads UTF-8, or UTF-16 with a byte order mark. */
  public static Script read(Path file) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(Script.MAX_FILE_BYTES + 1);
    }
    if (bytes.length > Script.MAX_FILE_BYTES) {
      throw new ScriptException(
          1,
          1,
          "the file is larger than the limit of " + Quantity.SIZE.format(Script.MAX_FILE_BYTES));
    }
    return parse(new String(bytes, charsetOf(bytes)));
  }

  public static Script parse(String text) {
    Deque<Line> lines = new ArrayDeque<>();
    List<String> texts = text.substring(text.startsWith("\uFEFF") ? 1 : 0).lines().toList();
    for (int i = 0; i < texts.size(); i++) {
      Line line = new Line(i + 1, texts.get(i));
      if (line.hasNext()) {
        lines.add(line);
      }
    }
    int format = readVersion(lines.poll());
    HeaderParser header = new HeaderParser();
    while (!lines.isEmpty() && header.accept(lines.getFirst())) {
      int number = lines.removeFirst().number();
      checkFormat(Formats.neededBy(header.header()), format, number, 1);
      DialectRules.check(header.header(), number);
    }
    ScriptParser parser = new ScriptParser(format, header.header());
    lines.forEach(parser::addStep);
    StepRules.checkTotals(Repeats.unroll(parser.steps));
    return new Script(parser.header, parser.steps);
  }

  private static Charset charsetOf(byte[] bytes) {
    int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
    return mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
  }

  private static int readVersion(@Nullable Line line) {
    String rule = "a script begins with the line '" + Script.MAGIC + " " + Script.FORMAT + "'";
    if (line == null) {
      throw new ScriptException(1, 1, "the file is empty; " + rule);
    }
    if (!line.accept(Script.MAGIC)) {
      throw line.error(rule);
    }
    long format = line.amount(Quantity.NUMBER);
    if (format < 1 || format > Script.FORMAT) {
      throw line.error(
          "this is format " + format + ", and this release reads 1 to " + Script.FORMAT);
    }
    line.end();
    return (int) format;
  }

  private static void checkFormat(int needed, int format, int line, int column) {
    if (needed > format) {
      throw new ScriptException(
          line,
          column,
          "format %s cannot say this; begin with '%s %s'".formatted(format, Script.MAGIC, needed));
    }
  }

  private void addStep(Line line) {
    if (steps.size() == Script.MAX_STEPS) {
      throw line.error("a script has at most " + Script.MAX_STEPS + " steps");
    }
    int column = line.column();
    if (line.accept("set") || line.accept("nodes") || new HeaderParser().accept(line)) {
      throw line.errorAt(column, "this line belongs before the first step");
    }
    Verb verb = word(line, "a step", header.dialect().verbs(), List.of(Verb.values()));
    Step.Builder builder = Step.of(verb).at(line.number(), column);
    for (Field field : verb.arguments()) {
      if (!line.hasNext()) {
        throw line.errorAt(line.column(), field + " is missing; write " + verb.usage());
      }
      readValue(line, field, builder);
    }
    readOptions(line, builder);
    Step step = builder.build();
    checkFormat(Formats.neededBy(step), format, line.number(), column);
    DialectRules.check(header.dialect(), step);
    rules.check(step, line);
    if (step.has(Field.AS)) {
      definitions.put(step.word(Field.AS), step);
    }
    steps.add(step);
  }

  private void readOptions(Line line, Step.Builder step) {
    Verb verb = step.verb();
    while (line.hasNext()) {
      Field field =
          word(
              line,
              "an option of " + Words.of(verb),
              header.dialect().options(verb),
              verb.options());
      if (step.has(field) && !(field.type() instanceof Type.Choices)) {
        throw line.error("'" + Words.of(field) + "' is given twice");
      }
      readValue(line, field, step);
    }
  }

  /** Takes one of this dialect's words, and tells another dialect's from a misspelt one. */
  private <E extends Enum<E>> E word(Line line, String what, List<E> own, List<E> all) {
    for (E other : all) {
      if (!own.contains(other) && line.accept(Words.of(other))) {
        throw line.error(
            "'%s' is not %s in %s".formatted(Words.of(other), what, header.dialect().description));
      }
    }
    if (own.isEmpty()) {
      line.end();
    }
    return line.choice(what, own);
  }

  private void readValue(Line line, Field field, Step.Builder step) {
    switch (field.type()) {
      case Type.Node node ->
          step.with(
              field,
              node.orAny() && line.accept(Script.ANY)
                  ? Script.ANY
                  : HeaderParser.node(line, header.nodes()));
      case Type.NewName _ -> step.with(field, newName(line));
      case Type.Name name -> step.with(field, knownName(line, name.kind()));
      case Type.Amount amount -> step.with(field, amount(line, field, amount));
      case Type.Choice choice -> step.with(field, choice(line, Words.of(field), choice.choices()));
      case Type.Choices many -> step.adding(field, choice(line, "outcome", many.choices()));
      case Type.Word _ -> step.with(field, line.name("a " + Words.of(field)));
      case Type.Flag _ -> step.with(field);
    }
  }

  private static Enum<?> choice(Line line, String what, Class<? extends Enum<?>> type) {
    return line.choice("a kind of " + what, List.<Enum<?>>of(type.getEnumConstants()));
  }

  private static long amount(Line line, Field field, Type.Amount type) {
    int column = line.column();
    Quantity quantity = type.quantity();
    long value = line.amount(quantity);
    if (value < type.least() || value > type.most()) {
      String most = quantity == Quantity.NUMBER ? "" + type.most() : quantity.format(type.most());
      throw line.errorAt(
          column, Words.of(field) + " must be " + quantity.format(type.least()) + " to " + most);
    }
    return value;
  }

  private String newName(Line line) {
    String name = line.name("a name");
    Step earlier = definitions.get(name);
    if (earlier != null) {
      throw line.error(Line.quote(name) + " was already defined in line " + earlier.line());
    }
    return name;
  }

  private String knownName(Line line, Kind kind) {
    String name = line.name("the name of " + kind.description);
    Step definition = definitions.get(name);
    if (definition == null && !header.isLenient()) {
      throw line.error("no earlier step has 'as " + name + "'");
    }
    if (definition != null && !definition.verb().defines().contains(kind)) {
      throw line.error(
          "%s is not %s: it names the %s in line %s"
              .formatted(
                  Line.quote(name),
                  kind.description,
                  Words.of(definition.verb()),
                  definition.line()));
    }
    return name;
  }
}
