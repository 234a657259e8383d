package dev.twinwire.core.memory;

import dev.twinwire.LimitException;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Log;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The memory of a call's body that a handler borrows. It is the pool's, unless that would take the
 * last quarter of the pin budget, which peers must leave to the application and to new connections.
 * Then it is unpinned, and is filled by copying. The object is reused.
 */
public final class LentBody {
  private final Memory memory;
  private @Nullable Block block;
  private @Nullable Mapping mapping;
  private long length;

  public LentBody(Memory memory) {
    this.memory = memory;
  }

  /** Returns false if there is no memory. */
  public boolean allocate(long bytes) {
    length = bytes;
    if (bytes == 0) {
      return true;
    }
    block = pinned(bytes);
    if (block == null) {
      memory.counters.hit(Probe.LENT_BODY_UNPINNED);
      try {
        mapping = memory.host.map(memory.sizing.pages().roundUp(bytes));
      } catch (TransportException noMemory) {
        return false;
      }
    }
    return true;
  }

  /** Makes it the memory of a receive. */
  public void offerTo(Payload payload) {
    if (block != null) {
      payload.set(block.memory(), block.offset(), length, block);
    } else {
      payload.set(segment(), 0, length, null);
    }
  }

  public MemorySegment segment() {
    if (block != null) {
      return block.segment();
    }
    return mapping == null ? Payload.EMPTY : mapping.segment().asSlice(0, length);
  }

  public void free() {
    if (block != null) {
      block.free();
      block = null;
    } else if (mapping != null) {
      try {
        mapping.close();
      } catch (IllegalStateException e) {
        Log.error("a lent body is still in a native call after its answer, and stays mapped", e);
      }
      mapping = null;
    }
  }

  private @Nullable Block pinned(long bytes) {
    Block idle = memory.buffers.allocateRecurringFromSlabs(bytes);
    long limit = memory.budget.limit();
    if (idle != null || bytes > limit - limit / 4 - memory.budget.used()) {
      return idle;
    }
    try {
      return memory.buffers.allocateRecurring(bytes, memory.settings.maxCallBytes());
    } catch (LimitException refused) {
      return null;
    }
  }
}
