package dev.twinwire.sim;

/**
 * Misuse that a real device would let pass, or punish only later.
 *
 * @param kind the rule that was broken
 * @param node the {@link SimNode#index} of the node that broke it
 * @param nanos the virtual time since the start
 * @param traceIndex the {@link TraceEvent#index} of its mark in the trace
 * @param message what happened, and to what
 */
public record Violation(Kind kind, int node, long nanos, long traceIndex, String message) {
  /** The rules. Later releases may add some. */
  public enum Kind {
    /** DMA through a region whose memory had been freed. Reported once for each region. */
    STALE_DMA,
    /** DMA through a suspended region. Reported once for each region. */
    SUSPENDED_DMA,
    /** A completion found its queue full. Reported once for each queue. */
    COMPLETION_OVERRUN
  }
}
