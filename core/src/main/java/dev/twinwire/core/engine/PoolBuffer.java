package dev.twinwire.core.engine;

import dev.twinwire.Buffer;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One allocation's handle. It is never reused, so a second free cannot hit the block's next owner.
 */
final class PoolBuffer implements Buffer {
  private final Door door;
  private final Counters counters;
  private final MemorySegment segment;
  private @Nullable Block block;

  PoolBuffer(Door door, Counters counters, Block block) {
    this.door = door;
    this.counters = counters;
    this.block = block;
    segment = block.segment();
    counters.add(Counter.LIVE_BUFFERS, 1);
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
    door.checkThread();
    Block freed = block;
    if (freed == null) {
      throw new IllegalStateException("this buffer has already been freed; close it once");
    }
    block = null;
    counters.add(Counter.LIVE_BUFFERS, -1);
    if (!door.isClosed()) {
      freed.free();
    }
  }
}
