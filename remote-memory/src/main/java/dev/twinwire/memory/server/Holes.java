package dev.twinwire.memory.server;

import dev.twinwire.memory.wire.Location;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The free ranges of a space's shared extents. Takes the best fit, and merges neighbours. */
final class Holes {
  private record Hole(Location start, long bytes) {}

  private final TreeMap<Location, Hole> byPlace = new TreeMap<>();
  private final TreeSet<Hole> bySize =
      new TreeSet<>(Comparator.comparingLong(Hole::bytes).thenComparing(Hole::start));

  /** Takes a range out of the smallest hole that fits it, if there is one. */
  @Nullable Location take(long bytes) {
    Hole hole = bySize.ceiling(new Hole(Location.NOWHERE, bytes));
    if (hole == null) {
      return null;
    }
    remove(hole);
    if (hole.bytes > bytes) {
      insert(new Hole(hole.start.plus(bytes), hole.bytes - bytes));
    }
    return hole.start;
  }

  /** Adds a range. Returns true, and forgets the extent, if that leaves all of it free. */
  boolean give(Location start, long bytes, long extentBytes) {
    Hole merged = new Hole(start, bytes);
    Hole after = byPlace.get(start.plus(bytes));
    if (after != null) {
      remove(after);
      merged = new Hole(start, bytes + after.bytes);
    }
    Map.Entry<Location, Hole> lower = byPlace.lowerEntry(start);
    if (lower != null && lower.getKey().plus(lower.getValue().bytes).equals(start)) {
      Hole before = lower.getValue();
      remove(before);
      merged = new Hole(before.start, before.bytes + merged.bytes);
    }
    if (merged.bytes == extentBytes) {
      return true;
    }
    insert(merged);
    return false;
  }

  private void insert(Hole hole) {
    byPlace.put(hole.start, hole);
    bySize.add(hole);
  }

  private void remove(Hole hole) {
    byPlace.remove(hole.start);
    bySize.remove(hole);
  }
}
