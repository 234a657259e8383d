package dev.twinwire.scenarios.exec;

/**
 * The times for which something has been held up by a fault that passes. Those close together count
 * as one, since a time-out cannot tell them apart.
 */
final class Hindrance {
  static final long FOR_EVER = Long.MAX_VALUE / 1024;

  private static final long GAP_NANOS = 50_000_000;

  private long sinceNanos;
  private long untilNanos = -FOR_EVER;
  private long timedUntilNanos;
  private long longestNanos;
  private long totalNanos;

  void add(long nowNanos, long nanos) {
    if (nowNanos > untilNanos + GAP_NANOS) {
      sinceNanos = nowNanos;
    }
    long until = Math.max(untilNanos, nowNanos + nanos);
    totalNanos += until - Math.max(untilNanos, nowNanos);
    untilNanos = until;
    timedUntilNanos =
        nanos > FOR_EVER / 2 ? timedUntilNanos : Math.max(timedUntilNanos, nowNanos + nanos);
    longestNanos = Math.max(longestNanos, untilNanos - sinceNanos);
  }

  /** Takes over what is left of another, keeping apart the part that a heal does not end. */
  void inherit(Hindrance earlier, long nowNanos) {
    add(nowNanos, Math.max(0, earlier.timedUntilNanos - nowNanos));
    add(nowNanos, earlier.remaining(nowNanos));
  }

  /** Ends a hindrance that was to last {@link #FOR_EVER}; those with a time of their own stay. */
  void heal(long nowNanos) {
    long until = Math.max(nowNanos, timedUntilNanos);
    if (untilNanos > until) {
      totalNanos -= untilNanos - until;
      untilNanos = until;
    }
  }

  long remaining(long nowNanos) {
    return Math.max(0, untilNanos - nowNanos);
  }

  long longestNanos() {
    return longestNanos;
  }

  /** Returns a clock that stands still while this is hindered. */
  long unhindered(long nowNanos) {
    return nowNanos - totalNanos + remaining(nowNanos);
  }
}
