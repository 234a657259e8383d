package dev.twinwire.core.stats;

import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * One worker's counters: written by its thread alone, and read from any. The writes are plain,
 * which on a 64-bit JVM are whole; even an opaque one would make the JIT reload every field behind
 * it.
 */
public final class Counters extends Traffic {
  private static final VarHandle VALUE = MethodHandles.arrayElementVarHandle(long[].class);

  private final long[] values = new long[Counter.values().length];
  private final Failures failures = new Failures();
  private final long[] hits = new long[Probe.values().length];

  @SuppressWarnings("EnumOrdinal") // An index on the hot path, never stored.
  public void add(Counter counter, long amount) {
    values[counter.ordinal()] += amount;
  }

  @SuppressWarnings("EnumOrdinal") // As above.
  public long get(Counter counter) {
    return (long) VALUE.getOpaque(values, counter.ordinal());
  }

  /** Notes that a rare situation has arisen. */
  @SuppressWarnings("EnumOrdinal") // As above.
  public void hit(Probe probe) {
    hits[probe.ordinal()]++;
  }

  @SuppressWarnings("EnumOrdinal") // As above.
  public long hits(Probe probe) {
    return hits[probe.ordinal()];
  }

  public void onFailure(Status status) {
    failures.add(status, 1);
  }

  /** Starts a snapshot with the values as they are now. Any thread. */
  public Readings read() {
    Readings readings = new Readings();
    for (Counter counter : Counter.values()) {
      readings.set(counter, get(counter));
    }
    addTrafficTo(readings);
    readings.add(failures);
    return readings;
  }
}
