package dev.twinwire.cli.perf;

import java.time.Duration;

/**
 * Decides when both JVMs have finished compiling. No fixed time would do: an emulated CPU needs
 * twenty times as long as a real one.
 */
final class WarmUp {
  private static final long SHORTEST_QUIET_NANOS = 1_000_000_000;

  /** The optimising compiler starts on a method after some 15,000 calls. */
  private static final long ENOUGH_MESSAGES = 40_000;

  /** Messages so long that this much is too few calls spend their time outside Java. */
  private static final long ENOUGH_BYTES = 128L << 20;

  /** A round is quiet if the compilers took less than one part in so many of it. */
  private static final int QUIET_SHARE = 20;

  private final long limitNanos;
  private final long enoughMessages;
  private long elapsedNanos;
  private long quietNanos;
  private long messages;

  WarmUp(Duration limit, long size) {
    limitNanos = limit.toNanos();
    enoughMessages = Math.min(ENOUGH_MESSAGES, ENOUGH_BYTES / Math.max(1, size));
  }

  void addRound(long count, long nanos, long compilingNanos) {
    boolean quiet = messages >= enoughMessages && compilingNanos * QUIET_SHARE < nanos;
    quietNanos = quiet ? quietNanos + nanos : 0;
    elapsedNanos += nanos;
    messages += count;
  }

  /** A compilation is counted only when it ends, so a slower machine must be quiet for longer. */
  boolean isOver() {
    return elapsedNanos >= limitNanos
        || quietNanos >= Math.max(SHORTEST_QUIET_NANOS, elapsedNanos / 5);
  }

  long elapsedNanos() {
    return elapsedNanos;
  }
}
