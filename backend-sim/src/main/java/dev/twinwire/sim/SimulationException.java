package dev.twinwire.sim;

import org.jspecify.annotations.Nullable;

/**
 * The simulated program cannot go on. The thread that created the simulation gets this from its
 * current or next wait, empty poll or step, or else from {@link Simulation#close}.
 */
public final class SimulationException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What went wrong. */
  public enum Kind {
    /** Every thread sleeps and nothing will wake one. The message says who waits for what. */
    HANG,
    /** A thread kept the turn while it waited outside the SPI. The message has its stack. */
    FOREIGN_WAIT,
    /** A simulated thread ended with an exception, which is the cause. */
    THREAD_FAILED,
    /** A scheduled action, a {@link DmaObserver} or a waiter threw the cause. */
    CALLBACK_FAILED
  }

  /** What went wrong. */
  private final Kind kind;

  SimulationException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** Returns what went wrong. */
  public Kind kind() {
    return kind;
  }
}
