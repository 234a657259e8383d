package dev.twinwire.core.cache;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.pin.Registrar;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Chain;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lends out registrations, and keeps idle ones for reuse, least recently used first out. Entries in
 * use are never evicted, and count against the limits. Single-threaded, but for {@link
 * #invalidate}.
 *
 * <p>An idle entry does not keep an automatic arena alive. The entries of closed arenas are swept
 * within a second.
 */
public final class RegistrationCache {
  private final Registrar registrar;
  private final Pages pages;
  private final long maxBytes;
  private final int maxEntries;
  private final Counters counters;
  private final Invalidations invalidations = new Invalidations();
  private final Chain<Registration> idle = new Chain<>();
  private final Chain<Registration> doomed = new Chain<>();
  private final Chain<Registration> all = new Chain<>();
  private final Map<MemorySegment.Scope, Map<Use, RangeIndex>> spaces = new WeakHashMap<>();
  private long bytes;

  public RegistrationCache(
      Registrar registrar, Pages pages, long maxBytes, int maxEntries, Counters counters) {
    this.registrar = registrar;
    this.pages = pages;
    this.maxBytes = maxBytes;
    this.maxEntries = maxEntries;
    this.counters = counters;
  }

  /** Returns the longest range that fits in one entry; 0 if the cache is switched off. */
  public long longestRange() {
    long fits = (maxBytes / pages.pageBytes() - 1) * pages.pageBytes();
    return maxEntries == 0 ? 0 : Math.clamp(fits, 0, pages.regionBytes());
  }

  /**
   * Lends a registration that covers a range, of at most {@link #longestRange} bytes, of a live
   * native segment; null if there is no room or the device refuses.
   */
  public @Nullable Registration acquire(MemorySegment memory, long offset, long length, Use use) {
    applyInvalidations();
    long start = memory.address() + offset;
    Map<Use, RangeIndex> space = spaces.get(Scopes.of(memory));
    Registration entry = space == null ? null : lookUp(space, start, start + length, use);
    counters.add(entry == null ? Counter.CACHE_MISSES : Counter.CACHE_HITS, 1);
    if (entry == null) {
      entry = create(memory, start, start + length, use);
    }
    if (entry != null) {
      entry.link.unlink();
      entry.users++;
    }
    return entry;
  }

  /** Takes back what {@link #acquire} lent. */
  public void release(Registration entry) {
    if (--entry.users > 0) {
      return;
    }
    if (entry.index == null) {
      doomed.add(entry.link);
    } else {
      entry.pin.region().suspend();
      idle.add(entry.link);
    }
  }

  /** Makes later lookups miss whatever overlaps the memory. Any thread; only marks and queues. */
  public void invalidate(MemorySegment memory) {
    if (memory.isNative() && memory.byteSize() > 0) {
      invalidations.offer(memory);
    }
  }

  /** Deregisters the entries that were invalidated and are idle. */
  public void reap() {
    applyInvalidations();
    for (Registration entry = doomed.first(); entry != null; entry = doomed.first()) {
      destroy(entry);
    }
  }

  /** Deregisters the idle entries whose scope has ended. */
  public void sweep() {
    for (var link = idle.firstLink(); link != null; ) {
      Registration entry = link.owner();
      link = link.next();
      if (entry.index != null && entry.index.isDead()) {
        counters.hit(Probe.DEAD_SCOPE_SWEPT);
        destroy(entry);
      }
    }
  }

  /** Gives up one entry that is not in use, if there is one. */
  public boolean evictOne() {
    Registration entry = doomed.isEmpty() ? idle.first() : doomed.first();
    if (entry == null) {
      return false;
    }
    counters.add(Counter.CACHE_EVICTIONS, entry.index == null ? 0 : 1);
    destroy(entry);
    return true;
  }

  /** Returns what its entries take of the pin budget. */
  public long bytes() {
    return bytes;
  }

  private @Nullable Registration lookUp(Map<Use, RangeIndex> space, long start, long end, Use use) {
    for (int i = Use.WEAKEST_FIRST.indexOf(use); i < Use.WEAKEST_FIRST.size(); i++) {
      RangeIndex index = space.get(Use.WEAKEST_FIRST.get(i));
      Registration entry = index == null ? null : index.covering(start, end);
      if (entry != null) {
        if (entry.users > 0 || entry.pin.region().resume()) {
          return entry;
        }
        retire(entry);
      }
    }
    return null;
  }

  /**
   * Registers the range, joined with the entries that it overlaps as far as the segment reaches.
   */
  private @Nullable Registration create(MemorySegment memory, long start, long end, Use use) {
    MemorySegment.Scope scope = Scopes.of(memory);
    RangeIndex index =
        spaces
            .computeIfAbsent(scope, _ -> new EnumMap<>(Use.class))
            .computeIfAbsent(use, _ -> new RangeIndex(scope));
    List<Registration> overlapped = index.overlapping(start, end);
    if (!overlapped.isEmpty()) {
      long low = Math.clamp(overlapped.getLast().pin.start(), memory.address(), start);
      long high =
          Math.clamp(overlapped.getFirst().pin.end(), end, memory.address() + memory.byteSize());
      if (high - low <= longestRange()) {
        start = low;
        end = high;
      }
      overlapped.forEach(this::retire);
    }
    long cost = pages.worstCost(end - start);
    while (all.size() >= maxEntries || bytes + cost > maxBytes) {
      if (!evictOne()) {
        return null;
      }
    }
    Pin pin =
        registrar.pin(memory.asSlice(start - memory.address(), end - start), use.access(), cost);
    if (pin == null) {
      return null;
    }
    Registration entry = new Registration(pin);
    index.add(entry);
    all.add(entry.member);
    bytes += cost;
    counters.add(Counter.CACHE_ENTRIES, 1);
    return entry;
  }

  private void applyInvalidations() {
    Invalidations.Range range = invalidations.takeAll();
    if (range != null && range.isOverflow()) {
      all.toList().forEach(this::invalidate);
      return;
    }
    for (; range != null; range = range.below()) {
      for (RangeIndex index : spaces.getOrDefault(range.scope().get(), Map.of()).values()) {
        index.overlapping(range.start(), range.end()).forEach(this::invalidate);
      }
    }
  }

  private void invalidate(Registration entry) {
    if (entry.users > 0) {
      counters.hit(Probe.INVALIDATED_WHILE_IN_USE);
    }
    retire(entry);
  }

  /** Hides an entry from lookups. It is deregistered later, when nobody uses it. */
  private void retire(Registration entry) {
    if (entry.index == null) {
      return;
    }
    entry.index.remove(entry);
    if (entry.users == 0) {
      entry.link.unlink();
      doomed.add(entry.link);
    }
  }

  private void destroy(Registration entry) {
    retire(entry);
    entry.link.unlink();
    entry.member.unlink();
    bytes -= entry.pin.cost();
    counters.add(Counter.CACHE_ENTRIES, -1);
    registrar.unpin(entry.pin);
  }
}
