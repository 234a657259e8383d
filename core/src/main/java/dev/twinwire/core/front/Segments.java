package dev.twinwire.core.front;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Decides, on the caller's thread, whether memory may go to the progress thread. */
final class Segments {

  private Segments() {}

  static void requireUsable(MemorySegment memory) {
    if (!memory.isAccessibleBy(Thread.currentThread())) {
      throw new WrongThreadException("the memory is confined to another thread");
    }
    if (!memory.scope().isAlive()) {
      throw new IllegalStateException("the memory's arena is closed");
    }
  }

  static void requireWritable(MemorySegment memory) {
    if (memory.isReadOnly()) {
      throw new IllegalArgumentException("cannot fill read-only memory");
    }
  }

  static void requireShared(MemorySegment memory, ProgressLoop loop) {
    // Memory confined to the progress thread is no better: a callback may close it on its way out.
    if (!memory.isAccessibleBy(loop.thread) || !memory.isAccessibleBy(loop.creator)) {
      throw new WrongThreadException(
          "the memory is confined to this thread, but is needed after this call returns: take it"
              + " from SharedWorker.newArena(), Arena.ofShared() or the heap, or use a blocking"
              + " call");
    }
  }

  /**
   * Returns the parts with views in place of the confined ones, or nothing if there are none. The
   * views are safe while the caller waits, since only it can close their arena.
   */
  @SuppressWarnings("restricted")
  static List<MemorySegment> lend(List<MemorySegment> parts, Thread progressThread) {
    for (MemorySegment any : parts) {
      if (!any.isAccessibleBy(progressThread)) {
        return parts.stream()
            .map(p -> p.isAccessibleBy(progressThread) ? p : p.reinterpret(Arena.global(), null))
            .toList();
      }
    }
    return List.of();
  }
}
