package dev.twinwire.cli.perf;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** Takes each measurement, and decides whether another follows. */
@FunctionalInterface
public interface Pace {
  /** Returns whether to measure again. While it waits to know, it keeps calling {@code idle}. */
  boolean again(Figures figures, Runnable idle);

  /** Reports one measurement. */
  static Pace once(Consumer<Figures> report) {
    return (figures, _) -> {
      report.accept(figures);
      return false;
    };
  }

  /** Reports one measurement, and one more for each line of the input. */
  static Pace forEachLine(InputStream input, Consumer<Figures> report) {
    Queue<Boolean> answers = new ConcurrentLinkedQueue<>();
    BufferedReader reader =
        new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8));
    Thread.ofPlatform()
        .name("perf-input")
        .daemon()
        .start(() -> {
          try {
            reader.lines().forEach(_ -> answers.add(true));
          } finally {
            answers.add(false);
          }
        });
    return (figures, idle) -> {
      report.accept(figures);
      while (answers.isEmpty()) {
        idle.run();
      }
      return answers.remove();
    };
  }
}
