package dev.twinwire.netty;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Polls before a sleep, as long as that pays.
 *
 * <p>Polling is in vain when work is sparse, and harmful when whoever brings the work waits for
 * this core. Both show as misses. So each miss in a row doubles the number of waits that sleep at
 * once, and a hit ends that.
 */
final class Spinner {
  static final int MOST_SKIPS = 127;

  private final LongSupplier clock;
  private final long spinNanos;
  private int penalty;
  private int skipsLeft;

  Spinner(LongSupplier clock, long spinNanos) {
    this.clock = clock;
    this.spinNanos = spinNanos;
  }

  /** Returns whether a poll has succeeded. */
  boolean spin(BooleanSupplier poll) {
    if (skipsLeft > 0) {
      skipsLeft--;
      return false;
    }
    long start = clock.getAsLong();
    while (clock.getAsLong() - start < spinNanos) {
      if (poll.getAsBoolean()) {
        penalty -= Math.ceilDiv(penalty, 8);
        return true;
      }
      Thread.onSpinWait();
    }
    skipsLeft = penalty;
    penalty = Math.min(2 * penalty + 4, MOST_SKIPS);
    return false;
  }
}
