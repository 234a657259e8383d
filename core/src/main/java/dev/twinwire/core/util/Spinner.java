package dev.twinwire.core.util;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Polls for a while before a sleep, as long as that pays.
 *
 * <p>It yields between polls, because with few cores whoever brings the work needs this one. But a
 * yield to a thread that computes costs that thread's whole time slice, where a sleeper would have
 * been woken at once. So it keeps an account: long yields add to a debt, and each wake-up that a
 * poll saves pays some off. When the debt is too high it pauses, each time for longer.
 *
 * <p>The threads of one worker share it. A race loses one entry, which does no harm.
 */
public final class Spinner {
  /** Shorter than a scheduler's time slice, and longer than another spinner's turn. */
  private static final long LONG_YIELD_NANOS = 500_000;

  /** A longer loss is a pause of the whole process, and says no more about the cores. */
  private static final long LARGEST_LOSS_NANOS = 4_000_000;

  private static final long WAKE_UP_NANOS = 20_000;

  /** What a compiler or a collector costs now and then on an idle host. */
  private static final long TOLERATED_DEBT_NANOS = 12_000_000;

  private static final long SHORTEST_PAUSE_NANOS = 8_000_000;
  private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;

  private final LongSupplier clock;
  private final Runnable yielder;
  private final long spinNanos;
  private volatile long debtNanos;
  private volatile long pauseNanos;
  private volatile long pausedAt;

  @SuppressWarnings("ThreadPriorityCheck") // See above.
  public Spinner(LongSupplier clock, long spinNanos) {
    this(clock, Thread::yield, spinNanos);
  }

  Spinner(LongSupplier clock, Runnable yielder, long spinNanos) {
    this.clock = clock;
    this.yielder = yielder;
    this.spinNanos = spinNanos;
  }

  /** Polls for no longer than the limit, and returns whether a poll succeeded. */
  public boolean spin(long limitNanos, BooleanSupplier poll) {
    if (spinNanos == 0) {
      return false;
    }
    long start = clock.getAsLong();
    if (pauseNanos > 0 && start - pausedAt < pauseNanos) {
      return false;
    }
    long nanos = Math.min(spinNanos, limitNanos);
    for (long before = start; before - start < nanos; before = clock.getAsLong()) {
      yielder.run();
      long after = clock.getAsLong();
      if (after - before > LONG_YIELD_NANOS) {
        onLoss(after - before, after);
        return poll.getAsBoolean();
      }
      if (poll.getAsBoolean()) {
        onGain();
        return true;
      }
    }
    return false;
  }

  private void onLoss(long nanos, long now) {
    long debt = debtNanos + Math.min(nanos, LARGEST_LOSS_NANOS);
    debtNanos = Math.min(debt, TOLERATED_DEBT_NANOS);
    if (debt > TOLERATED_DEBT_NANOS) {
      pausedAt = now;
      pauseNanos = Math.clamp(2 * pauseNanos, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
    }
  }

  private void onGain() {
    long debt = debtNanos;
    if (debt > 0) {
      debtNanos = Math.max(0, debt - WAKE_UP_NANOS);
      if (debt < TOLERATED_DEBT_NANOS / 2) {
        pauseNanos = 0;
      }
    }
  }
}
