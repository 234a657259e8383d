package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.scenarios.pipe.Framing;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A frame of wire format 1, written from its description and not from the backend's code. */
final class WireFrame {
  static final int CONNECT = 1;
  static final int ACCEPT = 2;
  static final int REJECT = 3;
  static final int ACK = 4;
  static final int NOT_READY = 5;
  static final int REFUSED = 6;
  static final int READ_DATA = 7;
  static final int ATOMIC_DATA = 8;
  static final int SEND = 9;
  static final int WRITE = 10;
  static final int READ = 11;
  static final int COMPARE_AND_SWAP = 12;
  static final int FETCH_AND_ADD = 13;
  static final int PROBE = 14;

  static final int BAD_ACCESS = 1;
  static final int INVALID_REQUEST = 2;
  static final int OPERATION_FAILED = 3;

  static final int MAX_PRIVATE_BYTES = 196;
  static final int MAX_READ_DATA_BYTES = 1 << 20;
  static final int MAX_FETCHES = 64;

  private static final int SHORTEST_HEADER_BYTES = 16;
  private static final int LONGEST_HEADER_BYTES = 48;

  private final ByteBuffer header =
      ByteBuffer.allocate(LONGEST_HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  private byte[] payload = {};

  WireFrame(int type) {
    header.put(0, (byte) type);
  }

  /** Takes a frame from the buffer, or nothing if it does not hold a whole one. */
  static @Nullable WireFrame parse(ByteBuffer input) {
    if (input.remaining() < SHORTEST_HEADER_BYTES) {
      return null;
    }
    WireFrame frame = new WireFrame(input.get(input.position()));
    int headerBytes = Framing.headerBytes(frame.type());
    Check.that(headerBytes > 0, "the device sent a frame of type " + frame.type());
    frame.header.put(0, input, input.position(), Math.min(headerBytes, input.remaining()));
    int payloadBytes = frame.type() == READ ? 0 : frame.length();
    if (input.remaining() - headerBytes < payloadBytes) {
      return null;
    }
    frame.payload = new byte[payloadBytes];
    input.position(input.position() + headerBytes).get(frame.payload);
    return frame;
  }

  int type() {
    return header.get(0);
  }

  WireFrame withByte(int offset, int value) {
    header.put(offset, (byte) value);
    return this;
  }

  WireFrame reason(int code) {
    return withByte(2, code);
  }

  int length() {
    return header.getInt(4);
  }

  WireFrame length(int length) {
    header.putInt(4, length);
    return this;
  }

  WireFrame sequence(int sequence) {
    header.putInt(8, sequence);
    return this;
  }

  int acknowledged() {
    return header.getInt(12);
  }

  WireFrame acknowledged(int count) {
    header.putInt(12, count);
    return this;
  }

  WireFrame target(long address, int key) {
    header.putLong(16, address).putInt(24, key);
    return this;
  }

  WireFrame immediate(int immediate) {
    header.putInt(28, immediate);
    return withByte(1, 1);
  }

  WireFrame operands(long operand, long swap) {
    header.putLong(32, operand).putLong(40, swap);
    return this;
  }

  byte[] payload() {
    return payload;
  }

  WireFrame payload(byte[] bytes) {
    payload = bytes;
    return length(bytes.length);
  }

  byte[] toBytes() {
    int headerBytes = Math.max(SHORTEST_HEADER_BYTES, Framing.headerBytes(type()));
    byte[] bytes = Arrays.copyOf(header.array(), headerBytes + payload.length);
    System.arraycopy(payload, 0, bytes, headerBytes, payload.length);
    return bytes;
  }

  /** Fails unless the device has sent exactly this frame. */
  void expectToBe(WireFrame sent) {
    if (!Arrays.equals(toBytes(), sent.toBytes())) {
      throw new AssertionError("expected " + this + ", but the device sent " + sent);
    }
  }

  @Override
  public String toString() {
    return "the frame %s with %d bytes"
        .formatted(
            HexFormat.of().formatHex(header.array(), 0, Framing.headerBytes(type())),
            payload.length);
  }
}
