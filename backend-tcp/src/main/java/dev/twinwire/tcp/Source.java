package dev.twinwire.tcp;

/** A pipe or listener that the {@link Reactor} serves, with the reactor's notes about it. */
abstract class Source {
  boolean queued;
  boolean watched;

  /**
   * Does what can be done without blocking.
   *
   * @return false if the caller should see its completions before any other pipe is read
   */
  abstract boolean serve();

  /** Looks at its deadlines, and returns whether it still has one. */
  abstract boolean tick(long nowNanos);

  /** Closes it at once. */
  abstract void abort();
}
