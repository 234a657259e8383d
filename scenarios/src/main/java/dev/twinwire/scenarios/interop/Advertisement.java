package dev.twinwire.scenarios.interop;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;

/** The protocol's only message: a buffer that the peer may use. */
record Advertisement(long address, int key, int length) {
  static final int BYTES = 16;

  static Advertisement read(MemorySegment message) {
    ByteBuffer bigEndian = ByteBuffer.wrap(message.toArray(ValueLayout.JAVA_BYTE));
    return new Advertisement(bigEndian.getLong(), bigEndian.getInt(), bigEndian.getInt());
  }

  void write(MemorySegment message) {
    message.copyFrom(
        MemorySegment.ofArray(
            ByteBuffer.allocate(BYTES).putLong(address).putInt(key).putInt(length).array()));
  }
}
