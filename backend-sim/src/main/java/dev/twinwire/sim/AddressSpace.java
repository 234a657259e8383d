package dev.twinwire.sim;

import dev.twinwire.sim.Pages.State;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One process's virtual addresses and the real memory behind them. Both are reused eagerly. */
final class AddressSpace {
  private static final long FIRST_ADDRESS = 0x7000_0000_0000L;
  private static final long MAX_BYTES = 1L << 40;
  private static final long MAX_SPARE_BYTES = 128L << 20;
  private static final int MAX_SPARES = 256;

  final int pageBytes;

  private final World world;
  private final SimNode node;

  /** Only for lookup and disposal: its order must decide nothing. */
  private final TreeMap<Long, Pages> byRealAddress = new TreeMap<>();

  private final Map<Long, ArrayDeque<Long>> freeRanges = new HashMap<>();
  private final List<Pages> spares = new ArrayList<>();
  private long spareBytes;
  private long nextAddress;
  private long generations;

  AddressSpace(World world, SimNode node) {
    this.world = world;
    this.node = node;
    pageBytes = node.profile().pageBytes();
    nextAddress = FIRST_ADDRESS + ((long) node.index() << 32);
  }

  /** Returns the virtual address of the range of this size that was freed last, or a new one. */
  long reserve(long capacity) {
    ArrayDeque<Long> free = freeRanges.get(capacity);
    if (free != null && !free.isEmpty()) {
      return free.removeLast();
    }
    return reserveUnused(capacity);
  }

  /** Returns a virtual address that nothing has had. */
  long reserveUnused(long capacity) {
    long address = nextAddress;

    nextAddress += capacity + pageBytes;
    return address;
  }

  long roundUp(long bytes) {
    return (bytes + pageBytes - 1) & -pageBytes;
  }

  void unreserve(long address, long capacity) {
    freeRanges.computeIfAbsent(capacity, _ -> new ArrayDeque<>()).add(address);
  }

  @SuppressWarnings("MustBeClosedChecker") // The pages' tenant owns it.
  Arena newScope() {
    return world.settings.singleThreaded() ? Arena.ofConfined() : Arena.ofShared();
  }

  Pages map(long bytes) {
    Pages pages = fresh(bytes, pageBytes);
    return lease(pages, bytes, newScope(), "mapping");
  }

  void unmap(Pages pages) {
    pages.arena.close();
    endLease(pages, "mapping");
    retire(pages);
  }

  /** Takes the spare pages that were freed last and are large enough, as malloc would. */
  Pages allocate(long bytes, long alignment, Arena arena) {
    for (int i = spares.size() - 1; i >= 0 && alignment <= pageBytes; i--) {
      if (spares.get(i).capacity >= bytes) {
        Pages pages = spares.remove(i);
        spareBytes -= pages.capacity;
        NativeHeap.view(pages.realAddress, bytes).fill((byte) 0);
        return lease(pages, bytes, arena, "arena");
      }
    }
    return lease(fresh(bytes, Math.max(alignment, pageBytes)), bytes, arena, "arena");
  }

  void free(Pages pages, String how) {
    endLease(pages, how);
    pages.state = State.SPARE;
    spares.add(pages);
    spareBytes += pages.capacity;
    while (spares.size() > MAX_SPARES || (spareBytes > MAX_SPARE_BYTES && spares.size() > 1)) {
      Pages oldest = spares.removeFirst();
      spareBytes -= oldest.capacity;
      retire(oldest);
    }
  }

  /** Returns the simulator's pages that hold this real address, if any do. */
  @Nullable Pages find(long realAddress) {
    Map.Entry<Long, Pages> entry = byRealAddress.floorEntry(realAddress);
    return entry != null && realAddress - entry.getKey() < entry.getValue().capacity
        ? entry.getValue()
        : null;
  }

  void unpin(Pages pages) {
    pages.pins--;
    freeIfUnused(pages);
  }

  void dispose() {
    for (Pages pages : byRealAddress.values()) {
      if (pages.state != State.IN_USE || endScope(pages.arena)) {
        pages.state = State.FREED;
        NativeHeap.free(pages.allocation);
      }
    }
    byRealAddress.clear();
    spares.clear();
  }

  private static boolean endScope(Arena arena) {
    try {
      if (arena.scope().isAlive()) {
        arena.close();
      }
      return true;
    } catch (IllegalStateException | WrongThreadException e) {
      return false; // Another thread can still reach the memory: a leak is better than a crash.
    }
  }

  private Pages fresh(long bytes, long alignment) {
    long capacity = roundUp(Math.max(1, bytes));
    long allocation = bytes > MAX_BYTES ? 0 : NativeHeap.allocate(capacity + alignment);
    if (allocation == 0) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES, "cannot map " + bytes + " bytes");
    }
    long realAddress = (allocation + alignment - 1) & -alignment;
    Pages pages = new Pages(allocation, realAddress, reserve(capacity), capacity);
    byRealAddress.put(realAddress, pages);
    return pages;
  }

  private Pages lease(Pages pages, long bytes, Arena arena, String how) {
    pages.state = State.IN_USE;
    pages.generation = ++generations;
    pages.bytes = bytes;
    pages.arena = arena;
    pages.holds = 0;
    node.trace(TraceEvent.Kind.MAP, pages.virtualAddress, pages.generation, bytes, how);
    return pages;
  }

  private void endLease(Pages pages, String how) {
    node.trace(TraceEvent.Kind.UNMAP, pages.virtualAddress, pages.generation, pages.bytes, how);
    pages.generation = 0;
  }

  private void retire(Pages pages) {
    pages.state = State.RETIRED;
    unreserve(pages.virtualAddress, pages.capacity);
    freeIfUnused(pages);
  }

  private void freeIfUnused(Pages pages) {
    if (pages.state == State.RETIRED && pages.pins == 0) {
      pages.state = State.FREED;
      byRealAddress.remove(pages.realAddress);
      NativeHeap.free(pages.allocation);
    }
  }
}
