package dev.twinwire.core.util;

/**
 * Where a worker's counters start. In production that is 0; a fuzzer starts them just below a power
 * of two, which they would otherwise take hours or years to reach.
 */
public record Age(int bits) {
  public static final Age NEW = new Age(0);

  /** How many steps a counter has left below its power of two. */
  private static final int MARGIN = 3;

  /** Returns the start of a counter that has all of a {@code long}, and so never wraps. */
  public long start() {
    return startWithin(Long.SIZE - 2);
  }

  /** Returns the start of a counter that has only this many bits. */
  public long startWithin(int mostBits) {
    return Math.max(0, (1L << Math.min(bits, mostBits)) - MARGIN);
  }
}
