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

  /** A stretch is quiet if the compilers took less than one part in so many of it. */
  private static final int QUIET_SHARE = 50;

  private final long limitNanos;
  private final long enoughMessages;
  private long elapsedNanos;
  private long stretchNanos;
  private long stretchCompilingNanos;
  private boolean quiet;
  private long messages;

  WarmUp(Duration limit, long size) {
    limitNanos = limit.toNanos();
    enoughMessages = Math.min(ENOUGH_MESSAGES, ENOUGH_BYTES / Math.max(1, size));
  }

  void addRound(long count, long nanos, long compilingNanos) {
    elapsedNanos += nanos;
    if (messages >= enoughMessages) {
      stretchNanos += nanos;
      stretchCompilingNanos += compilingNanos;
    }
    messages += count;
    // A compilation is counted only when it ends, so a slower machine must be watched for longer.
    if (stretchNanos >= Math.max(SHORTEST_QUIET_NANOS, elapsedNanos / 5)) {
      quiet = stretchCompilingNanos * QUIET_SHARE < stretchNanos;
      stretchNanos = 0;
      stretchCompilingNanos = 0;
    }
  }

  boolean isOver() {
    return quiet || elapsedNanos >= limitNanos;
  }

  long elapsedNanos() {
    return elapsedNanos;
  }
}
