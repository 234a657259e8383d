package dev.twinwire.cli.perf;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** The content of verified messages: it differs from word to word, and from message to message. */
final class Pattern {
  private static final ValueLayout.OfLong WORD =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private Pattern() {}

  static void fill(MemorySegment memory, long message) {
    long at = 0;
    for (; at + Long.BYTES <= memory.byteSize(); at += Long.BYTES) {
      memory.set(WORD, at, word(message, at));
    }
    for (; at < memory.byteSize(); at++) {
      memory.set(ValueLayout.JAVA_BYTE, at, (byte) word(message, at));
    }
  }

  static void check(MemorySegment memory, long message) {
    long at = 0;
    for (; at + Long.BYTES <= memory.byteSize(); at += Long.BYTES) {
      require(memory.get(WORD, at) == word(message, at), message, at);
    }
    for (; at < memory.byteSize(); at++) {
      require(memory.get(ValueLayout.JAVA_BYTE, at) == (byte) word(message, at), message, at);
    }
  }

  /** Checks the first and the last word, which tells one value from another. */
  static void checkEnds(MemorySegment memory, long message) {
    long last = (memory.byteSize() / Long.BYTES - 1) * Long.BYTES;
    if (last < 0) {
      check(memory, message);
    } else {
      require(memory.get(WORD, 0) == word(message, 0), message, 0);
      require(memory.get(WORD, last) == word(message, last), message, last);
    }
  }

  private static long word(long message, long offset) {
    return (message + 1) * 0x9E37_79B9_7F4A_7C15L + offset * 0xC2B2_AE3D_27D4_EB4FL;
  }

  private static void require(boolean intact, long message, long offset) {
    if (!intact) {
      throw new PerfException("message " + message + " is wrong at offset " + offset);
    }
  }
}
