package dev.twinwire.shm;

import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;

/**
 * The writing end of a {@link Ring}. It reads the reader's count only when the ring seems full, and
 * keeps its own record of what that count frees.
 */
final class RingWriter implements BulkBudget.Holder {
  /** From this length on, a write is worth the pages of the bulk area. */
  private static final int LONG_BYTES = 1024;

  private final SharedMemory shared;
  private final MemorySegment memory;
  private final Ring ring;
  private final BulkBudget budget;

  /** For each slot, how many bytes of the bulk area its piece holds. */
  private final char[] held = new char[Ring.SLOTS];

  private long written;
  private long taken;
  private boolean hasBulk;
  private boolean usedBulk;
  private int bulkNext;
  private int bulkFree = Ring.BULK_BYTES;
  private int pieceAt;
  private int pieceLength;

  RingWriter(SharedMemory shared, Ring ring, BulkBudget budget) {
    this.shared = shared;
    this.memory = shared.segment();
    this.ring = ring;
    this.budget = budget;
  }

  /** Returns whether {@link #claim} would give a piece, or throw. */
  boolean hasRoom() {
    return !isFull() || readersCount() != taken;
  }

  /** Returns the length of the next piece, or 0 if the ring is full. */
  int claim(int bytes) throws ProtocolException {
    if (isFull()) {
      catchUp();
      if (isFull()) {
        return 0;
      }
    }
    if (bytes > Ring.INLINE_BYTES && (hasBulk || (bytes >= LONG_BYTES && reserveBulk()))) {
      if (bulkFree < bytes) {
        catchUp();
      }
      int room = Math.min(Ring.PIECE_BYTES, Math.min(bulkFree, Ring.BULK_BYTES - bulkNext));
      pieceAt = ring.bulk() + bulkNext;
      pieceLength = Math.min(bytes, room);
    } else {
      pieceAt = ring.slotOf(written) + Ring.HEADER_BYTES;
      pieceLength = Math.min(bytes, Ring.INLINE_BYTES);
    }
    return pieceLength;
  }

  int pieceAt() {
    return pieceAt;
  }

  /** Shows the reader the piece of the last claim. */
  void commit() {
    int place = 0;
    if (pieceAt >= ring.bulk()) {
      place = 1 + bulkNext / Ring.LINE_BYTES;
      int bytes = (pieceLength + Ring.LINE_BYTES - 1) & -Ring.LINE_BYTES;
      held[(int) written & (Ring.SLOTS - 1)] = (char) bytes;
      bulkFree -= bytes;
      bulkNext = (bulkNext + bytes) & (Ring.BULK_BYTES - 1);
      usedBulk = true;
    }
    long header = Ring.header(Ring.lapOf(written), pieceLength, place);
    Ring.WORD.setRelease(memory, (long) ring.slotOf(written++), header);
  }

  @Override
  public boolean releaseIfIdle() {
    boolean idle = !usedBulk;
    usedBulk = false;
    try {
      catchUp();
    } catch (ProtocolException _) {
      // Its own next write finds that out too.
      return false;
    }
    if (idle && bulkFree == Ring.BULK_BYTES) {
      hasBulk = false;
      shared.release(ring.bulk(), Ring.BULK_BYTES);
    }
    return !hasBulk;
  }

  void close() {
    budget.giveBack(this);
  }

  private boolean reserveBulk() {
    if (budget.take(this)) {
      hasBulk = shared.reserve(ring.bulk(), Ring.BULK_BYTES);
      if (!hasBulk) {
        budget.onShortage(this);
      }
    }
    return hasBulk;
  }

  private boolean isFull() {
    return written - taken == Ring.SLOTS || bulkFree == 0;
  }

  private void catchUp() throws ProtocolException {
    long count = readersCount();
    if (count < taken || count > written) {
      throw new ProtocolException(
          "shared memory says that " + count + " of " + written + " pieces were read");
    }
    while (taken < count && bulkFree < Ring.BULK_BYTES) {
      int slot = (int) taken++ & (Ring.SLOTS - 1);
      bulkFree += held[slot];
      held[slot] = 0;
    }
    taken = count;
  }

  private long readersCount() {
    return (long) Ring.WORD.getAcquire(memory, (long) ring.taken());
  }
}
