package dev.twinwire.core.pool;

import dev.twinwire.LimitException;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.pin.PinnedRange;
import dev.twinwire.core.pin.Registrar;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Allocates blocks of registered memory, all with the same rights. Single-threaded. */
public final class BufferPool {
  private static final int SMALLEST_SHIFT = 6;
  private static final int LARGEST_SHIFT = 20;
  private static final long LARGEST_CLASS = 1L << LARGEST_SHIFT;
  private static final int BLOCKS_PER_SLAB = 256;

  private final Host host;
  private final Registrar registrar;
  private final Pages pages;
  private final Set<Access> access;
  private final long pinLimitBytes;
  private final Counters counters;
  private final List<Chain<Slab>> vacancies = new ArrayList<>();
  private final Chain<Slab> slabs = new Chain<>();

  /** The idle slabs of {@link #allocateRecurring} that are above the largest class. */
  private final Chain<Slab> largeVacancies = new Chain<>();

  private final SlabIndex index = new SlabIndex();

  public BufferPool(
      Host host,
      Registrar registrar,
      Pages pages,
      Set<Access> access,
      long pinLimitBytes,
      Counters counters) {
    this.host = host;
    this.registrar = registrar;
    this.pages = pages;
    this.access = access;
    this.pinLimitBytes = pinLimitBytes;
    this.counters = counters;
    for (int shift = SMALLEST_SHIFT; shift <= LARGEST_SHIFT; shift++) {
      vacancies.add(new Chain<>());
    }
  }

  /**
   * Returns a block that is aligned to its size class or to a page, whichever is less.
   *
   * @throws LimitException if it takes more memory and that cannot be had
   */
  public Block allocate(long bytes) {
    Block block = allocateFromSlabs(bytes);
    if (block != null) {
      return block;
    }
    if (bytes > pinLimitBytes) {
      throw new LimitException(
          "cannot pin "
              + bytes
              + " bytes for a buffer: the limit is "
              + pinLimitBytes
              + " bytes; raise ulimit -l and Settings.pinLimitBytes, or use unregistered memory");
    }
    if (bytes > LARGEST_CLASS) {
      return take(newSlab(pages.roundUp(bytes), pages.roundUp(bytes)), bytes);
    }
    long blockBytes = 1L << (classOf(bytes) + SMALLEST_SHIFT);
    // Under a low limit, slabs shrink so that every class can have one.
    long share = Math.min(LARGEST_CLASS, Long.highestOneBit(pinLimitBytes / 32));
    long slabBytes = Math.max(blockBytes, Math.min(share, blockBytes * BLOCKS_PER_SLAB));
    Slab slab = newSlab(pages.roundUp(slabBytes), blockBytes);
    vacancies.get(classOf(bytes)).add(slab.vacancy);
    return take(slab, bytes);
  }

  /** Returns a block only if that takes no new slab. */
  public @Nullable Block allocateFromSlabs(long bytes) {
    Slab slab = bytes > LARGEST_CLASS ? null : vacancies.get(classOf(bytes)).first();
    return slab == null ? null : take(slab, bytes);
  }

  /** Returns a block from {@link #allocateRecurring} only if that takes no new slab. */
  public @Nullable Block allocateRecurringFromSlabs(long bytes) {
    if (bytes <= LARGEST_CLASS) {
      return allocateFromSlabs(bytes);
    }
    for (var link = largeVacancies.firstLink(); link != null; link = link.next()) {
      if (link.owner().blockBytes == recurringSize(bytes)) {
        return take(link.owner(), bytes);
      }
    }
    return null;
  }

  /**
   * Allocates a block of a size that is likely to be wanted again, so even a large one's slab is
   * kept when it is freed. Idle large slabs above {@code mostIdleBytes} go before a new one comes.
   */
  public Block allocateRecurring(long bytes, long mostIdleBytes) {
    if (bytes <= LARGEST_CLASS) {
      return allocate(bytes);
    }
    long idleBytes = 0;
    for (Slab slab : largeVacancies.toList().reversed()) {
      idleBytes += slab.blockBytes;
      if (idleBytes > mostIdleBytes) {
        destroy(slab);
      }
    }
    Slab slab = newSlab(recurringSize(bytes), recurringSize(bytes));
    slab.recurring = true;
    return take(slab, bytes);
  }

