package dev.twinwire.sim;

import java.lang.foreign.MemorySegment;

/** Sees each access of a simulated device to registered memory, just before it happens. */
@FunctionalInterface
public interface DmaObserver {
  /**
   * Called on whichever thread runs the step; it must not wait. What it throws is reported as
   * {@link SimulationException.Kind#CALLBACK_FAILED}.
   *
   * @param node whose memory it is
   * @param region the registered memory, at its real address; its scope may have ended
   * @param offset where in the region the access starts
   * @param length how many bytes it covers, at most one packet
   * @param write whether the device writes
   */
  void onDma(SimNode node, MemorySegment region, long offset, int length, boolean write);
}
