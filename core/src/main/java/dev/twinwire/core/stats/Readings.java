package dev.twinwire.core.stats;

import dev.twinwire.EndpointStatistics;
import dev.twinwire.Statistics;
import java.util.EnumMap;
import java.util.Map;

/**
 * Collects the values for one snapshot. The depths of queues are read from the queues themselves,
 * by whichever thread asks, so that keeping them costs the worker nothing.
 */
public final class Readings {
  private final Map<Counter, Long> values = new EnumMap<>(Counter.class);
  private final Failures failures = new Failures();

  /** A reading that has raced with the worker may be below 0, and counts as 0. */
  public void add(Counter counter, long amount) {
    values.merge(counter, Math.max(0, amount), Long::sum);
  }

  void set(Counter counter, long value) {
    values.put(counter, value);
  }

  void add(Failures more) {
    more.toMap()
        .forEach((status, count) -> {
          failures.add(status, count);
          add(Counter.FAILURES, count);
        });
  }

  public Statistics ofWorker() {
    return new Snapshot(values, failures.toMap(), false);
  }

  public EndpointStatistics ofEndpoint() {
    return new Snapshot(values, failures.toMap(), true);
  }
}
