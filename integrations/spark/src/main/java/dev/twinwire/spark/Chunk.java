package dev.twinwire.spark;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The memory for one read. It holds a piece of a large block, or several small blocks, and is freed
 * when the last of its holders lets go. Whoever allocated it is the first.
 */
final class Chunk {
  /** The largest buffer that Twinwire's pool recycles. */
  static final int MAX_BYTES = 1 << 20;

  private final MemorySegment memory;
  private final Runnable free;
  private final AtomicInteger holders = new AtomicInteger(1);

  Chunk(MemorySegment memory, Runnable free) {
    this.memory = memory;
    this.free = free;
  }

  MemorySegment memory() {
    return memory;
  }

  void retain() {
    holders.incrementAndGet();
  }

  void release() {
    if (holders.decrementAndGet() == 0) {
      free.run();
    }
  }
}
