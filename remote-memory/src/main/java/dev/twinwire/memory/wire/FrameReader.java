package dev.twinwire.memory.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Reads a peer's bytes, each of them once. Whatever they are, it throws nothing but a protocol
 * violation, and allocates in proportion to their number.
 */
final class FrameReader {
  private static final ValueLayout.OfInt I32 =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfLong I64 =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private final MemorySegment in;
  private long position;

  FrameReader(MemorySegment in) {
    this.in = in;
  }

  /** Checks the version, and returns the kind. */
  int header() {
    int version = u8();
    if (version != Protocol.VERSION) {
      throw Protocol.violation(
          "got version " + version + ", but this build speaks " + Protocol.VERSION);
    }
    return u8();
  }

  int u8() {
    return Byte.toUnsignedInt(in.get(ValueLayout.JAVA_BYTE, take(1)));
  }

  boolean flag() {
    return oneOf(List.of(false, true));
  }

  <T> T oneOf(List<T> choices) {
    int index = u8();
    Protocol.require(index < choices.size(), "a code is unknown");
    return choices.get(index);
  }

  int i32() {
    return in.get(I32, take(Integer.BYTES));
  }

  long i64() {
    return in.get(I64, take(Long.BYTES));
  }

  long size() {
    long value = i64();
    Protocol.require(value >= 0, "a size or offset is negative");
    return value;
  }

  String name() {
    String name = nameOrNone();
    Protocol.require(!name.isEmpty(), "a name is empty");
    return name;
  }

  String nameOrNone() {
    byte[] bytes = slice(u8()).toArray(ValueLayout.JAVA_BYTE);
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException _) {
      throw Protocol.violation("a name is not UTF-8");
    }
  }

  byte[] bytes() {
    return slice(i32()).toArray(ValueLayout.JAVA_BYTE);
  }

  MemorySegment slice(long bytes) {
    return in.asSlice(take(bytes), bytes);
  }

  Location location() {
    return new Location(size(), size());
  }

  <T> List<T> list(Supplier<T> item) {
    int count = i32();
    Protocol.require(count >= 0 && count <= Protocol.MAX_BATCH, "a list is too long");
    List<T> items = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      items.add(item.get());
    }
    return items;
  }

  boolean atEnd() {
    return position == in.byteSize();
  }

  <T> T whole(T frame) {
    Protocol.require(atEnd(), "bytes follow the end of a frame");
    return frame;
  }

  private long take(long bytes) {
    Protocol.require(bytes >= 0 && bytes <= in.byteSize() - position, "a frame is cut short");
    position += bytes;
    return position - bytes;
  }
}
