package dev.twinwire.core.stats;

import dev.twinwire.Statistics;
import dev.twinwire.core.inspect.Probe;
import java.util.concurrent.atomic.AtomicLongArray;

/** One worker's counters: written by its thread alone, without fences, and read from any. */
public final class Counters {
  private final AtomicLongArray values = new AtomicLongArray(Counter.values().length);
  private final long[] hits = new long[Probe.values().length];

  @SuppressWarnings("EnumOrdinal") // An index on the hot path, never stored.
  public void add(Counter counter, long amount) {
    values.setOpaque(counter.ordinal(), values.getPlain(counter.ordinal()) + amount);
  }

  @SuppressWarnings("EnumOrdinal") // As above.
  public long get(Counter counter) {
    return values.getOpaque(counter.ordinal());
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

  /** Returns the values as they are now. Any thread. */
  public Statistics snapshot() {
    return new Snapshot(this);
  }
}
