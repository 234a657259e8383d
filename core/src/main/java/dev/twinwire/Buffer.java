package dev.twinwire;

import java.lang.foreign.MemorySegment;

/**
 * Registered memory from a worker's pool. Any slice or view of it moves without a copy. Whoever
 * allocated it must close it before the worker's close, which otherwise reports a leak.
 */
public interface Buffer extends AutoCloseable {
  /**
   * Returns the memory, of exactly the size asked for. Any thread may use it until the close. A
   * later access is not checked, and may reach the next owner's bytes; {@link Worker#newArena}
   * checks.
   */
  MemorySegment segment();

  /**
   * Frees the buffer, on any thread. If requests or exposures of its own worker still use it, it is
   * not reused until they end. Those of another worker must have ended.
   *
   * @throws IllegalStateException if it was freed before
   */
  @Override
  void close();
}
