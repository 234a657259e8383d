package dev.twinwire;

import java.util.Map;

/** A worker's counters. Immutable; each is exact, but they are not all from the same instant. */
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

  /** Returns every counter under the name of its method. */
  Map<String, Long> toMap();
}
