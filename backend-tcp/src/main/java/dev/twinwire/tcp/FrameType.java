package dev.twinwire.tcp;

import org.jspecify.annotations.Nullable;

/**
 * The kinds of frame: their code on the wire, the size of their header, and their longest length.
 */
enum FrameType {
  CONNECT(1, 16, Frame.MAX_PRIVATE_BYTES),
  ACCEPT(2, 16, Frame.MAX_PRIVATE_BYTES),
  REJECT(3, 16, Frame.MAX_PRIVATE_BYTES),
  /** Carries only the acknowledgement that every frame has. */
  ACK(4, 16, 0),
  /** The first unacknowledged request found no receive; it and all behind it were dropped. */
  NOT_READY(5, 32, 0),
  /** The first unacknowledged request was refused for good. */
  REFUSED(6, 16, 0),
  /** Part of the answer to the first unacknowledged request, a read. */
  READ_DATA(7, 16, Frame.MAX_READ_DATA_BYTES),
  /** The old value for the first unacknowledged request, an atomic. */
  ATOMIC_DATA(8, 40, 0),
  SEND(9, 32, Frame.MAX_MESSAGE_BYTES),
  WRITE(10, 32, Frame.MAX_MESSAGE_BYTES),
  READ(11, 32, Frame.MAX_MESSAGE_BYTES),
  COMPARE_AND_SWAP(12, 48, 0),
  FETCH_AND_ADD(13, 40, 0),
  PROBE(14, 16, 0);

  private static final @Nullable FrameType[] BY_CODE = new FrameType[256];

  static {
    for (FrameType type : values()) {
      BY_CODE[type.code] = type;
    }
  }

  final byte code;
  final int headerBytes;
  final int maxLength;

  FrameType(int code, int headerBytes, int maxLength) {
    this.code = (byte) code;
    this.headerBytes = headerBytes;
    this.maxLength = maxLength;
  }

  static @Nullable FrameType of(byte code) {
    return BY_CODE[Byte.toUnsignedInt(code)];
  }

  boolean isHandshake() {
    return this == CONNECT || this == ACCEPT || this == REJECT;
  }
}
