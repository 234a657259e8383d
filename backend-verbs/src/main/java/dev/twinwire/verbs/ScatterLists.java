package dev.twinwire.verbs;

import dev.twinwire.spi.WorkRequest;
import dev.twinwire.verbs.Structs.Sge;
import org.jspecify.annotations.Nullable;

/** Checks and writes arrays of {@code ibv_sge}. */
final class ScatterLists {
  static final int BYTES = Attributes.MAX_SCATTER * Sge.SIZE;

  private ScatterLists() {}

  /** Returns what is wrong with a request's list, or null. */
  static @Nullable String objection(WorkRequest request, int maxScatter, long maxBytes) {
    if (request.entries() > maxScatter) {
      return "it has more scatter entries than the queue was created for";
    }
    long total = 0;
    for (int i = 0; i < request.entries(); i++) {
      if (request.length(i) < 0) {
        return "a scatter entry has a negative length";
      }
      total += request.length(i);
    }
    return total > maxBytes ? "it is longer than the device's largest message" : null;
  }

  /** Returns how many entries were written. Empty ones are left out: to a NIC, 0 may mean 2 GiB. */
  static int encode(WorkRequest request, long list) {
    int written = 0;
    for (int i = 0; i < request.entries(); i++) {
      if (request.length(i) != 0) {
        put(
            list + (long) written++ * Sge.SIZE,
            request.address(i),
            request.length(i),
            request.localKey(i));
      }
    }
    return written;
  }

  static void put(long entry, long address, int length, int key) {
    Memory.putLong(entry + Sge.ADDR, address);
    Memory.putInt(entry + Sge.LENGTH, length);
    Memory.putInt(entry + Sge.LKEY, key);
  }
}
