package dev.twinwire.cli;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.fuzz.Watchdog;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = "Run a script under the fuzzer's checkers.",
    footer = {
      "%nThe timeline has a lane for each node. On a real backend it shows only steps, "
          + "requests and buffers. The simulator adds posts, DMA, completions and regions.",
      "%nA heap that is too small for the script gives status 2. Running out of an ample "
          + "heap, about 256 MiB plus eight times the script's sizes, is a failed check.",
      "%nJSON keys: status, backend, steps and unreproduced (the steps that the backend "
          + "cannot run). The simulator adds digest, and a failure adds check and message."
    })
final class ReplayCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  @Parameters(paramLabel = "FILE", description = "The script; see docs/scripts.md.")
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private Path file;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Use this seed in place of the script's.")
  private @Nullable Long seed;

  @Option(
      names = "--report",
      paramLabel = "FILE.html",
      description = "Write a timeline of the run.")
  private @Nullable Path page;

  @Mixin private BackendOptions backend = new BackendOptions();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Script read = ScriptFiles.read(file);
    Script script = seed == null ? read : read.withHeader(read.header().withSeed(seed));
    if (page != null) {
      Destinations.requireFile(page);
      CommandFailure.require(
          !Files.exists(page) || !Files.isSameFile(page, file),
          "the report would overwrite the script; give it another name");
    }
    Report report = run(script);
    if (page != null) {
      write(page, report.timeline(String.valueOf(file.getFileName()), backend.name(), script));
    }
    Failure failure = report.failure();
    if (failure != null && failure.check() == Check.SCRIPT) {
      report.unreproduced().forEach(step -> output.err().println(notReproduced(step)));
      int index = failure.step();
      Step step = index < 0 || index >= script.steps().size() ? null : script.steps().get(index);
      String line = step == null ? "" : "line " + step.line() + ", column " + step.column() + ": ";
      throw CommandFailure.usage(file + ": " + line + failure.message());
    }
    print(script, report);
    return failure == null ? Exit.OK : Exit.FAILED;
  }

  private static void write(Path page, String html) {
    try {
      Files.writeString(page, html);
    } catch (IOException e) {
      throw CommandFailure.about(page, e);
    }
  }

  private Report run(Script script) throws InterruptedException {
    Watchdog watchdog = new Watchdog(ScriptFiles.target(backend), PATIENCE);
    try {
      return watchdog.watch(() -> watchdog.run(script, page != null));
    } catch (Watchdog.Stuck e) {
      return e.report();
    }
  }

  private void print(Script script, Report report) {
    Failure failure = report.failure();
    String digest = HexFormat.of().toHexDigits(report.digest());
    report.unreproduced().forEach(step -> output.text(notReproduced(step)));
    output.text(
        failure != null
            ? "FAILED: " + failure.describe(script)
            : "passed: %d of %d steps on %s"
                    .formatted(report.steps(), script.steps().size(), backend.name())
                + (backend.isSim() ? ", digest " + digest : ""));
    if (page != null) {
      output.text("timeline: " + page);
    }
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("status", failure == null ? "passed" : "failed");
    json.put("backend", backend.name());
    json.put("steps", report.steps());
    json.put(
        "unreproduced",
        report.unreproduced().stream()
            .map(s -> Map.of("line", s.line(), "step", s.toString()))
            .toList());
    if (backend.isSim()) {
      json.put("digest", digest);
    }
    if (failure != null) {
      json.put("check", Words.of(failure.check()));
      json.put("message", failure.describe(script));
    }
    output.json(json);
  }

  private String notReproduced(Step step) {
    return "line %d: %s cannot reproduce '%s'; left out"
        .formatted(step.line(), backend.name(), step);
  }
}
