package dev.twinwire.testkit;

import dev.twinwire.sim.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Stretches of virtual time that a busy cluster cuts short. Otherwise a client that never rests
 * would make a million calls while it waits out one partition. For the simulation's actions and
 * observers only.
 */
final class Spans {
  private static final int MOST_SUCCESSES = 500;

  private record Span(long serial, long lastSuccess, Runnable onEnd) {}

  private final Simulation simulation;
  private final List<Span> open = new ArrayList<>();
  private long serials;
  private long successes;

  Spans(Simulation simulation) {
    this.simulation = simulation;
  }

  void start(Duration length, Runnable onEnd) {
    Span span = new Span(serials++, successes + MOST_SUCCESSES, onEnd);
    open.add(span);
    endAfter(length, span);
  }

  /** Counts a request that has succeeded. */
  void onSuccess() {
    successes++;
    for (Span span : open) {
      if (span.lastSuccess == successes) {
        endAfter(Duration.ZERO, span);
      }
    }
  }

  void endAll() {
    open.forEach(span -> endAfter(Duration.ZERO, span));
  }

  private void endAfter(Duration delay, Span span) {
    simulation.after(
        delay,
        () -> {
          if (open.remove(span)) {
            span.onEnd.run();
          }
        });
  }
}
