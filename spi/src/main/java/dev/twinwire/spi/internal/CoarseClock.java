package dev.twinwire.spi.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.LongSupplier;

/**
 * Linux's coarse clock, which moves with the scheduler's tick and costs a quarter of the exact one.
 * A subclass makes the C call, so that only its module needs native access.
 */
public abstract class CoarseClock implements LongSupplier {
  private static final int CLOCK_MONOTONIC_COARSE = 6;

  private final MemorySegment timespec = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, 2);

  protected CoarseClock() {}

  /** Calls {@code clock_gettime}, and returns its result. */
  protected abstract int getTime(int clock, long address);

  @Override
  public final long getAsLong() {
    if (getTime(CLOCK_MONOTONIC_COARSE, timespec.address()) != 0) {
      return System.nanoTime();
    }
    return timespec.get(ValueLayout.JAVA_LONG, 0) * 1_000_000_000
        + timespec.get(ValueLayout.JAVA_LONG, Long.BYTES);
  }
}
