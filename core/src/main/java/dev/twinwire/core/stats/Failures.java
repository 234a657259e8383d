package dev.twinwire.core.stats;

import dev.twinwire.Status;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Counts by status. One thread writes, and any reads. */
final class Failures {
  /** Most endpoints never need it. */
  private volatile @Nullable Map<Status, Long> counts;

  void add(Status status, long count) {
    Map<Status, Long> map = counts;
    if (map == null) {
      map = new ConcurrentHashMap<>();
      counts = map;
    }
    map.merge(status, count, Long::sum);
  }

  /** Returns a copy, in the order of the names. */
  Map<Status, Long> toMap() {
    Map<Status, Long> copy = new TreeMap<>(Comparator.comparing(Status::name));
    Map<Status, Long> map = counts;
    if (map != null) {
      copy.putAll(map);
    }
    return Collections.unmodifiableMap(copy);
  }
}
