package dev.twinwire.spi.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.LongSupplier;

/**
 * {@link System#nanoTime} for a loop whose turns take hardly longer than reading it. While readings
 * follow each other closely, most repeat the last value. Linux's coarse clock, which costs a
 * quarter as much, tells when that must stop because a turn was slow after all.
 *
 * <p>A subclass makes the C call, so that only its module needs native access.
 */
public abstract class PollingClock implements LongSupplier {
  private static final int CLOCK_MONOTONIC_COARSE = 6;
  private static final int REPEATS = 63;

  /** Values are repeated only after two exact ones that were at most this far apart. */
  private static final long QUICK_NANOS = 50_000;

  private final MemorySegment timespec = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, 2);
  private long coarseSeconds;
  private long coarseNanos;
  private long nanos = System.nanoTime();
  private int repeats;

  protected PollingClock() {}

  /** Calls {@code clock_gettime}, and returns its result. */
  protected abstract int getTime(int clock, long address);

  @Override
  public final long getAsLong() {
    if (getTime(CLOCK_MONOTONIC_COARSE, timespec.address()) != 0
        || --repeats < 0
        || timespec.get(ValueLayout.JAVA_LONG, 0) != coarseSeconds
        || timespec.get(ValueLayout.JAVA_LONG, Long.BYTES) != coarseNanos) {
      catchUp();
    }
    return nanos;
  }

  private void catchUp() {
    coarseSeconds = timespec.get(ValueLayout.JAVA_LONG, 0);
    coarseNanos = timespec.get(ValueLayout.JAVA_LONG, Long.BYTES);
    long before = nanos;
    nanos = System.nanoTime();
    repeats = nanos - before <= QUICK_NANOS ? REPEATS : 0;
  }
}
