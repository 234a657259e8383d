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

  static final int MODE = Integer.getInteger("mode", 0);
  long debt, pause, pausedAt;
  boolean yspin(BooleanSupplier poll) {
    long start = clock.getAsLong();
    if (pause > 0 && start - pausedAt < pause) return false;
    for (long before = start; before - start < spinNanos; before = clock.getAsLong()) {
      Thread.yield();
      long after = clock.getAsLong();
      if (after - before > 500_000) {
        long d = debt + Math.min(after - before, 4_000_000);
        debt = Math.min(d, 12_000_000);
        if (d > 12_000_000) { pausedAt = after; pause = Math.clamp(2 * pause, 8_000_000, 1_000_000_000); }
        return poll.getAsBoolean();
      }
      if (poll.getAsBoolean()) { debt = Math.max(0, debt - 20_000); if (debt < 6_000_000) pause = 0; return true; }
    }
    return false;
  }
  /** Returns whether a poll has succeeded. */
  boolean spin(BooleanSupplier poll) {
    if (MODE == 1) return yspin(poll);
    if (MODE == 2) return false;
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
