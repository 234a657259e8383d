package dev.twinwire.cli.perf;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/**
 * Decides when both JVMs have finished compiling. No fixed time would do: an emulated CPU needs
 * twenty times as long as a real one.
 */
final class WarmUp {
  static final long ROUND_NANOS = 100_000_000;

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

  /** Runs rounds of a growing count until it is over, and returns the last. */
  Round run(LongFunction<Round> round) {
    Round last = round.apply(1);
    while (!isOver()) {
      Round next =
          round.apply(Math.clamp(last.countFor(ROUND_NANOS), 4, Math.max(4, 4 * last.count())));
      addRound(
          next.count(),
          next.nanos(),
          TimeUnit.MILLISECONDS.toNanos(next.millisSpentCompiling() - last.millisSpentCompiling()));
      last = next;
    }
    return last;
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
