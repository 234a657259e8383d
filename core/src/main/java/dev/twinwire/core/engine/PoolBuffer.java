package dev.twinwire.core.engine;

import dev.twinwire.Buffer;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One allocation's handle. It is never reused, so a second free cannot hit the block's next owner.
 */
final class PoolBuffer implements Buffer {
  private final Engine engine;
  private final MemorySegment segment;
  private @Nullable Block block;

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
    Objects.requireNonNull(block).keepMapped();
  }

  @Override
  public void close() {
    engine.checkThread();
    Block freed = block;
    if (freed == null) {
      throw new IllegalStateException("this buffer has already been freed; close it once");
    }
    block = null;
    engine.counters.add(Counter.LIVE_BUFFERS, -1);
    if (!engine.isClosed()) {
      freed.free();
    }
  }
}
