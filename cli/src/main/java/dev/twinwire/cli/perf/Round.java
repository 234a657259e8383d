package dev.twinwire.cli.perf;

/**
 * What a number of iterations cost.
 *
 * @param millisSpentCompiling by both JVMs, since they started
 */
record Round(long count, long nanos, long heapBytes, long workRequests, long millisSpentCompiling) {
  long countFor(long otherNanos) {
    return Math.max(1, (long) ((double) count * otherNanos / Math.max(1, nanos)));
  }
}
