package dev.twinwire.sim;

/** Misuse that a real device would let pass, or punish only later. Immutable; equal by value. */
public interface Violation {
  /** The rules. Later releases may add some. */
  enum Kind {
    /** DMA through a region whose memory had been freed. Reported once for each region. */
    STALE_DMA,
    /** DMA through a suspended region. Reported once for each region. */
    SUSPENDED_DMA,
    /** A completion found its queue full. Reported once for each queue. */
    COMPLETION_OVERRUN
  }

  /** Returns the rule that was broken. */
  Kind kind();

  /** Returns the {@link SimNode#index} of the node that broke it. */
  int node();

  /** Returns the virtual time since the start. */
  long nanos();

  /** Returns the {@link TraceEvent#index} of its mark in the trace. */
  long traceIndex();

  /** Returns what happened, and to what. */
  String message();
}
