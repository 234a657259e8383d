package dev.twinwire.netty;

import io.netty.buffer.ByteBuf;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Views of a buffer's memory. Each keeps that memory's scope, so the JVM checks every access. */
final class Segments {
  private Segments() {}

  /** Returns the parts of a range, in order. */
  static MemorySegment[] of(ByteBuf buffer, int index, int length) {
    if (buffer.nioBufferCount() == 1) {
      return new MemorySegment[] {ofContiguous(buffer, index, length)};
    }
    ByteBuffer[] views = buffer.nioBuffers(index, length);
    MemorySegment[] parts = new MemorySegment[views.length];
    for (int i = 0; i < views.length; i++) {
      parts[i] = MemorySegment.ofBuffer(views[i]);
    }
    return parts;
  }

  /** It leaves the buffer's internal view alone, since other loops may be writing it too. */
  static MemorySegment ofContiguous(ByteBuf buffer, int index, int length) {
    return MemorySegment.ofBuffer(buffer.nioBuffer(index, length));
  }
}
