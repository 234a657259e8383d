package dev.twinwire.cli;

import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.JUnitXml;
import dev.twinwire.scenarios.suite.Selection;
import dev.twinwire.scenarios.suite.SuiteResult;
import dev.twinwire.scenarios.suite.TextReport;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The mixin of commands that run named cases: choosing them, listing them and reporting. */
final class SuiteOptions {
  @Parameters(
      paramLabel = "NAME",
      description = "The cases to run, where * stands for any text (default: all).")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The seed of every random choice (default: 1; for properties, a new one).")
  private long seed;

  @Option(names = "--list", description = "List the cases instead of running them.")
  private boolean list;

  @Option(names = "--junit", paramLabel = "FILE", description = "Also write JUnit XML.")
  private @Nullable Path junit;

  SuiteOptions() {
    this(1);
  }

  SuiteOptions(long defaultSeed) {
    seed = defaultSeed;
  }

  long seed() {
    return seed;
  }

  boolean hasNames() {
    return !names.isEmpty();
  }

  boolean wantsList() {
    return list;
  }

  <T> List<T> select(List<T> cases, Function<T, String> nameOf) {
    try {
      return Selection.of(cases, nameOf, names);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(e.getMessage() + "; --list shows the names");
    }
  }

  /** Answers {@code --list}, and returns the exit status. */
  <T> int list(
      List<T> cases, Function<T, String> nameOf, Function<T, String> summaryOf, Output output) {
    int width = cases.stream().map(nameOf).mapToInt(String::length).max().orElse(0);
    List<Map<String, String>> json = new ArrayList<>();
    for (T each : cases) {
      String name = nameOf.apply(each);
      output.text(name + " ".repeat(width + 2 - name.length()) + summaryOf.apply(each));
      json.add(new TreeMap<>(Map.of("name", name, "summary", summaryOf.apply(each))));
    }
    output.json(Map.of("cases", json));
    return Exit.OK;
  }

  /**
   * Runs a suite, reports it in every form that was asked for, and returns the exit status.
   *
   * @param suite runs the cases, and hands each result to its argument as soon as it has it
   */
  int run(Function<Consumer<CaseResult>, SuiteResult> suite, Output output) throws IOException {
    // Opened first, so that a bad path costs no run and an old report cannot pass for this one.
    try (Writer xml = junit == null ? Writer.nullWriter() : create(junit)) {
      SuiteResult result = suite.apply(each -> output.text(TextReport.line(each)));
      output.text(TextReport.summary(result));
      output.json(result.toJson());
      if (junit != null) {
        JUnitXml.write(result, xml);
      }
      return result.held() ? Exit.OK : Exit.FAILED;
    }
  }

  private static Writer create(Path file) throws IOException {
    Path folder = file.toAbsolutePath().getParent();
    if (folder != null && !Files.exists(folder)) {
      Files.createDirectories(folder);
    }
    return Files.newBufferedWriter(file);
  }
}
