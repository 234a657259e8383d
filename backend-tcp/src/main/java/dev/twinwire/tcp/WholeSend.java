package dev.twinwire.tcp;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * The short form of a {@code SEND} without an immediate. It exists only on a direct pipe, where it
 * is exactly one piece. So it needs no length, no staging and no state in the parser, and a small
 * message fits one cache line.
 *
 * <pre>
 * 0 type   4 sequence   8 acknowledged   12 payload
 * </pre>
 */
final class WholeSend {
  static final int HEADER_BYTES = 12;

  private static final int TYPE = 15;
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private WholeSend() {}

  static void writeHeader(MemorySegment to, long at, int sequence, int acknowledged) {
    to.set(INT, at, TYPE);
    to.set(INT, at + 4, sequence);
    to.set(INT, at + 8, acknowledged);
  }

  /** Returns whether a piece that starts between two frames is one. */
  static boolean isAt(MemorySegment from, long at, int pieceBytes) {
    return pieceBytes >= HEADER_BYTES && from.get(INT, at) == TYPE;
  }

  static int sequence(MemorySegment from, long at) {
    return from.get(INT, at + 4);
  }

  static int acknowledged(MemorySegment from, long at) {
    return from.get(INT, at + 8);
  }
}
