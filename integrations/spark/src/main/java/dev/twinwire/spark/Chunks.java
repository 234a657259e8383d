package dev.twinwire.spark;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.SharedWorker;
import java.lang.foreign.Arena;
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
    Buffer buffer = fromPool(bytes);
    if (buffer != null) {
      heldBytes.addAndGet(bytes);
      return new Chunk(
          buffer.segment(),
          () -> {
            buffer.close();
            poolRoom.addAndGet(bytes);
            heldBytes.addAndGet(-bytes);
          });
    }
    Arena arena = Arena.ofShared();
    Chunk chunk =
        new Chunk(
            arena.allocate(bytes),
            () -> {
              arena.close();
              heldBytes.addAndGet(-bytes);
            });
    heldBytes.addAndGet(bytes);
    return chunk;
  }

  private @Nullable Buffer fromPool(long bytes) {
    try {
      if (poolRoom.addAndGet(-bytes) >= 0) {
        return worker.allocate(bytes);
      }
    } catch (LimitException _) {
      // Others have pinned more than was left for them.
    }
    poolRoom.addAndGet(bytes);
    return null;
  }

  /** Returns the size of all chunks that have not been freed. */
  long heldBytes() {
    return heldBytes.get();
  }
}