  /** Rounds up to one of four sizes for each power of two. */
  private long recurringSize(long bytes) {
    long step = Long.highestOneBit(bytes) / 4;
    return pages.roundUp(Math.ceilDiv(bytes, step) * step);
  }

  /**
   * Returns the block that a range of real addresses lies in; null if it is not pool memory.
   *
   * @throws IllegalStateException if it is pool memory but no live buffer's
   */
  public @Nullable Block find(long address, long length) {
    Slab slab = index.find(address);
    if (slab == null) {
      return null;
    }
    Block block = slab.blockAt(address);
    if (block == null
        || !block.owned
        || address - slab.start - block.offset() + length > block.length) {
      throw new IllegalStateException(
          "this memory belongs to a buffer that has been freed; close a buffer after its last use");
    }
    return block;
  }

  /** Returns to the host the slabs that have been idle since the previous trim. */
  public void trim() {
    for (var link = slabs.firstLink(); link != null; ) {
      Slab slab = link.owner();
      link = link.next();
      if (slab.stale) {
        destroy(slab);
      } else {
        slab.stale = slab.isIdle();
      }
    }
  }

  /** Returns one idle slab to the host, if there is one. */
  public boolean releaseIdleSlab() {
    for (var link = slabs.firstLink(); link != null; link = link.next()) {
      if (link.owner().isIdle()) {
        destroy(link.owner());
        return true;
      }
    }
    return false;
  }

  /** Destroys every slab, and returns the sizes of the blocks that were still in use. */
  public List<Long> close() {
    List<Long> left = new ArrayList<>();
    for (Slab slab : slabs.toList()) {
      slab.blocksInUse().forEach(block -> left.add(block.length));
      destroy(slab);
    }
    return left;
  }

  void free(Block block) {
    if (!block.owned) {
      throw new IllegalStateException("a pool block is freed twice");
    }
    block.owned = false;
    if (block.holds == 0) {
      recycle(block);
    } else {
      counters.hit(Probe.FREED_IN_FLIGHT);
    }
  }

  void recycle(Block block) {
    Slab slab = block.slab;
    slab.put(block);
    if (slab.recurring) {
      largeVacancies.add(slab.vacancy);
    } else if (slab.blockBytes > LARGEST_CLASS) {
      destroy(slab);
    } else if (!slab.vacancy.isLinked()) {
      vacancies.get(classOf(slab.blockBytes)).add(slab.vacancy);
    }
  }

  private static Block take(Slab slab, long bytes) {
    Block block = slab.take();
    if (slab.isFull()) {
      slab.vacancy.unlink();
    }
    block.owned = true;
    block.lasting = false;
    block.length = bytes;
    return block;
  }

  private static int classOf(long bytes) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, bytes - 1) >>> SMALLEST_SHIFT);
  }

  private Slab newSlab(long slabBytes, long blockBytes) {
    Mapping mapping;
    try {
      mapping = host.map(slabBytes);
    } catch (TransportException e) {
      throw new LimitException(
          "no memory for a buffer: " + e.getMessage() + "; free buffers first");
    }
    PinnedRange pins = null;
    try {
      pins = PinnedRange.of(registrar, pages, mapping.segment(), true, access);
    } finally {
      if (pins == null) {
        mapping.close();
      }
    }
    if (pins == null) {
      throw registrar.refusal("a buffer", slabBytes);
    }
    Slab slab = new Slab(this, mapping, pins, blockBytes);
    slabs.add(slab.member);
    index.add(slab);
    counters.add(Counter.BUFFER_BYTES, slabBytes);
    return slab;
  }

  private void destroy(Slab slab) {
    slab.member.unlink();
    slab.vacancy.unlink();
    index.remove(slab);
    counters.add(Counter.BUFFER_BYTES, -slab.memory.byteSize());
    slab.destroy();
  }
}
