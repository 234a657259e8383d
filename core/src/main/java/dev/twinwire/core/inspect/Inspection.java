package dev.twinwire.core.inspect;

import dev.twinwire.Endpoint;
import dev.twinwire.Worker;
import java.util.List;

/** Every bare {@link Worker} is also one of these. For the worker's thread, outside callbacks. */
public interface Inspection {
  /** Returns how often a rare situation has arisen. Works after the close too. */
  long hits(Probe probe);

  /** Moves counters that can wrap to just before they do. Call it before the first request. */
  void wrapCountersSoon();

  /**
   * Moves every counter, serial and index to just below this power of two, or below the largest
   * that it can reach. Call it before the first request.
   */
  void age(int bits);

  /** Has later connections speak plain protocol 1, as the first release does. */
  void dropExtensions();

  /**
   * Does the housekeeping that a timer does about once a second: trims pools and sweeps the cache.
   */
  void tidy();

  /** Sets who is told of the events that decide matching. */
  void observe(Observer observer);

  /** Returns an endpoint's flow-control accounts. */
  Ledger ledger(Endpoint endpoint);

  /** Recounts what the worker keeps running totals of, and describes each mismatch or excess. */
  List<String> checkInvariants();
}
