package dev.twinwire.shm;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.function.IntConsumer;

/**
 * A device's bits, which all its peers map. A peer sets its connection's bit to say that there is
 * input, so a device with many busy connections polls a few cache lines and not every ring.
 *
 * <p>The bits are only hints. A faulty peer can delay the others by clearing theirs, until {@link
 * WarmPipes} next looks at the rings themselves.
 */
final class Board {
  static final int BITS = 4096;
  static final int BYTES = BITS / Byte.SIZE;

  private final SharedMemory shared;
  private final MemorySegment memory;

  private Board(SharedMemory shared) {
    this.shared = shared;
    this.memory = shared.segment();
  }

  /** Returns the descriptor of a new board. */
  static int createFile(Libc libc) throws IOException {
    return SharedMemory.createFile(libc, BYTES, BYTES);
  }

  static Board map(Libc libc, int file) throws IOException {
    return new Board(SharedMemory.map(libc, file, BYTES));
  }

  /** Sets a bit, of any number modulo {@link #BITS}. The caller has fenced after its write. */
  void mark(int number) {
    long at = (long) (number & (BITS - 1)) / Long.SIZE * Long.BYTES;
    long bit = 1L << number;
    if (((long) Ring.WORD.getVolatile(memory, at) & bit) == 0) {
      var _ = (long) Ring.WORD.getAndBitwiseOr(memory, at, bit);
    }
  }

  /** Clears the bits of the numbers below a limit, and then hands over those that were set. */
  void take(int limit, IntConsumer onMarked) {
    for (int first = 0; first < Math.min(limit, BITS); first += Long.SIZE) {
      long at = first / Byte.SIZE;
      if ((long) Ring.WORD.getOpaque(memory, at) != 0) {
        for (long bits = (long) Ring.WORD.getAndSet(memory, at, 0L); bits != 0; bits &= bits - 1) {
          onMarked.accept(first + Long.numberOfTrailingZeros(bits));
        }
      }
    }
  }

  void moveTo(Libc next) {
    shared.moveTo(next);
  }

  void unmap() {
    shared.unmap();
  }
}
