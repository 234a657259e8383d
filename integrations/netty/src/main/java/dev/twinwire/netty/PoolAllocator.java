package dev.twinwire.netty;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A loop's allocator, and its channels' unless the user sets another. Large direct buffers come
 * from the worker's pool. Netty's default allocator serves the small ones, which are copied anyway,
 * and every request that the pool cannot: on another thread, after the loop's end, or near the pin
 * limit.
 */
final class PoolAllocator extends AbstractByteBufAllocator {
  /** From this size on, a buffer is worth a write of its own, straight from its memory. */
  static final int LARGE_BYTES = 32 * 1024;

  /** The pool maps and unmaps a larger buffer for itself, which costs more than it saves. */
  private static final int LARGEST_BYTES = 1024 * 1024;

  private final Twinwire twinwire;
  private final Supplier<@Nullable Worker> usableWorker;

  /** Half of the limit. The rest stays for connections, whatever the application holds on to. */
  private final long mostPinnedBytes;

  /** The supplier gives the worker if the calling thread may use it, and else null. */
  PoolAllocator(Twinwire twinwire, Supplier<@Nullable Worker> usableWorker) {
    super(true);
    this.twinwire = twinwire;
    this.usableWorker = usableWorker;
    mostPinnedBytes =
        Math.min(twinwire.settings().pinLimitBytes(), twinwire.host().pinLimitBytes()) / 2;
  }

  /** Returns whether the application may have more of the pool's memory. */
  boolean hasRoom() {
    return twinwire.pinnedBytes() <= mostPinnedBytes;
  }

  /** Returns a full buffer that owns the memory, and names the allocator as its own. */
  ByteBuf wrap(Buffer memory, ByteBufAllocator allocator) {
    return toLeakAwareBuffer(new PoolByteBuf(allocator, this, memory, Integer.MAX_VALUE));
  }

  @Nullable Buffer tryAllocate(int bytes) {
    Worker worker = bytes < LARGE_BYTES || bytes > LARGEST_BYTES ? null : usableWorker.get();
    if (worker == null || twinwire.pinnedBytes() + bytes > mostPinnedBytes) {
      return null;
    }
    try {
      return worker.allocate(bytes);
    } catch (LimitException _) {
      return null;
    }
  }

  @Override
  protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
    Buffer memory = tryAllocate(initialCapacity);
    return memory == null
        ? DEFAULT.directBuffer(initialCapacity, maxCapacity)
        : toLeakAwareBuffer(new PoolByteBuf(this, this, memory, maxCapacity).clear());
  }

  @Override
  protected ByteBuf newHeapBuffer(int initialCapacity, int maxCapacity) {
    return DEFAULT.heapBuffer(initialCapacity, maxCapacity);
  }

  @Override
  public boolean isDirectBufferPooled() {
    return DEFAULT.isDirectBufferPooled();
  }
}
