package dev.twinwire.spark;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.SharedWorker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Hands out chunks: pool memory while the pin limit has room, and else plain native memory, which
 * costs a copy.
 *
 * <p>It never waits for the pool. A task may hold one shuffle's blocks while it waits for
 * another's, and a block may be larger than the limit, so waiting could deadlock. Spark's limit on
 * bytes in flight is what bounds this memory.
 */
final class Chunks {
  private final SharedWorker worker;
  private final AtomicLong poolRoom;
  private final AtomicLong heldBytes = new AtomicLong();

  Chunks(SharedWorker worker, long pinLimitBytes) {
    this.worker = worker;
    // The rest is for the pool's rounding and for new connections, which fail if they cannot pin.
    poolRoom = new AtomicLong(pinLimitBytes / 4);
  }

  Chunk allocate(long bytes) {
    Chunk pooled = fromPool(bytes);
    return pooled != null ? pooled : unpinned(bytes);
  }

  private @Nullable Chunk fromPool(long bytes) {
    try {
      if (poolRoom.addAndGet(-bytes) >= 0) {
        Buffer buffer = worker.allocate(bytes);
        return counted(
            buffer.segment(),
            () -> {
              buffer.close();
              poolRoom.addAndGet(bytes);
            });
      }
    } catch (LimitException _) {
      // Others have pinned more than was left for them.
    }
    poolRoom.addAndGet(bytes);
    return null;
  }

  @SuppressWarnings("MustBeClosedChecker") // The chunk owns the arena.
  private Chunk unpinned(long bytes) {
    Arena arena = Arena.ofShared();
    return counted(arena.allocate(bytes), arena::close);
  }

  private Chunk counted(MemorySegment memory, Runnable free) {
    heldBytes.addAndGet(memory.byteSize());
    return new Chunk(
        memory,
        () -> {
          free.run();
          heldBytes.addAndGet(-memory.byteSize());
        });
  }

  /** Returns the size of all chunks that have not been freed. */
  long heldBytes() {
    return heldBytes.get();
  }
}
