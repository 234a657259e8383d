package dev.twinwire.core.inspect;

import dev.twinwire.Endpoint;

/**
 * Hears of tagged messages at the instant that they enter or leave the matcher from the network's
 * side, so that a reference matcher can follow along. It must not call the worker.
 */
public interface Observer {
  /**
   * A message is about to be matched. Serials count an endpoint's tagged arrivals in steps of 1.
   */
  default void arrived(Endpoint endpoint, long serial, long tag, long length) {}

  /** A tagged send has taken its place in its endpoint's stream, as the next serial. */
  default void departed(long request) {}

  /** An unmatched message is gone: withdrawn, incomplete when its connection ended, or dropped. */
  default void vanished(Endpoint endpoint, long serial) {}

  /** A receive, claim or discard is no longer posted, and did not match. */
  default void unposted(long request) {}
}
