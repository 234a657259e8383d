package dev.twinwire.core.cache;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The door through which any thread invalidates memory. Offering takes no lock and calls nobody, so
 * it is safe under an allocator's lock. The queue is bounded: past its capacity, everything counts
 * as invalid.
 */
public final class Invalidations {
  static final int CAPACITY = 1024;

  /** A stack that only grows until it is taken whole, so each step is one compare-and-set. */
  private final AtomicReference<@Nullable Range> top = new AtomicReference<>();

  /** Queues a native segment's range. Any thread. */
  public void offer(MemorySegment memory) {
    WeakReference<MemorySegment.Scope> scope = new WeakReference<>(Scopes.of(memory));
    Range below;
    Range range;
    do {
      below = top.get();
      if (below != null && below.isOverflow()) {
        return;
      }
      int depth = below == null ? 1 : below.depth + 1;
      range =
          new Range(scope, memory.address(), memory.address() + memory.byteSize(), depth, below);
    } while (!top.compareAndSet(below, range));
  }

  /** Takes everything offered so far, latest first. */
  public @Nullable Range takeAll() {
    return top.get() == null ? null : top.getAndSet(null);
  }

  /** An invalid range, and those offered before it. */
  public record Range(
      WeakReference<MemorySegment.Scope> scope,
      long start,
      long end,
      int depth,
      @Nullable Range below) {
    /** Returns whether later offers may have been dropped. */
    public boolean isOverflow() {
      return depth > CAPACITY;
    }
  }
}
