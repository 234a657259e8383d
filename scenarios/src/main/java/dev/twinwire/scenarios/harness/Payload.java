package dev.twinwire.scenarios.harness;

import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/**
 * Recognisable content. A payload is a stretch of one endless random text, which begins at a place
 * chosen by its key. The text's period is prime, so a chunk that lands in the wrong place shows.
 * Filling and checking are bulk operations, which stay quick on an emulated CPU.
 */
public final class Payload {
  private static final int PERIOD = 65_537;
  private static final int KEY_STRIDE = 7_919;
  private static final long CANARY_KEY = -1;
  private static final MemorySegment TEXT = text();

  private Payload() {}

  private static MemorySegment text() {
    byte[] bytes = new byte[PERIOD];
    new SplittableRandom(PERIOD).nextBytes(bytes);
    return MemorySegment.ofArray(bytes).asReadOnly();
  }

  /** Returns a heap segment that holds the payload with this key. */
  public static MemorySegment of(long key, int bytes) {
    return fill(MemorySegment.ofArray(new byte[bytes]), key);
  }

  /** Returns a heap segment that holds no payload yet. */
  public static MemorySegment blank(int bytes) {
    return guard(MemorySegment.ofArray(new byte[bytes]));
  }

  /** Fills the memory with the payload that has this key, and returns it. */
  public static MemorySegment fill(MemorySegment memory, long key) {
    long from = start(key, 0);
    for (long at = 0; at < memory.byteSize(); at += PERIOD - from, from = 0) {
      MemorySegment.copy(TEXT, from, memory, at, Math.min(PERIOD - from, memory.byteSize() - at));
    }
    return memory;
  }

  /** Fails unless the memory holds the beginning of the payload with this key. */
  public static void verify(MemorySegment memory, long key) {
    verify(memory, key, 0);
  }

  /** Fails unless the memory holds the payload with this key, from this offset on. */
  public static void verify(MemorySegment memory, long key, long offset) {
    long wrong = firstDifference(memory, key, offset);
    if (wrong >= 0) {
      throw new AssertionError(
          "payload %d is wrong at byte %d of %d".formatted(key, wrong, memory.byteSize()));
    }
  }

  /** Fills memory that nothing may touch from now on, and returns it. */
  public static MemorySegment guard(MemorySegment memory) {
    return fill(memory, CANARY_KEY);
  }

  /** Fails if the memory has changed since {@link #guard}. */
  public static void verifyUntouched(MemorySegment memory) {
    verifyUntouched(memory, 0, memory.byteSize());
  }

  /** Fails if this part of the memory has changed since all of it was given to {@link #guard}. */
  public static void verifyUntouched(MemorySegment memory, long from, long to) {
    long wrong = firstDifference(memory.asSlice(from, to - from), CANARY_KEY, from);
    if (wrong >= 0) {
      throw new AssertionError(
          "byte %d of %d was touched, and should not have been"
              .formatted(from + wrong, memory.byteSize()));
    }
  }

  private static long firstDifference(MemorySegment memory, long key, long offset) {
    long from = start(key, offset);
    for (long at = 0; at < memory.byteSize(); at += PERIOD - from, from = 0) {
      long length = Math.min(PERIOD - from, memory.byteSize() - at);
      long wrong = MemorySegment.mismatch(memory, at, at + length, TEXT, from, from + length);
      if (wrong >= 0) {
        return at + wrong;
      }
    }
    return -1;
  }

  private static long start(long key, long offset) {
    return (Math.floorMod(key, PERIOD) * (long) KEY_STRIDE + offset) % PERIOD;
  }
}
