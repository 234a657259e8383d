package dev.twinwire.scenarios.exec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Bytes that differ for every key and at every offset. */
final class Noise {
  private Noise() {}

  static byte[] of(long key, long length) {
    byte[] bytes = new byte[(int) length];
    fill(key, bytes, 0, bytes.length);
    return bytes;
  }

  static void fill(long key, byte[] bytes, int offset, int length) {
    ByteBuffer out = ByteBuffer.wrap(bytes, offset, length).order(ByteOrder.LITTLE_ENDIAN);
    long state = key * 0xD1342543DE82EF95L;
    while (out.hasRemaining()) {
      state += 0x9E3779B97F4A7C15L;
      long word = state ^ (state >>> 29);
      if (out.remaining() >= Long.BYTES) {
        out.putLong(word);
      } else {
        out.put((byte) word);
      }
    }
  }
}
