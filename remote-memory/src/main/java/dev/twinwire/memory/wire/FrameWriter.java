package dev.twinwire.memory.wire;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.BiConsumer;

/** Builds a frame on the heap. */
final class FrameWriter {
  private ByteBuffer out = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);

  static FrameWriter frame(int kind) {
    return new FrameWriter().u8(Protocol.VERSION).u8(kind);
  }

  FrameWriter u8(int value) {
    room(1).put((byte) value);
    return this;
  }

  FrameWriter flag(boolean value) {
    return u8(value ? 1 : 0);
  }

  FrameWriter i32(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  FrameWriter i64(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  FrameWriter name(String value) {
    byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
    u8(bytes.length).room(bytes.length).put(bytes);
    return this;
  }

  FrameWriter bytes(byte[] value) {
    i32(value.length).room(value.length).put(value);
    return this;
  }

  FrameWriter location(Location value) {
    return i64(value.extent()).i64(value.offset());
  }

  <T> FrameWriter list(List<T> items, BiConsumer<FrameWriter, T> item) {
    i32(items.size());
    items.forEach(each -> item.accept(this, each));
    return this;
  }

  MemorySegment finish() {
    return MemorySegment.ofBuffer(out.flip());
  }

  private ByteBuffer room(int bytes) {
    if (out.remaining() < bytes) {
      out =
          ByteBuffer.allocate(2 * out.capacity() + bytes)
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(out.flip());
    }
    return out;
  }
}
