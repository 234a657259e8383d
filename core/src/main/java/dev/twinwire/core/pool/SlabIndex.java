package dev.twinwire.core.pool;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the slab around a real address, by binary search. */
final class SlabIndex {
  private final List<Slab> sorted = new ArrayList<>();
  private @Nullable Slab latest;

  void add(Slab slab) {
    sorted.add(countUpTo(slab.start), slab);
  }

  void remove(Slab slab) {
    sorted.remove(countUpTo(slab.start) - 1);
    latest = null;
  }

  @Nullable Slab find(long address) {
    if (latest != null && latest.contains(address)) {
      return latest;
    }
    int count = countUpTo(address);
    if (count == 0 || !sorted.get(count - 1).contains(address)) {
      return null;
    }
    latest = sorted.get(count - 1);
    return latest;
  }

  /** Returns how many slabs start at or before the address. */
  private int countUpTo(long address) {
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted.get(middle).start <= address) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
