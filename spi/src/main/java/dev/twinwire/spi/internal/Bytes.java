package dev.twinwire.spi.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Copies memory. */
public final class Bytes {
  private Bytes() {}

  /**
   * Call it after touching a user's memory, in the same {@code try}. If that was a file that has
   * been cut short, compiled code throws its {@link InternalError} at some later point; but no
   * later than a native call.
   */
  public static void surfaceFault(MemorySegment touched) {
    if (touched.isMapped()) {
      var _ = Thread.holdsLock(touched);
    }
  }

  /**
   * Does what {@link MemorySegment#copy} does, whose loops take longer to set up than a word or two
   * to move.
   */
  public static void copy(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
    if (bytes >= Long.BYTES && bytes <= 2 * Long.BYTES) {
      // The two words overlap as far as they must.
      long rest = bytes - Long.BYTES;
      long first = from.get(JAVA_LONG_UNALIGNED, fromOffset);
      if (rest > 0) {
        to.set(
            JAVA_LONG_UNALIGNED, toOffset + rest, from.get(JAVA_LONG_UNALIGNED, fromOffset + rest));
      }
      to.set(JAVA_LONG_UNALIGNED, toOffset, first);
    } else {
      MemorySegment.copy(from, fromOffset, to, toOffset, bytes);
    }
  }
}
