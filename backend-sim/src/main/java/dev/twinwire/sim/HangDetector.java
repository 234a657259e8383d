package dev.twinwire.sim;

import java.util.List;

/**
 * Decides that sleeping threads will never be woken to any purpose, and says what they wait for.
 */
final class HangDetector {
  private static final long SHORT_GRACE_NANOS = 100_000_000;

  private final World world;
  private final List<SimThread> threads;

  HangDetector(World world, List<SimThread> threads) {
    this.world = world;
    this.threads = threads;
  }

  /** Asked when no thread is ready, before every event; so the cheap tests come first. */
  boolean isStuck() {
    if (world.agenda.isEmpty()) {
      return true;
    }
    return world.agenda.first() instanceof SimThread
        && world.now() - world.lastProgress() >= world.settings.quietNanos()
        && !anyDeadline()
        && !world.agenda.promisesChange();
  }

  /** Returns how long, in real time, a thread outside the simulation gets to wake someone. */
  long graceNanos() {
    long patience = world.settings.patienceNanos();
    return anyDeadline() ? patience : Math.min(patience, SHORT_GRACE_NANOS);
  }

  private boolean anyDeadline() {
    return threads.stream().anyMatch(SimThread::hasDeadline);
  }

  String describe() {
    StringBuilder text = new StringBuilder("every thread sleeps and nothing will wake one:");
    for (SimThread thread : threads) {
      if (thread.state == SimThread.State.ASLEEP) {
        text.append("\n  ").append(thread).append(" waits for: ").append(thread.waitsFor());
      } else if (thread.isPaused()) {
        text.append("\n  ").append(thread).append(" is paused");
      }
    }
    return text.toString();
  }
}
