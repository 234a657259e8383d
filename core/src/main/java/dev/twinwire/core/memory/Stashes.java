package dev.twinwire.core.memory;

import dev.twinwire.Settings;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Heap arrays for the payloads of unexpected messages, in powers of two, reused up to a limit. */
public final class Stashes {
  private static final int SMALLEST_SHIFT = 4;

  private final List<Deque<MemorySegment>> idle = new ArrayList<>();
  private final long mostIdleBytes;
  private final Counters counters;
  private long idleBytes;

  public Stashes(Settings settings, Counters counters) {
    mostIdleBytes = (long) settings.sharedUnexpectedBytes() + settings.endpointUnexpectedBytes();
    this.counters = counters;
  }

  /** The length has been admitted against the sender's byte credits, or is an eager reply's. */
  public MemorySegment take(long length) {
    int sizeClass = classOf(length);
    while (idle.size() <= sizeClass) {
      idle.add(new ArrayDeque<>());
    }
    MemorySegment stash = idle.get(sizeClass).poll();
    if (stash == null) {
      stash = MemorySegment.ofArray(new long[1 << (sizeClass + SMALLEST_SHIFT - 3)]);
      counters.add(Counter.BUFFER_BYTES, stash.byteSize());
    } else {
      idleBytes -= stash.byteSize();
    }

    return stash;
  }

  public void give(MemorySegment stash, long length) {

    if (idleBytes + stash.byteSize() > mostIdleBytes) {
      counters.add(Counter.BUFFER_BYTES, -stash.byteSize());
    } else {
      idleBytes += stash.byteSize();
      idle.get(classOf(length)).push(stash);
    }
  }

  public void clear() {
    counters.add(Counter.BUFFER_BYTES, -idleBytes);
    idleBytes = 0;
    idle.clear();
  }

  private static int classOf(long length) {
    return Long.SIZE - Long.numberOfLeadingZeros((length - 1) >>> SMALLEST_SHIFT);
  }
}
