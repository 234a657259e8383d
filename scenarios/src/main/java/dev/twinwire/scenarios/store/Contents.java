package dev.twinwire.scenarios.store;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** What a space holds as of one commit. Neither it nor its arrays ever change. */
record Contents(long version, NavigableMap<String, byte[]> blocks, Optional<String> root) {
  static final Contents EMPTY = new Contents(0, new TreeMap<>(), Optional.empty());

  private static final int PAGE_ENTRIES = 1024;
  private static final int PAGE_CHARS = 32 << 10;

  Map<String, Long> sizes() {
    Map<String, Long> sizes = new TreeMap<>();
    blocks.forEach((tag, bytes) -> sizes.put(tag, (long) bytes.length));
    return sizes;
  }

  /** Returns how many pages its directory takes. */
  int pages() {
    int pages = 1;
    int entries = 0;
    int chars = 0;
    for (String tag : blocks.keySet()) {
      if (entries == PAGE_ENTRIES || chars >= PAGE_CHARS) {
        pages++;
        entries = 0;
        chars = 0;
      }
      entries++;
      chars += tag.length();
    }
    return pages;
  }
}
