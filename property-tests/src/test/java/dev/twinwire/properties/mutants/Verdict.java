package dev.twinwire.properties.mutants;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A failure that a trial found, as it passes from the trial's JVM to the runner's.
 *
 * @param by the fuzzer, or a class of properties
 * @param kind the fuzzer's check, or what the property threw
 * @param at when it was found, which is before the shrinking
 */
record Verdict(String by, String kind, Instant at) {
  private static final String FILE = "verdict";

  static Optional<Verdict> read(Path folder) throws IOException {
    if (!Files.exists(folder.resolve(FILE))) {
      return Optional.empty();
    }
    List<String> lines = Files.readAllLines(folder.resolve(FILE));
    return Optional.of(new Verdict(lines.get(0), lines.get(1), Instant.parse(lines.get(2))));
  }

  /** The runner may stop the trial at any time, so the file appears whole or not at all. */
  void write(Path folder) throws IOException {
    Path part = Files.write(folder.resolve(FILE + ".part"), List.of(by, kind, at.toString()));
    Files.move(part, folder.resolve(FILE));
  }

  Duration since(Instant start) {
    return Duration.between(start, at);
  }
}
