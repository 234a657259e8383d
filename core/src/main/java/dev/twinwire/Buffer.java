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
   * Lets the buffer outlive its worker, for a framework that hands buffers to its users and finds
   * their leaks itself. The worker's close then reports no leak for it, and only unpins it: the
   * memory stays usable until the buffer is closed. Call it on the worker's thread. May be
   * repeated.
   *
   * @throws IllegalStateException if it was freed, or its worker is closed
   * @throws UnsupportedOperationException if it is a {@link SharedWorker}'s
   */
  default void outliveWorker() {
    throw new UnsupportedOperationException("only a bare worker's buffers can outlive it");
  }

  /**
   * Frees the buffer, on any thread. If requests or exposures of its own worker still use it, it is
   * not reused until they end. Those of another worker must have ended.
   *
   * <p>A request that starts on a freed buffer throws {@link IllegalStateException}, unless the
   * memory has a new owner by then.
   *
   * @throws IllegalStateException if it was freed before
   */
  @Override
  void close();
}
