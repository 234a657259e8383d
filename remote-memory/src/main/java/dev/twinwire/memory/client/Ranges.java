package dev.twinwire.memory.client;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of byte ranges. Those that overlap or touch become one; a gap is never bridged. */
public final class Ranges {
  /** One range of the set. */
  public record Range(long offset, long length) {}

  private final TreeMap<Long, Long> endByStart = new TreeMap<>();

  public void add(long offset, long length) {
    if (length == 0) {
      return;
    }
    Map.Entry<Long, Long> before = endByStart.floorEntry(offset);
    long start = before != null && before.getValue() >= offset ? before.getKey() : offset;
    long end = offset + length;
    NavigableMap<Long, Long> swallowed = endByStart.subMap(start, true, end, true);
    for (long itsEnd : swallowed.values()) {
      end = Math.max(end, itsEnd);
    }
    swallowed.clear();
    endByStart.put(start, end);
  }

  /** Returns the ranges in ascending order. */
  public List<Range> toList() {
    return endByStart.entrySet().stream()
        .map(e -> new Range(e.getKey(), e.getValue() - e.getKey()))
        .toList();
  }
}
