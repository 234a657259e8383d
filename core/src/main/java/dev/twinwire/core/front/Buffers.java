package dev.twinwire.core.front;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The live buffers and arenas. The worker keeps a freed buffer for the requests that it has; this
 * class keeps it for those that wait to start. Progress thread only.
 */
final class Buffers {
  private final TreeMap<Long, FrontBuffer> byAddress = new TreeMap<>();
  private final Set<FrontArena> arenas = new LinkedHashSet<>();

  FrontBuffer add(FrontBuffer buffer) {
    if (buffer.segment().byteSize() > 0) {
      byAddress.put(buffer.segment().address(), buffer);
    }
    return buffer;
  }

  List<FrontBuffer> hold(List<MemorySegment> parts) {
    List<FrontBuffer> held = new ArrayList<>(0);
    for (MemorySegment part : parts) {
      FrontBuffer buffer = containing(part);
      if (buffer != null) {
        buffer.holders++;
        held.add(buffer);
      }
    }
    return held;
  }

  void release(FrontBuffer buffer) {
    if (--buffer.holders == 0) {
      byAddress.remove(buffer.segment().address(), buffer);
      buffer.bare.close();
    }
  }

  /** Replaces arenas' segments by the pool's own views, which outlive the arenas. */
  List<MemorySegment> resolve(List<MemorySegment> parts) {
    if (arenas.isEmpty() || parts.isEmpty()) {
      return parts;
    }
    return parts.size() == 1
        ? List.of(resolve(parts.getFirst()))
        : parts.stream().map(this::resolve).toList();
  }

  MemorySegment resolve(MemorySegment part) {
    FrontBuffer buffer = containing(part);
    if (buffer == null || !part.scope().equals(buffer.arenaScope)) {
      return part;
    }
    MemorySegment whole = buffer.segment();
    MemorySegment view = whole.asSlice(part.address() - whole.address(), part.byteSize());
    return part.isReadOnly() ? view.asReadOnly() : view;
  }

  private @Nullable FrontBuffer containing(MemorySegment part) {
    Map.Entry<Long, FrontBuffer> below =
        part.isNative() ? byAddress.floorEntry(part.address()) : null;
    if (below == null) {
      return null;
    }
    long end = part.address() - below.getKey() + part.byteSize();
    return end <= below.getValue().segment().byteSize() ? below.getValue() : null;
  }

  FrontArena open(FrontArena arena) {
    arenas.add(arena);
    return arena;
  }

  void forget(FrontArena arena) {
    arenas.remove(arena);
  }

  /** Ends the scopes of arenas left open, so that their segments cannot reach unmapped pages. */
  void closeArenas() {
    arenas.forEach(FrontArena::outliveWorker);
  }
}
