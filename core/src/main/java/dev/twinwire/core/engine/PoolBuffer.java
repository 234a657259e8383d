package dev.twinwire.core.engine;

import dev.twinwire.Buffer;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * One allocation's handle. It is never reused, so a second free cannot hit the block's next owner.
 */
final class PoolBuffer implements Buffer {
  private static final VarHandle FREED =
      ConstantBootstraps.fieldVarHandle(
          MethodHandles.lookup(), "freed", VarHandle.class, PoolBuffer.class, boolean.class);

  private final Engine engine;
  private final Block block;
  private final MemorySegment segment;

  private volatile boolean freed;
  private boolean lasting;

  PoolBuffer(Engine engine, Block block) {
    this.engine = engine;
    this.block = block;
    segment = block.segment();
    engine.counters.add(Counter.LIVE_BUFFERS, 1);
  }

  @Override
  public MemorySegment segment() {
    return segment;
  }

  void keepMapped() {
    block.keepMapped();
  }

  @Override
  public void outliveWorker() {
    engine.door.checkOpen();
    if (freed) {
      throw new IllegalStateException("this buffer has already been freed");
    }
    if (!lasting) {
      lasting = true;
      block.outlivePool();
    }
  }

  @Override
  public void close() {
    if ((boolean) FREED.getAndSet(this, true)) {
      throw new IllegalStateException("this buffer has already been freed; close it once");
    }
    if (lasting) {
      block.letMappingGo();
    }
    if (engine.door.isOwner()) {
      release();
    } else {
      engine.errands.free(this);
    }
  }

  /** Gives its block back, on the worker's thread. */
  void release() {
    engine.counters.add(Counter.LIVE_BUFFERS, -1);
    if (!engine.door.isClosed()) {
      block.free();
    }
  }
}
