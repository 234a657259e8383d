package dev.twinwire.verbs;

import dev.twinwire.spi.QueuePairSpec;
import java.util.concurrent.TimeUnit;

/**
 * A queue pair's retry settings, in the codes of the InfiniBand specification. The tries add up to
 * at most the answer time-out, though the specification lets hardware stretch each up to fourfold.
 *
 * @param ackTimeout one try lasts 4.096 microseconds times 2 to this power
 * @param retries how many tries follow the first
 * @param rnrTimer how long the peer waits after finding no receive
 * @param rnrRetries how often a send that found no receive is tried again
 */
record Timers(int ackTimeout, int retries, int rnrTimer, int rnrRetries) {
  private static final long TIMEOUT_UNIT_NANOS = 4096;

  /** The field has room for one more, but soft-RoCE takes 7 retries to mean "for ever". */
  private static final int MAX_TRIES = 7;

  /** 67 ms. A software device on a busy host often takes longer than the next step down. */
  private static final int SHORTEST_TRY = 14;

  /** 537 ms. One lost packet can cost a try, so only a long time-out gets longer ones. */
  private static final int USUAL_TRY = 17;

  /** A longer try is at most this fraction of the time-out. */
  private static final int LONG_TRY_DIVISOR = 10;

  /** 4.3 s, of which seven outlast a switch's failover. */
  private static final int LONGEST_TRY = 20;

  /** Code 0 stands for 655 ms, longer than any other. */
  private static final int LONGEST_RNR_TIMER = 0;

  private static final int RNR_CODES = 32;

  static Timers of(QueuePairSpec spec) {
    Result.requireRange("rnrRetries", spec.rnrRetries(), 0, QueuePairSpec.RETRY_FOR_EVER);
    if (spec.rnrDelay().isNegative() || !spec.answerTimeout().isPositive()) {
      throw Result.invalid("answerTimeout must be positive, and rnrDelay must not be negative");
    }
    long units = TimeUnit.NANOSECONDS.convert(spec.answerTimeout()) / TIMEOUT_UNIT_NANOS;
    int longest = Math.clamp(log2(units / LONG_TRY_DIVISOR), USUAL_TRY, LONGEST_TRY);
    int exponent = Math.clamp(log2(units / MAX_TRIES), SHORTEST_TRY, longest);
    // A try never outlasts the whole time-out; and 0 would mean "wait for ever".
    exponent = Math.clamp(log2(units), 1, exponent);
    int tries = Math.clamp(units >> exponent, 1, MAX_TRIES);
    return new Timers(
        exponent,
        tries - 1,
        rnrCode(TimeUnit.MICROSECONDS.convert(spec.rnrDelay())),
        spec.rnrRetries());
  }

  /**
   * Returns the first code that waits at least this long: 10, 20, 30, 40, 60, 80, 120 and so on.
   */
  private static int rnrCode(long micros) {
    for (int code = 1; code < RNR_CODES; code++) {
      long step = code == 1 ? 10 : (code % 2 == 0 ? 10L : 15L) << (code / 2);
      if (step >= micros) {
        return code;
      }
    }
    return LONGEST_RNR_TIMER;
  }

  private static int log2(long value) {
    return Long.SIZE - 1 - Long.numberOfLeadingZeros(value);
  }
}
