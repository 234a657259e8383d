package dev.twinwire.sim;

import java.time.Duration;

/**
 * Notices a thread that keeps the turn and no longer calls the simulator. The threads that wait for
 * the turn take the samples. Real time decides only when to report, never how a run goes.
 */
final class Watchdog {
  static final long SAMPLE_NANOS = 50_000_000;

  /** Computing is allowed to take this many times longer than blocking. */
  private static final int BUSY_FACTOR = 30;

  private final long patienceNanos;
  private long calls;
  private long callsAtSample = -1;
  private long sampledAt;
  private long suspectNanos;

  Watchdog(long patienceNanos) {
    this.patienceNanos = patienceNanos;
  }

  void feed() {
    calls++;
  }

  boolean hasGivenUpOn(Thread holder) {
    long now = System.nanoTime();
    // Capped, so that a pause of the whole JVM is not held against the thread.
    long span = Math.min(now - sampledAt, 2 * SAMPLE_NANOS);
    sampledAt = now;
    if (calls != callsAtSample) {
      callsAtSample = calls;
      suspectNanos = 0;
      return false;
    }
    suspectNanos += holder.getState() == Thread.State.RUNNABLE ? span / BUSY_FACTOR : span;
    return suspectNanos >= patienceNanos;
  }

  /** Waits, in real time, for a thread that should be ending. Returns whether it has ended. */
  boolean join(Thread thread) {
    boolean interrupted = Thread.interrupted();
    try {
      return thread.join(Duration.ofNanos(patienceNanos));
    } catch (InterruptedException e) {
      interrupted = true;
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  static String describe(SimThread holder) {
    StringBuilder text = new StringBuilder();
    text.append(holder)
        .append(" keeps the turn outside the simulator (")
        .append(holder.thread.getState())
        .append("), so no other thread can run. Wait only through the library or Host.park, and")
        .append(" hold no lock while doing so.");
    for (StackTraceElement frame : holder.thread.getStackTrace()) {
      text.append("\n    at ").append(frame);
    }
    return text.toString();
  }
}
