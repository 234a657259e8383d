package dev.twinwire.memory.server;

import dev.twinwire.memory.wire.Location;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.spi.Mapping;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Places one space's blocks. Small ones share extents that grow with the space, so the number of
 * keys follows the bytes stored and not the tags; a large one has an extent to itself.
 */
final class Heap {
  private static final long OWN_EXTENT_BYTES = 1 << 20;
  private static final long MIN_SHARED_BYTES = 16 << 10;
  private static final long MAX_SHARED_BYTES = 8 << 20;

  /** Pages that have left the heap, to be unmapped once no key reaches them. */
  record Retired(long extent, Mapping pages) {}

  private record Extent(Mapping pages, boolean shared) {}

  private final Capacity capacity;
  private final Map<Long, Extent> extents = new LinkedHashMap<>();
  private final Holes holes = new Holes();
  private final List<Retired> retired = new ArrayList<>();
  private long lastExtent;
  private long sharedBytes;

  Heap(Capacity capacity) {
    this.capacity = capacity;
  }

  /** Returns zeroed memory. */
  Location allocate(long bytes) {
    if (bytes == 0) {
      return Location.NOWHERE;
    }
    if (bytes >= OWN_EXTENT_BYTES) {
      return allocateExtent(bytes);
    }
    Location fit = holes.take(bytes);
    return fit != null ? fit : grow(bytes);
  }

  /** Returns zeroed memory that shares its extent with nothing. */
  Location allocateExtent(long bytes) {
    return add(new Extent(capacity.map(bytes), false));
  }

  /** Returns a number that no extent of this space has had or will have. */
  long newExtentNumber() {
    return ++lastExtent;
  }

  void free(Location location, long bytes) {
    if (bytes == 0) {
      return;
    }
    Extent extent = extent(location.extent());
    long extentBytes = extent.pages.segment().byteSize();
    if (extent.shared) {
      slice(location, bytes).fill((byte) 0);
      if (!holes.give(location, bytes, extentBytes)) {
        return;
      }
      sharedBytes -= extentBytes;
    }
    extents.remove(location.extent());
    retired.add(new Retired(location.extent(), extent.pages));
  }

  /** Hands over the extents that have become empty. They stay charged until they are unmapped. */
  List<Retired> takeRetired() {
    List<Retired> taken = List.copyOf(retired);
    retired.clear();
    return taken;
  }

  MemorySegment memory(long extent) {
    return extent(extent).pages.segment();
  }

  MemorySegment slice(Location location, long bytes) {
    return memory(location.extent()).asSlice(location.offset(), bytes);
  }

  private Location grow(long bytes) {
    // Room for later blocks is taken sparingly from a server that is filling up.
    long ahead =
        Math.min(
            Math.clamp(sharedBytes / 2, MIN_SHARED_BYTES, MAX_SHARED_BYTES), capacity.free() / 8);
    Mapping pages = capacity.map(Math.max(bytes, ahead));
    long extentBytes = pages.segment().byteSize();
    Location start = add(new Extent(pages, true));
    sharedBytes += extentBytes;
    if (extentBytes > bytes) {
      holes.give(start.plus(bytes), extentBytes - bytes, extentBytes);
    }
    return start;
  }

  private Location add(Extent extent) {
    long number = newExtentNumber();
    extents.put(number, extent);
    return new Location(number, 0);
  }

  private Extent extent(long number) {
    Extent extent = extents.get(number);
    if (extent == null) {
      throw Protocol.violation("this space has no extent " + number);
    }
    return extent;
  }
}
