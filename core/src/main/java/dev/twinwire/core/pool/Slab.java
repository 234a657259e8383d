package dev.twinwire.core.pool;

import dev.twinwire.core.pin.PinnedRange;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.Mapping;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A registered mapping, and which of its blocks are unused. */
final class Slab {
  final BufferPool pool;
  final MemorySegment memory;
  final long start;
  private final long end;
  final PinnedRange pins;
  final long blockBytes;

  /** Its place among all slabs, in the order of their making. */
  final Chain.Link<Slab> member = new Chain.Link<>(this);

  /** Its place among the slabs of its size class that have an unused block. */
  final Chain.Link<Slab> vacancy = new Chain.Link<>(this);

  /** Whether it has been idle since the last trim. */
  boolean stale;

  /** Whether it stays when it is idle, though it is above the largest class. */
  boolean recurring;

  boolean keptMapped;

  /** The pool, until it destroys this, and each block that may outlive the pool. */
  private final AtomicInteger mappingUsers = new AtomicInteger(1);

  private final Mapping mapping;
  private final Block[] blocks;
  private final int[] unused;
  private final int shift;
  private int unusedCount;

  Slab(BufferPool pool, Mapping mapping, PinnedRange pins, long blockBytes) {
    this.pool = pool;
    this.mapping = mapping;
    this.memory = mapping.segment();
    this.start = memory.address();
    this.end = start + memory.byteSize();
    this.pins = pins;
    this.blockBytes = blockBytes;
    // Rounding up gives a large slab's only block the index 0 throughout.
    shift = Long.SIZE - Long.numberOfLeadingZeros(blockBytes - 1);
    unusedCount = (int) (memory.byteSize() / blockBytes);
    blocks = new Block[unusedCount];
    unused = new int[unusedCount];
    Arrays.setAll(unused, i -> unused.length - 1 - i);
  }

  Block take() {
    int index = unused[--unusedCount];
    if (blocks[index] == null) {
      blocks[index] = new Block(this, index * blockBytes);
    }
    stale = false;
    return blocks[index];
  }

  void put(Block block) {
    unused[unusedCount++] = (int) (block.offset() >>> shift);
  }

  boolean isFull() {
    return unusedCount == 0;
  }

  boolean isIdle() {
    return unusedCount == unused.length;
  }

  boolean contains(long address) {
    return address >= start && address < end;
  }

  /** Returns the block around an address in this slab; null if it was never handed out. */
  @Nullable Block blockAt(long address) {
    return blocks[(int) ((address - start) >>> shift)];
  }

  List<Block> blocksInUse() {
    return Arrays.stream(blocks)
        .filter(b -> b != null && ((b.owned && !b.lasting) || b.holds > 0))
        .toList();
  }

  /** Deregisters before it unmaps, so the device never holds pages that have a new owner. */
  void destroy() {
    pins.unpin();
    releaseMapping();
  }

  void retainMapping() {
    mappingUsers.incrementAndGet();
  }

  void releaseMapping() {
    if (mappingUsers.decrementAndGet() > 0) {
      return;
    }
    try {
      if (!keptMapped) {
        mapping.close();
      }
    } catch (IllegalStateException e) {
      Log.error("pool memory is still in a native call after it was freed, and stays mapped", e);
    }
  }
}
