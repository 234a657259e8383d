package dev.twinwire.tcp;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/**
 * A reusable frame header. Fields are little-endian and always at the same offset; a type's header
 * is the first {@link FrameType#headerBytes} of these:
 *
 * <pre>
 *  0 type   1 flags   2 refusal   3 zero   4 length   8 sequence   12 acknowledged
 * 16 address                              24 key     28 immediate
 * 32 operand                              40 swap
 * </pre>
 */
final class Frame {
  static final int MAX_HEADER_BYTES = 48;
  static final int MAX_PRIVATE_BYTES = 196;
  static final int MAX_MESSAGE_BYTES = 1 << 30;
  static final int MAX_READ_DATA_BYTES = 1 << 20;

  /** The most reads and atomics that may be unanswered, which bounds what a responder queues. */
  static final int MAX_FETCHES = 64;

  private static final byte HAS_IMMEDIATE = 1;
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  final byte[] bytes = new byte[MAX_HEADER_BYTES];

  /** Starts a header whose other fields are zero. */
  Frame start(FrameType type, int length) {
    Arrays.fill(bytes, (byte) 0);
    bytes[0] = type.code;
    INT.set(bytes, 4, length);
    return this;
  }

  FrameType type() {
    return Objects.requireNonNull(FrameType.of(bytes[0]));
  }

  /** Checks what can be checked of a whole header without knowing the connection. */
  void validate() throws WireException {
    if ((bytes[1] & ~HAS_IMMEDIATE) != 0 || bytes[3] != 0) {
      throw new WireException("unknown flags in a " + type() + " frame");
    }
    if (length() < 0 || length() > type().maxLength) {
      throw new WireException(
          "a " + type() + " frame of " + Integer.toUnsignedString(length()) + " bytes");
    }
  }

  int length() {
    return (int) INT.get(bytes, 4);
  }

  /** Returns how many bytes follow the header. A read's length is what it asks for. */
  int payloadBytes() {
    return bytes[0] == FrameType.READ.code ? 0 : length();
  }

  Refusal refusal() throws WireException {
    return Refusal.of(bytes[2]);
  }

  Frame refusal(Refusal refusal) {
    bytes[2] = refusal.code;
    return this;
  }

  int sequence() {
    return (int) INT.get(bytes, 8);
  }

  Frame sequence(int sequence) {
    INT.set(bytes, 8, sequence);
    return this;
  }

  /** Returns how many of the other side's requests are done, modulo 2^32. */
  int acknowledged() {
    return (int) INT.get(bytes, 12);
  }

  Frame acknowledged(int count) {
    INT.set(bytes, 12, count);
    return this;
  }

  long address() {
    return (long) LONG.get(bytes, 16);
  }

  int key() {
    return (int) INT.get(bytes, 24);
  }

  Frame target(long address, int key) {
    LONG.set(bytes, 16, address);
    INT.set(bytes, 24, key);
    return this;
  }

  boolean hasImmediate() {
    return (bytes[1] & HAS_IMMEDIATE) != 0;
  }

  int immediate() {
    return (int) INT.get(bytes, 28);
  }

  Frame immediate(int immediate) {
    bytes[1] = HAS_IMMEDIATE;
    INT.set(bytes, 28, immediate);
    return this;
  }

  long operand() {
    return (long) LONG.get(bytes, 32);
  }

  long swap() {
    return (long) LONG.get(bytes, 40);
  }

  Frame operands(long operand, long swap) {
    LONG.set(bytes, 32, operand);
    LONG.set(bytes, 40, swap);
    return this;
  }

  /** Returns a copy of the header as it goes on the wire. */
  byte[] toBytes() {
    return Arrays.copyOf(bytes, type().headerBytes);
  }
}
