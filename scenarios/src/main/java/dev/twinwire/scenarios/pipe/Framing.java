package dev.twinwire.scenarios.pipe;

/**
 * Follows one direction of a connection, to know where its headers and payloads end. It is written
 * from the description of wire format 1, and shares no code with the backend.
 */
public final class Framing {
  private static final int PREAMBLE_BYTES = 8;

  private static final int[] HEADER_BYTES = {
    0, 16, 16, 16, 16, 32, 16, 16, 40, 32, 32, 32, 48, 40, 16
  };
  private static final int READ = 11;
  private static final int LENGTH_AT = 4;

  /** What is left of the preamble or a payload. Garbage counts as a payload without end. */
  private long payloadLeft = PREAMBLE_BYTES;

  private int type;
  private int filled;
  private long length;

  Framing() {}

  /** Returns the size of a frame type's header, or 0 if there is no such type. */
  public static int headerBytes(int type) {
    return type > 0 && type < HEADER_BYTES.length ? HEADER_BYTES[type] : 0;
  }

  /** Returns how far the next edge is, given the next byte of the stream. */
  long bytesToEdge(byte next) {
    if (payloadLeft > 0) {
      return payloadLeft;
    }
    return Math.max(1, headerBytes(filled == 0 ? next : type) - filled);
  }

  void follow(byte[] bytes, int from, int count) {
    for (int at = from, end = from + count; at < end; ) {
      if (payloadLeft > 0) {
        int step = (int) Math.min(payloadLeft, end - at);
        payloadLeft -= step;
        at += step;
      } else {
        header(bytes[at++]);
      }
    }
  }

  private void header(byte next) {
    if (filled == 0) {
      type = next;
      length = 0;
    } else if (filled >= LENGTH_AT && filled < LENGTH_AT + Integer.BYTES) {
      length |= Byte.toUnsignedLong(next) << (Byte.SIZE * (filled - LENGTH_AT));
    }
    if (headerBytes(type) == 0) {
      payloadLeft = Long.MAX_VALUE / 2;
    } else if (++filled == headerBytes(type)) {
      filled = 0;
      payloadLeft = type == READ ? 0 : length;
    }
  }
}
