package dev.twinwire.cli.perf;

import java.time.Duration;

/**
 * How long the client runs.
 *
 * @param warmUp the longest that it warms up
 * @param iterations how many round trips or messages it times; 0 for as many as fit the time
 */
public record Schedule(Duration warmUp, long iterations, Duration time) {
  /** Returns how many to time, given how fast the latest round went. */
  long count(Round latest) {
    return iterations > 0 ? iterations : latest.countFor(time.toNanos());
  }
}
