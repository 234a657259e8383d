package dev.twinwire.tcp;

/** A channel that the {@link Reactor} serves, with the reactor's notes about it. */
abstract class Source {
  boolean queued;
  boolean watched;

  /**
   * Does what the channel allows without blocking.
   *
   * @return false if the caller should see its completions before any other channel is read
   */
  abstract boolean serve();

  /** Looks at its deadlines, and returns whether it still has one. */
  abstract boolean tick(long nowNanos);

  /** Closes the channel at once. */
  abstract void abort();
}
