package dev.twinwire;

import java.util.Map;

/**
 * One endpoint's part of its worker's {@link Statistics}, where each method is described.
 * Immutable; the values are not all from the same instant.
 */
public interface EndpointStatistics {
  /** See {@link Statistics#messagesSent}. */
  long messagesSent();

  /** See {@link Statistics#messagesReceived}. */
  long messagesReceived();

  /** See {@link Statistics#bytesSent}. */
  long bytesSent();

  /** See {@link Statistics#bytesReceived}. */
  long bytesReceived();

  /** See {@link Statistics#failures}. */
  long failures();

  /** See {@link Statistics#failuresByStatus}. */
  Map<Status, Long> failuresByStatus();

  /** See {@link Statistics#pendingCalls}. */
  long pendingCalls();

  /** See {@link Statistics#openCalls}. */
  long openCalls();

  /** See {@link Statistics#queuedSends}. */
  long queuedSends();

  /** See {@link Statistics#pendingReceives}. Receives for any endpoint are the worker's alone. */
  long pendingReceives();

  /** See {@link Statistics#outstandingWork}. */
  long outstandingWork();

  /** See {@link Statistics#unexpectedMessages}. */
  long unexpectedMessages();

  /** See {@link Statistics#waitingRequests}. */
  long waitingRequests();

  /** Returns every number under the name of its method. */
  Map<String, Long> toMap();
}
