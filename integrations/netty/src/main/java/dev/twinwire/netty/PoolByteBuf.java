package dev.twinwire.netty;

import dev.twinwire.Buffer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledDirectByteBuf;
import io.netty.util.internal.CleanableDirectBuffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A buffer in a worker's pool. Any thread may use and release it, also after the worker's end. */
final class PoolByteBuf extends UnpooledDirectByteBuf {
  private record Block(ByteBuffer buffer, Runnable free) implements CleanableDirectBuffer {
    @Override
    public void clean() {
      free.run();
    }
  }

  private final PoolAllocator pool;

  /** The superclass frees the memory that it moves to, but not the memory that it began with. */
  private @Nullable Buffer first;

  PoolByteBuf(ByteBufAllocator allocator, PoolAllocator pool, Buffer memory, int maxCapacity) {
    super(allocator, view(memory), maxCapacity);
    this.pool = pool;
    first = memory;
  }

  private static ByteBuffer view(Buffer memory) {
    memory.outliveWorker();
    return memory.segment().asByteBuffer();
  }

  /** Returns whether a buffer is pool memory that nobody but its holder may touch. */
  static boolean isSoleReference(ByteBuf buffer) {
    ByteBuf root = buffer;
    while (root.unwrap() != null) {
      root = root.unwrap();
    }
    if (!(root instanceof PoolByteBuf) || root.refCnt() != 1) {
      return false;
    }
    // The count does not move behind an unreleasable view, whose memory the user keeps.
    buffer.retain();
    boolean counted = root.refCnt() == 2;
    buffer.release();
    return counted;
  }

  @Override
  public ByteBuf capacity(int newCapacity) {
    if (newCapacity != capacity()) {
      super.capacity(newCapacity);
      freeFirst();
    }
    return this;
  }

  @Override
  protected CleanableDirectBuffer allocateDirectBuffer(int capacity) {
    Buffer memory = pool.tryAllocate(capacity);
    if (memory != null) {
      return new Block(view(memory), memory::close);
    }
    ByteBuf ordinary = ByteBufAllocator.DEFAULT.directBuffer(capacity, capacity);
    return new Block(ordinary.nioBuffer(0, capacity), ordinary::release);
  }

  @Override
  protected void deallocate() {
    super.deallocate();
    freeFirst();
  }

  private void freeFirst() {
    if (first != null) {
      first.close();
      first = null;
    }
  }
}
