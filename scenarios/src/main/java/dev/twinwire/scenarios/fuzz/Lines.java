package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** A script that a generator writes as a person would, line by line. */
final class Lines {
  private final StringBuilder text;
  private int count;

  Lines(Header header) {
    String printed = new Script(header, List.of()).toString();
    text = new StringBuilder(printed.replaceFirst("\\d+", String.valueOf(Script.FORMAT)));
  }

  /** Adds a line of these words. */
  Lines add(Object... words) {
    text.append(join(words)).append('\n');
    count++;
    return this;
  }

  int count() {
    return count;
  }

  static String join(Object... words) {
    return Arrays.stream(words).map(String::valueOf).collect(Collectors.joining(" "));
  }

  /** Adds a line that is taken this many times. */
  Lines repeat(long times, Object... words) {
    return times == 1 ? add(words) : add("repeat", times).add(words).add("end");
  }

  Script script() {
    return ScriptParser.parse(text.toString());
  }
}
