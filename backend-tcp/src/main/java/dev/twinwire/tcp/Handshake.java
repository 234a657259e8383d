package dev.twinwire.tcp;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** What each side sends first: a preamble with the protocol version, then one frame. */
final class Handshake {
  static final String MAGIC = "TWINTCP";
  static final byte VERSION = 1;
  static final int PREAMBLE_BYTES = 8;

  private byte[] privateData = {};
  private int received;

  static byte[] encode(FrameType type, byte[] privateData) {
    return ByteBuffer.allocate(PREAMBLE_BYTES + type.headerBytes + privateData.length)
        .put(MAGIC.getBytes(StandardCharsets.US_ASCII))
        .put(VERSION)
        .put(new Frame().start(type, privateData.length).toBytes())
        .put(privateData)
        .array();
  }

  /** Starts to collect the private data of a frame whose length the parser has checked. */
  void expect(Frame frame) {
    privateData = new byte[frame.length()];
  }

  void collect(MemorySegment from, long at, int bytes) {
    MemorySegment.copy(from, ValueLayout.JAVA_BYTE, at, privateData, received, bytes);
    received += bytes;
  }

  byte[] privateData() {
    return privateData.clone();
  }
}
