package dev.twinwire.core.cache;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The entries of one space that have the same rights, by address. They never overlap. */
final class RangeIndex {
  private final WeakReference<MemorySegment.Scope> scope;
  private final TreeMap<Key, Registration> entries =
      new TreeMap<>(Comparator.comparingLong(key -> key.start));

  /** Reused for lookups, so that they allocate nothing. */
  private final Key probe = new Key(0);

  RangeIndex(MemorySegment.Scope scope) {
    this.scope = new WeakReference<>(scope);
  }

  boolean isDead() {
    MemorySegment.Scope owner = scope.get();
    return owner == null || !owner.isAlive();
  }

  /** Returns the entry that holds the whole range. */
  @Nullable Registration covering(long start, long end) {
    Registration entry = lastUpTo(start);
    return entry != null && entry.pin.end() >= end ? entry : null;
  }

  /** Returns the entries that share a byte with the range, from the highest address down. */
  List<Registration> overlapping(long start, long end) {
    List<Registration> found = new ArrayList<>();
    for (Registration entry = lastUpTo(end - 1);
        entry != null && entry.pin.end() > start;
        entry = lastUpTo(entry.pin.start() - 1)) {
      found.add(entry);
    }
    return found;
  }

  void add(Registration entry) {
    entries.put(new Key(entry.pin.start()), entry);
    entry.index = this;
  }

  void remove(Registration entry) {
    probe.start = entry.pin.start();
    entries.remove(probe);
    entry.index = null;
  }

  private @Nullable Registration lastUpTo(long address) {
    probe.start = address;
    Key key = entries.floorKey(probe);
    return key == null ? null : entries.get(key);
  }

  private static final class Key {
    private long start;

    Key(long start) {
      this.start = start;
    }
  }
}
