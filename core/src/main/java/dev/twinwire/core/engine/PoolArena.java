package dev.twinwire.core.engine;

import dev.twinwire.Buffer;
import dev.twinwire.core.util.Chain;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongFunction;

/**
 * An arena over pool buffers. Its segments have its own scope, so a use after the close throws,
 * while requests hold the blocks underneath and so outlast it safely.
 */
final class PoolArena implements Arena {
  private static final long LARGEST_ALIGNMENT = 4096;

  /** Its place among the worker's open arenas. */
  final Chain.Link<PoolArena> link = new Chain.Link<>(this);

  private final Arena lifetime;
  private final LongFunction<Buffer> allocator;
  private final Queue<Buffer> buffers = new ArrayDeque<>();
  private boolean outlivedWorker;

  /** Takes ownership of an arena, which lends its scope and its rules on threads. */
  PoolArena(Arena lifetime, LongFunction<Buffer> allocator) {
    this.lifetime = lifetime;
    this.allocator = allocator;
  }

  @Override
  @SuppressWarnings("restricted") // The view dies before the buffer is freed.
  public MemorySegment allocate(long byteSize, long byteAlignment) {
    if (Long.bitCount(byteAlignment) != 1
        || byteAlignment < 0
        || byteAlignment > LARGEST_ALIGNMENT) {
      throw new IllegalArgumentException(
          "alignment must be a power of two up to 4096, not " + byteAlignment);
    }
    if (byteSize < 0) {
      throw new IllegalArgumentException("size must not be negative: " + byteSize);
    }
    Buffer buffer = allocator.apply(Math.max(byteSize, byteAlignment));
    try {
      MemorySegment view = buffer.segment().reinterpret(byteSize, lifetime, null).fill((byte) 0);
      buffers.add(buffer);
      return view;
    } catch (RuntimeException e) {
      buffer.close();
      throw e;
    }
  }

  @Override
  public MemorySegment.Scope scope() {
    return lifetime.scope();
  }

  /**
   * Ends its scope before the pool is unmapped, so that a later access throws and does not crash.
   */
  void onWorkerClosed() {
    outlivedWorker = true;
    lifetime.close();
  }

  @Override
  public void close() {
    if (!outlivedWorker) {
      lifetime.close();
    }
    link.unlink();
    for (Buffer buffer = buffers.poll(); buffer != null; buffer = buffers.poll()) {
      buffer.close();
    }
  }
}
