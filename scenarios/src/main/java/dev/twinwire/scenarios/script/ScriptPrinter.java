package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Quantity;
import dev.twinwire.core.settings.Words;
import java.util.StringJoiner;

/** Writes scripts in their one canonical spelling. */
final class ScriptPrinter {
  private ScriptPrinter() {}

  static String print(Script script) {
    Header header = script.header();
    StringJoiner lines = new StringJoiner("\n", "", "\n");
    lines.add(Script.MAGIC + " " + Formats.neededBy(script));
    lines.add("seed " + header.seed());
    lines.add("profile " + Words.of(header.device()));
    lines.add("nodes " + String.join(" ", header.nodes()));
    if (header.dialect() != Dialect.BARE) {
      lines.add(Words.of(header.dialect()));
    }
    if (header.age() > 0) {
      lines.add("age " + header.age());
    }
    header.nodes().stream()
        .filter(header.paths()::containsKey)
        .forEach(node -> lines.add("paths " + node + " " + Words.of(header.pathsOf(node))));
    header.modes().stream().sorted().forEach(mode -> lines.add(Words.of(mode)));
    header.settings().forEach(assignment -> lines.add(print(assignment)));
    lines.add("");
    int depth = 0;
    for (Step step : script.steps()) {
      depth -= step.verb() == Verb.END && depth > 0 ? 1 : 0;
      lines.add("  ".repeat(depth) + print(step));
      depth += step.verb() == Verb.REPEAT ? 1 : 0;
    }
    return lines.toString();
  }

  static String print(Step step) {
    StringJoiner words = new StringJoiner(" ");
    words.add(Words.of(step.verb()));
    step.verb().arguments().forEach(field -> words.add(value(step, field)));
    // The other outcomes stand right behind the first.
    step.choices(Field.OR).forEach(other -> words.add("or").add(Words.of(other)));
    for (Field field : step.verb().options()) {
      if (step.has(field) && field != Field.OR) {
        words.add(Words.of(field));
        if (!(field.type() instanceof Type.Flag)) {
          words.add(value(step, field));
        }
      }
    }
    return words.toString();
  }

  private static String print(Header.Assignment assignment) {
    Quantity quantity = assignment.setting().quantity();
    String onOrOff = assignment.value() == 0 ? "off" : "on";
    return "set "
        + Words.of(assignment.setting())
        + " "
        + (quantity == null ? onOrOff : quantity.format(assignment.value()))
        + (assignment.node() == null ? "" : " for " + assignment.node());
  }

  private static String value(Step step, Field field) {
    return switch (field.type()) {
      case Type.Amount amount -> amount.quantity().format(step.amount(field));
      case Type.Choice _ -> Words.of((Enum<?>) step.value(field));
      default -> step.word(field);
    };
  }
}
