package dev.twinwire.shm;

import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;

/** The reading end of a {@link Ring}. It trusts nothing that it finds there. */
final class RingReader {
  private final MemorySegment memory;
  private final Ring ring;
  private long taken;

  /** The next slot, and its lap for as long as it is empty. */
  private int slot;

  private int emptyLap;
  private int pieceAt;

  RingReader(MemorySegment memory, Ring ring) {
    this.memory = memory;
    this.ring = ring;
    this.slot = ring.slotOf(0);
  }

  /** Returns whether {@link #peek} would find a piece, or throw. */
  boolean hasInput() {
    return Ring.lap(header()) != emptyLap;
  }

  /** Returns the length of the next piece, or 0 if there is none. */
  int peek() throws ProtocolException {
    long header = header();
    if (Ring.lap(header) == emptyLap) {
      return 0;
    }
    int length = Ring.length(header);
    int place = Ring.place(header);
    int offset = (place - 1) * Ring.LINE_BYTES;
    int room =
        place == 0 ? Ring.INLINE_BYTES : Math.min(Ring.PIECE_BYTES, Ring.BULK_BYTES - offset);
    if (Ring.lap(header) != emptyLap + 1 || length == 0 || length > room) {
      throw new ProtocolException("a slot in shared memory has the header %016x".formatted(header));
    }
    pieceAt = place == 0 ? slot + Ring.HEADER_BYTES : ring.bulk() + offset;
    return length;
  }

  int pieceAt() {
    return pieceAt;
  }

  /** Moves on from the piece of the last peek, and returns whether it has told the writer. */
  boolean consume() {
    boolean tell = (++taken & (Ring.SLOTS_PER_REPORT - 1)) == 0 || pieceAt >= ring.bulk();
    slot = ring.slotOf(taken);
    emptyLap = Ring.lapOf(taken) - 1;
    if (tell) {
      Ring.WORD.setRelease(memory, (long) ring.taken(), taken);
    }
    return tell;
  }

  private long header() {
    return (long) Ring.WORD.getAcquire(memory, (long) slot);
  }
}
