package dev.twinwire.cli;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The mixin for {@code --json}, and a command's only way to write. */
final class Output {
  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec command;

  @Option(names = "--json", description = "Print one JSON object instead of text.")
  private boolean json;

  boolean isJson() {
    return json;
  }

  /** Prints a line of the text report; nothing with {@code --json}. */
  void text(String line) {
    if (!json) {
      out().println(line);
      out().flush();
    }
  }

  /** Prints the JSON report, made of maps, lists, strings and numbers; only with {@code --json}. */
  void json(Map<String, ?> report) {
    if (json) {
      try {
        out().println(JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES).asString(report));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      out().flush();
    }
  }

  /** Prints a line on standard error at once, with or without {@code --json}. */
  void notice(String line) {
    err().println(line);
    err().flush();
  }

  PrintWriter out() {
    return command.commandLine().getOut();
  }

  /** Returns where progress and warnings go. */
  PrintWriter err() {
    return command.commandLine().getErr();
  }
}
