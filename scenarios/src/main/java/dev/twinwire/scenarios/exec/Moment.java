package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.script.Words;

/**
 * One entry of a run's trace.
 *
 * @param nanos the time since the run began
 * @param node the lane that it belongs in; empty for the whole cluster
 * @param sort what it is
 * @param key pairs the end of a lifetime with its beginning; otherwise 0
 * @param text what happened
 */
public record Moment(long nanos, String node, Sort sort, long key, String text) {
  /** The sorts of entry. */
  public enum Sort {
    /** The cluster is set up, and the first step comes next. */
    START,
    STEP,
    FAULT,
    POST,
    DMA,
    COMPLETION,
    EVENT,
    REQUEST_BEGINS,
    REQUEST_ENDS,
    BUFFER_BEGINS,
    BUFFER_ENDS,
    REGION_BEGINS,
    REGION_ENDS,
    VIOLATION
  }

  @Override
  public String toString() {
    return "%d ns %s %s: %s".formatted(nanos, node, Words.of(sort), text);
  }
}
