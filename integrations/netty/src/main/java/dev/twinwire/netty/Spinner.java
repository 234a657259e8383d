package dev.twinwire.netty;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Polls before a sleep, unless the host is too busy for that.
 *
 * <p>A group often has more loops than the host has cores, so it yields between polls. On a busy
 * host a yield costs another thread's whole time slice, where a sleeper would have been woken at
 * once. So polling lives on a credit: a lost slice takes from it, and a saved wake-up adds to it.
 * When the credit is spent the loop only sleeps, each time for twice as long.
 */
final class Spinner {
  private static final long SLICE_NANOS = 500_000;
  private static final int SLICE_IN_WAKE_UPS = 150;

  /** A compiler or a collector takes a few slices now and then, also on an idle host. */
  private static final int FULL_CREDIT = 4 * SLICE_IN_WAKE_UPS;

  private static final long SHORTEST_BREAK_NANOS = 8_000_000;
  private static final long LONGEST_BREAK_NANOS = 1_000_000_000;

  private final LongSupplier clock;
  private final Runnable giveWay;
  private final long spinNanos;
  private int credit = FULL_CREDIT;
  private long breakNanos;
  private long breakStartNanos;

  Spinner(LongSupplier clock, Runnable giveWay, long spinNanos) {
    this.clock = clock;
    this.giveWay = giveWay;
    this.spinNanos = spinNanos;
  }

  /** Returns whether a poll has succeeded. */
  boolean spin(BooleanSupplier poll) {
    long start = clock.getAsLong();
    if (breakNanos > 0 && start - breakStartNanos < breakNanos) {
      return false;
    }
    for (long now = start; now - start < spinNanos; now = clock.getAsLong()) {
      giveWay.run();
      if (clock.getAsLong() - now > SLICE_NANOS) {
        onSliceLost();
        return false;
      }
      if (poll.getAsBoolean()) {
        credit = Math.min(credit + 1, FULL_CREDIT);
        breakNanos = credit > FULL_CREDIT / 2 ? 0 : breakNanos;
        return true;
      }
    }
    return false;
  }

  private void onSliceLost() {
    credit = Math.max(credit - SLICE_IN_WAKE_UPS, 0);
    if (credit == 0) {
      breakStartNanos = clock.getAsLong();
      breakNanos = Math.clamp(2 * breakNanos, SHORTEST_BREAK_NANOS, LONGEST_BREAK_NANOS);
    }
  }
}
