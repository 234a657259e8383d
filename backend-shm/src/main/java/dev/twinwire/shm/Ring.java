package dev.twinwire.shm;

import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * Where the parts of one direction lie in a connection's memory, in version 1 of the format.
 *
 * <p>The stream travels in pieces, and each piece takes a <em>slot</em>. A slot starts with a
 * header, which is written last and is all that the reader polls. A short piece follows its header,
 * and a long one lies in the <em>bulk area</em>. Headers never share their place with data, so an
 * old header cannot pass for a new one, and nothing has to be cleared.
 *
 * @param taken where the reader tells how many slots it is done with
 * @param ticket where the reader says how to tell it of a change
 * @param slots where the slots start
 * @param bulk where the bulk area starts
 */
record Ring(int taken, int ticket, int slots, int bulk) {
  static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle().withInvokeExactBehavior();

  static final int SLOTS = 64;
  static final int SLOT_BYTES = 128;
  static final int HEADER_BYTES = Long.BYTES;
  static final int INLINE_BYTES = SLOT_BYTES - HEADER_BYTES;
  static final int LINE_BYTES = 64;
  static final int BULK_BYTES = 256 << 10;

  /** The longest piece. The reader copies one while the writer fills the next. */
  static final int PIECE_BYTES = 32 << 10;

  /** The reader tells of every piece from the bulk area, and else of one slot in so many. */
  static final int SLOTS_PER_REPORT = 16;

  private static final int FIRST_SLOT = 4 << 10;

  /** A multiple of every page size, so that a bulk area can be reserved and released alone. */
  private static final int FIRST_BULK = 64 << 10;

  /** The start of the file, which has all but the bulk areas. */
  static final int BASIC_BYTES = FIRST_SLOT + 2 * SLOTS * SLOT_BYTES;

  static final int FILE_BYTES = FIRST_BULK + 2 * BULK_BYTES;
  static final Ring TO_LISTENER = new Ring(0, 128, FIRST_SLOT, FIRST_BULK);
  static final Ring TO_CLIENT =
      new Ring(256, 384, FIRST_SLOT + SLOTS * SLOT_BYTES, FIRST_BULK + BULK_BYTES);

  /** Returns where the slot of a piece is; pieces count from 0. */
  int slotOf(long piece) {
    return slots + ((int) piece & (SLOTS - 1)) * SLOT_BYTES;
  }

  /** Returns how often the piece's slot has been written, with this time, modulo 2^32. */
  static int lapOf(long piece) {
    return (int) (piece >>> Integer.numberOfTrailingZeros(SLOTS)) + 1;
  }

  /** The place is 0 for a piece in its slot, and else 1 more than its line in the bulk area. */
  static long header(int lap, int length, int place) {
    return (long) place << 48 | (long) length << 32 | Integer.toUnsignedLong(lap);
  }

  static int lap(long header) {
    return (int) header;
  }

  static int length(long header) {
    return (char) (header >>> 32);
  }

  static int place(long header) {
    return (int) (header >>> 48);
  }
}
