package dev.twinwire;

/**
 * Told once that a connection has ended unasked. Runs on the worker's thread, and must not block.
 */
@FunctionalInterface
public interface FailureHandler {
  /** Handles the end; {@link Status#PEER_CLOSED} is an orderly one. */
  void onFailure(Endpoint endpoint, Status status, String detail);
}
