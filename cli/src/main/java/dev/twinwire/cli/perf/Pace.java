package dev.twinwire.cli.perf;

import java.io.InputStream;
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
    InputLines lines = InputLines.read(input);
    return (figures, idle) -> {
      report.accept(figures);
      while (!lines.isReady()) {
        idle.run();
      }
      return lines.next();
    };
  }
}
