package dev.twinwire;

/** A {@link FailureHandler} of a {@link SharedWorker}, whose rules on callbacks apply. */
@FunctionalInterface
public interface SharedFailureHandler {
  /** Handles the end; {@link Status#PEER_CLOSED} is an orderly one. */
  void onFailure(SharedEndpoint endpoint, Status status, String detail);
}
