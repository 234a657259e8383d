package dev.twinwire.netty;

import io.netty.buffer.ByteBuf;

/** A stream's content, in which a byte that is lost, repeated or out of place shows. */
final class Pattern {
  private long position;

  static byte at(long position) {
    return (byte) ((position * 0x9E3779B97F4A7C15L) >>> 56);
  }

  long position() {
    return position;
  }

  byte[] next(int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = at(position++);
    }
    return bytes;
  }

  ByteBuf fill(ByteBuf buffer, int length) {
    return buffer.writeBytes(next(length));
  }
}
