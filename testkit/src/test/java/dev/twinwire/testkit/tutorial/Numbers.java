package dev.twinwire.testkit.tutorial;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** The example's wire format. */
final class Numbers {
  private Numbers() {}

  static MemorySegment encode(long value) {
    return MemorySegment.ofArray(new long[] {value});
  }

  static long decode(MemorySegment bytes) {
    return bytes.get(JAVA_LONG_UNALIGNED, 0);
  }
}
