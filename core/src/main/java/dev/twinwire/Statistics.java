package dev.twinwire;

import java.util.Map;

/**
 * A worker's counters. Immutable; each is exact, but they are not all from the same instant.
 *
 * <p>A worker's snapshot reads each of its endpoints, so it takes longer the more there are.
 */
public interface Statistics {
  /** Returns the bytes that its registrations pin, in whole pages. */
  long pinnedBytes();

  /** Returns the bytes of memory that its pools and unexpected messages occupy. */
  long bufferBytes();

  /** Returns the number of registered regions. */
  long regions();

  /** Returns the number of buffers allocated and not yet freed. */
  long liveBuffers();

  /** Returns the number of requests whose callback has not yet run, the library's own included. */
  long liveRequests();

  /** Returns the number of endpoints that count against {@link Settings#maxEndpoints}. */
  long endpoints();

  /** Returns the number of entries in the registration cache. */
  long cacheEntries();

  /** Returns how often the cache had a registration. */
  long cacheHits();

  /** Returns how often it had none. */
  long cacheMisses();

  /** Returns how many entries it has given up to make room. */
  long cacheEvictions();

  /** Returns the number of messages that wait for a receive, claimed ones included. */
  long unexpectedMessages();

  /** Returns the payload bytes that are held for those messages. */
  long unexpectedBytes();

  /** Returns how often an endpoint had to wait for its peer's credits. */
  long creditStalls();

  /** Returns the payload bytes that the CPU has copied out of or into users' memory. */
  long bytesCopied();

  /** Returns how many messages, calls and replies have begun to leave. */
  long messagesSent();

  /** Returns how many messages, calls and replies have begun to arrive. */
  long messagesReceived();

  /** Returns how many work requests it has posted, receives aside. */
  long workRequests();

  /**
   * Returns the payload bytes of messages, calls, replies, streams and writes that it has handed to
   * a device. A long send counts when its request ends.
   */
  default long bytesSent() {
    return toMap().getOrDefault("bytesSent", 0L);
  }

  /**
   * Returns the payload bytes of messages, calls, replies and streams that have arrived, and of
   * reads that are done. What peers read and write in exposed memory is in neither count, because a
   * NIC serves that without the worker.
   */
  default long bytesReceived() {
    return toMap().getOrDefault("bytesReceived", 0L);
  }

  /**
   * Returns how many of the application's requests have ended other than as {@link Status#DONE}.
   * That includes cancelled requests, and the failed attempts of a reconnecting endpoint.
   */
  default long failures() {
    return toMap().getOrDefault("failures", 0L);
  }

  /**
   * Returns how many of its connects have tried a better path in vain, and taken a worse.
   *
   * <p>The worker also logs a fallback, once for each peer and reason.
   */
  default long fallbacks() {
    return toMap().getOrDefault("fallbacks", 0L);
  }

  /** Returns the number of its own calls that have not ended. */
  default long pendingCalls() {
    return toMap().getOrDefault("pendingCalls", 0L);
  }

  /** Returns the number of peers' calls that count against {@link Settings#maxOpenCalls}. */
  default long openCalls() {
    return toMap().getOrDefault("openCalls", 0L);
  }

  /**
   * Returns the number of sends, calls, replies, flushes and one-sided operations that have yet to
   * leave in full.
   */
  default long queuedSends() {
    return toMap().getOrDefault("queuedSends", 0L);
  }

  /**
   * Returns the number of receives that wait for a message or its rest, those of calls and replies
   * included.
   */
  default long pendingReceives() {
    return toMap().getOrDefault("pendingReceives", 0L);
  }

  /**
   * Returns the number of work requests that are posted and not known to have completed, receives
   * aside.
   */
  default long outstandingWork() {
    return toMap().getOrDefault("outstandingWork", 0L);
  }

  /**
   * Returns the number of requests that a shared worker holds back until there is room or a
   * connection.
   */
  default long waitingRequests() {
    return toMap().getOrDefault("waitingRequests", 0L);
  }

  /** Returns the {@link #failures} by status. A status that has not occurred is absent. */
  default Map<Status, Long> failuresByStatus() {
    return Map.of();
  }

  /** Returns every number under the name of its method. */
  Map<String, Long> toMap();
}
