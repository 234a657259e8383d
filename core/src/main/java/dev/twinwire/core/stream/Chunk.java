package dev.twinwire.core.stream;

import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.util.Chain;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A run of a stream's unread bytes: one piece of a large write, or some small writes. */
final class Chunk {
  /** The room for small writes, and the least that a piece counts as. */
  static final int SMALL_BYTES = 4096;

  final Chain.Link<Chunk> link = new Chain.Link<>(this);

  /** Its place among the pieces that have no memory yet. */
  final Chain.Link<Chunk> waitLink = new Chain.Link<>(this);

  final boolean isPiece;
  final int capacity;

  /** The announcement of a piece, until it has memory. */
  @Nullable Inbound announced;

  @Nullable Block block;
  MemorySegment memory = MemorySegment.NULL;

  /** How many bytes have arrived, which for a piece is none or all, and how many were read. */
  int filled;

  int taken;

  private Chunk(boolean isPiece, int capacity) {
    this.isPiece = isPiece;
    this.capacity = capacity;
  }

  static Chunk forSmallWrites() {
    Chunk chunk = new Chunk(false, SMALL_BYTES);
    chunk.memory = MemorySegment.ofArray(new byte[SMALL_BYTES]);
    return chunk;
  }

  static Chunk forPiece(Inbound announced) {
    Chunk chunk = new Chunk(true, (int) announced.length());
    chunk.announced = announced;
    return chunk;
  }

  int readable() {
    return filled - taken;
  }

  /** Returns what it counts against the budget, once it has memory. */
  int weight() {
    return Math.max(capacity, SMALL_BYTES);
  }

  boolean isWholeBuffer() {
    return block != null && readable() == capacity;
  }
}
