package dev.twinwire.scenarios.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.fuzz.Dialects;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SavedScriptsTest {
  /** A change to the engine shifts the schedule, so the script's own seed is not enough. */
  private static final int FURTHER_SEEDS = 8;

  static List<Path> examples() throws IOException {
    return list("examples");
  }

  static List<Path> regressions() throws IOException {
    return list("src/test/resources/regressions");
  }

  @ParameterizedTest
  @MethodSource("examples")
  void everyStepOfAnExampleApplies(Path file) throws IOException {
    Script script = ScriptParser.read(file);
    Report report = Executor.run(script, Target.simulator());
    assertThat(report.failure()).isNull();
    assertThat(report.steps()).isEqualTo(script.steps().size());
  }

  @ParameterizedTest
  @MethodSource("regressions")
  void whatTheFuzzerFoundStaysFixed(Path file) throws IOException {
    Script script = ScriptParser.read(file);
    for (int i = 0; i <= FURTHER_SEEDS; i++) {
      Script seeded = script.withHeader(script.header().withSeed(script.header().seed() + i));
      Report report = Dialects.run(seeded, Target.simulator(), false);
      assertThat(report.failure()).as("seed %d", seeded.header().seed()).isNull();
      assertThat(report.steps()).isPositive();
    }
  }

  private static List<Path> list(String folder) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(folder))) {
      return files.sorted().toList();
    }
  }
}
