package dev.twinwire;

import java.lang.foreign.MemorySegment;

/** Registered memory from a worker's pool. Any slice or view of it moves without a copy. */
public interface Buffer extends AutoCloseable {
  /** Returns the memory, of exactly the size asked for. Any thread may use it until the close. */
  MemorySegment segment();

  /**
   * Frees the buffer. If requests or exposures of its own worker still use it, it is not reused
   * until they end. Those of another worker must have ended.
   *
   * @throws IllegalStateException if it was freed before
   */
  @Override
  void close();
}
