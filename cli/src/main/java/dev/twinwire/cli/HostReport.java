package dev.twinwire.cli;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.SuiteResult;
import dev.twinwire.scenarios.suite.TextReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The file of {@code doctor --report}. It is rewritten after every case, so a device that hangs or
 * kills the process still leaves all that came before.
 */
final class HostReport {
  private final Path file;
  private final Consumer<String> console;
  private final Map<String, Object> json = new LinkedHashMap<>();
  private boolean held = true;

  HostReport(Path file, Map<String, Object> findings, Consumer<String> console) {
    this.file = file;
    this.console = console;
    json.put("complete", false);
    json.put("version", new Twinwire.Version().getVersion()[0]);
    json.put(
        "system",
        String.join(
            " ",
            System.getProperty("os.name"),
            System.getProperty("os.version"),
            System.getProperty("os.arch")));
    json.putAll(findings);
    save();
  }

  /** Runs a suite, which hands each result to its argument as soon as it has it. */
  void add(String name, Function<Consumer<CaseResult>, SuiteResult> suite) {
    console.accept("running " + name);
    List<CaseResult> soFar = new ArrayList<>();
    try {
      SuiteResult result =
          suite.apply(each -> {
            soFar.add(each);
            json.put(name, new SuiteResult(name, "", Map.of(), soFar).toJson());
            save();
            if (each.status() == CaseResult.Status.FAILED) {
              console.accept(TextReport.line(each));
            }
          });
      json.put(name, result.toJson());
      held &= result.held();
      console.accept(TextReport.summary(result));
    } catch (UncheckedIOException e) {
      throw e;
    } catch (RuntimeException e) {
      json.put(name + "_error", e.toString());
      held = false;
      console.accept(name + " could not go on: " + e);
    }
    save();
  }

  /** Marks the file as complete, and returns whether every case held. */
  boolean finish() {
    json.put("complete", true);
    save();
    console.accept("wrote " + file);
    return held;
  }

  private void save() {
    try {
      Files.writeString(
          file,
          JSON.std
                  .with(JSON.Feature.WRITE_NULL_PROPERTIES, JSON.Feature.PRETTY_PRINT_OUTPUT)
                  .asString(json)
              + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
