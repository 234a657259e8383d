package dev.twinwire.tcp;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Cuts a stream, which may stop at any byte, into frames. It keeps at most one header, and hands
 * payloads on in pieces as they come, so no length from the wire sizes anything here.
 */
final class FrameParser {
  /** Takes each frame as a header, any number of pieces of payload, and an end. */
  interface Sink {
    /** The frame stays valid until {@link #frameEnded} returns. */
    void frameBegan(Frame frame) throws WireException;

    void payload(MemorySegment from, long at, int bytes);

    void frameEnded(Frame frame);

    /** Takes a {@link WholeSend} in one step, or returns false to get it like any other frame. */
    default boolean wholeSend(int sequence, int acknowledged, MemorySegment from, int at, int bytes)
        throws WireException {
      return false;
    }
  }

  private enum State {
    PREAMBLE,
    HEADER,
    PAYLOAD,
    STOPPED
  }

  private final Frame frame = new Frame();
  private Sink sink;
  private State state = State.PREAMBLE;
  private int filled;
  private int payloadLeft;

  FrameParser(Sink sink) {
    this.sink = sink;
  }

  void redirect(Sink sink) {
    this.sink = sink;
  }

  /** Takes up a stream behind its first frame, which another parser has read. */
  void skipPreamble() {
    state = State.HEADER;
  }

  /** Ignores the rest of the stream. A sink may call it. */
  void stop() {
    state = State.STOPPED;
    payloadLeft = 0;
  }

  boolean isMidFrame() {
    return state == State.PAYLOAD || (state == State.HEADER && filled > 0);
  }

  int payloadLeft() {
    return payloadLeft;
  }

  /** Consumes all of the first bytes of a segment. After an exception it must not be fed again. */
  void feed(MemorySegment input, int length) throws WireException {
    feed(input, 0, length);
  }

  /** Consumes a piece of a direct pipe, whose bytes a faulty peer may be changing meanwhile. */
  void feedPiece(MemorySegment input, int at, int length) throws WireException {
    if (state != State.HEADER || filled > 0 || !WholeSend.isAt(input, at, length)) {
      feed(input, at, at + length);
      return;
    }
    int sequence = WholeSend.sequence(input, at);
    int acknowledged = WholeSend.acknowledged(input, at);
    int bytes = length - WholeSend.HEADER_BYTES;
    if (!sink.wholeSend(sequence, acknowledged, input, at + WholeSend.HEADER_BYTES, bytes)) {
      frame.start(FrameType.SEND, bytes).sequence(sequence).acknowledged(acknowledged);
      begin();
      feed(input, at + WholeSend.HEADER_BYTES, at + length);
    }
  }

  private void feed(MemorySegment input, int start, int end) throws WireException {
    for (int at = start; at < end; ) {
      at +=
          switch (state) {
            case PREAMBLE -> preamble(input.get(ValueLayout.JAVA_BYTE, at));
            case HEADER -> header(input, at, end - at);
            case PAYLOAD -> payload(input, at, end - at);
            case STOPPED -> end - at;
          };
    }
  }

  /** Counts payload that has been delivered, here or straight from the socket. */
  void delivered(int bytes) {
    if (state == State.PAYLOAD) {
      payloadLeft -= bytes;
      if (payloadLeft == 0) {
        state = State.HEADER;
        sink.frameEnded(frame);
      }
    }
  }

  private int preamble(byte next) throws WireException {
    if (filled < Handshake.MAGIC.length()) {
      if (next != Handshake.MAGIC.charAt(filled)) {
        throw new WireException("the peer does not speak Twinwire's TCP protocol");
      }
      filled++;
    } else if (next == Handshake.VERSION) {
      filled = 0;
      state = State.HEADER;
    } else {
      throw WireException.otherVersion(Byte.toUnsignedInt(next));
    }
    return 1;
  }

  private int header(MemorySegment input, int at, int available) throws WireException {
    byte code = filled == 0 ? input.get(ValueLayout.JAVA_BYTE, at) : frame.bytes[0];
    FrameType type = FrameType.of(code);
    if (type == null) {
      throw new WireException("unknown frame type " + Byte.toUnsignedInt(code));
    }
    int step = Math.min(available, type.headerBytes - filled);
    MemorySegment.copy(input, ValueLayout.JAVA_BYTE, at, frame.bytes, filled, step);
    // The type that was checked is the one that counts.
    frame.bytes[0] = code;
    filled += step;
    if (filled == type.headerBytes) {
      frame.validate();
      filled = 0;
      begin();
    }
    return step;
  }

  private void begin() throws WireException {
    payloadLeft = frame.payloadBytes();
    state = State.PAYLOAD;
    sink.frameBegan(frame);
    delivered(0);
  }

  private int payload(MemorySegment input, int at, int available) {
    int step = Math.min(available, payloadLeft);
    sink.payload(input, at, step);
    delivered(step);
    return step;
  }
}
