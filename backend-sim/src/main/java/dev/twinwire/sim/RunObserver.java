package dev.twinwire.sim;

import org.jspecify.annotations.Nullable;

/**
 * Follows a run as it happens, without changing it. It is called in the midst of the simulator's
 * work, so it must not wait, and should inject a fault only through {@link Simulation#after}.
 */
public interface RunObserver {
  /** Is given each trace event, whether or not the trace is kept. */
  default void onEvent(TraceEvent event) {}

  /**
   * Is told that a shared worker was given a request.
   *
   * @param id what {@link #onOutcome} will call it
   * @param subject what is requested, such as {@code call of handler 1 on the connection to …}
   */
  default void onRequest(SimNode node, long id, String subject) {}

  /** Is told that a request has ended, and why if it did not succeed. */
  default void onOutcome(SimNode node, long id, @Nullable Throwable failure) {}

  /**
   * Is told that a thread which the simulation does not own has taken part, so that the run may not
   * repeat. Unlike the other methods, this one may be called by several threads at once.
   *
   * @param where says what happened, and has the stack
   */
  default void onForeignThread(Throwable where) {}
}
