package dev.twinwire.sim;

/** Misuse that a real device would let pass, or punish only later. Immutable; equal by value. */
public interface Violation {
  /** The rules. Later releases may add some. */
  enum Kind {
    /**
     * DMA through a region whose memory had been freed. Reported once for each region.
     *
     * <p>The DMA succeeds, as on a NIC. Its effect depends on where the memory came from:
     *
     * <ul>
     *   <li>For {@code Host.map}, the device uses the old pages, which the region still pins.
     *   <li>For a {@link ScriptedArena}, the device uses the memory of the address's next owner.
     *   <li>For any other arena or a mapped file, even a truncated one, the device reads {@code
     *       0xDD} bytes and writes nothing.
     * </ul>
     *
     * <p>The simulator cannot see a free of memory with the global scope, or of a direct buffer.
     */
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
