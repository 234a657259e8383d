package dev.twinwire.core.pin;

import dev.twinwire.spi.Access;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Memory of any length, registered as regions of equal size, the last aside. */
public final class PinnedRange {
  private final List<Pin> pins = new ArrayList<>();
  private final Registrar registrar;
  private final int shift;

  private PinnedRange(Registrar registrar, long regionBytes) {
    this.registrar = registrar;
    this.shift = Long.numberOfTrailingZeros(regionBytes);
  }

  /** Registers all of the memory, or none of it and returns null. */
  public static @Nullable PinnedRange of(
      Registrar registrar,
      Pages pages,
      MemorySegment memory,
      boolean pageAligned,
      Set<Access> access) {
    PinnedRange range = new PinnedRange(registrar, pages.regionBytes());
    boolean whole = false;
    try {
      for (long at = 0; at < memory.byteSize(); at += pages.regionBytes()) {
        long bytes = Math.min(pages.regionBytes(), memory.byteSize() - at);
        long cost = pageAligned ? pages.roundUp(bytes) : pages.worstCost(bytes);
        Pin pin = registrar.pin(memory.asSlice(at, bytes), access, cost);
        if (pin == null) {
          return null;
        }
        range.pins.add(pin);
      }
      whole = true;
      return range;
    } finally {
      if (!whole) {
        range.unpin();
      }
    }
  }

  /** Returns the registration of the byte at this offset. */
  public Pin at(long offset) {
    return pins.get((int) (offset >>> shift));
  }

  public List<Pin> pins() {
    return Collections.unmodifiableList(pins);
  }

  public void unpin() {
    while (!pins.isEmpty()) {
      registrar.unpin(pins.removeLast());
    }
  }
}
