package dev.twinwire.core.wire;

import java.lang.foreign.MemorySegment;

/** Builds one packet at a time; see {@link Wire}. The caller checks {@link #room} first. */
public final class PacketWriter {
  private MemorySegment memory = MemorySegment.NULL;
  private long start;
  private long at;
  private long end;

  /** Starts a packet with no frames. */
  @SuppressWarnings({
    "ReferenceEquality",
    "MemorySegmentReferenceEquality"
  }) // Skips a store and its write barrier.
  public void open(MemorySegment memory, long offset, int capacity) {
    if (this.memory != memory) {
      this.memory = memory;
    }
    start = offset;
    at = offset + Wire.PACKET_HEADER_BYTES;
    end = offset + capacity;
  }

  /** Leaves no room for further frames. */
  public void seal() {
    end = at;
  }

  public MemorySegment memory() {
    return memory;
  }

  public int length() {
    return (int) (at - start);
  }

  public int room() {
    return (int) (end - at);
  }

  public boolean isEmpty() {
    return length() == Wire.PACKET_HEADER_BYTES;
  }

  /** Writes the header, which may be done again until the packet is posted. */
  public void header(
      int kind, int packetCredits, int messageCredits, int byteCredits, int sequence) {
    memory.set(Wire.LONG, start, kind | (long) packetCredits << 16 | (long) messageCredits << 32);
    memory.set(Wire.LONG, start + 8, byteCredits | (long) sequence << 32);
  }

  /** Returns where to put the payload of the next {@link #payloadFrame}, before calling that. */
  public long payloadOffset() {
    return at + Wire.ID_FRAME_BYTES;
  }

  /** Adds a MESSAGE, DATA or STREAM_DATA frame around a payload that is already in place. */
  public void payloadFrame(int type, long idOrTag, int payloadBytes) {
    payloadHeader(type, idOrTag, payloadBytes);
    at += payloadBytes;
  }

  /** Adds the start of a MESSAGE or DATA frame, whose payload the device appends. */
  public void payloadHeader(int type, long idOrTag, int payloadBytes) {
    memory.set(Wire.INT, at, type | (8 + payloadBytes) << 8);
    memory.set(Wire.LONG, at + Wire.FRAME_HEADER_BYTES, idOrTag);
    at += Wire.ID_FRAME_BYTES;
  }

  /** Adds a frame whose body is one number, such as SERVED. */
  public void idFrame(int type, long id) {
    payloadHeader(type, id, 0);
  }

  public void begin(long id, long tag, long length, int code, int channel, boolean eager) {
    long body = frame(Wire.BEGIN, Wire.BEGIN_FRAME_BYTES);
    memory.set(Wire.LONG, body, id);
    memory.set(Wire.LONG, body + 8, tag);
    memory.set(Wire.LONG, body + 16, length);
    memory.set(Wire.INT, body + 24, code);
    memory.set(Wire.BYTE, body + 28, (byte) channel);
    memory.set(Wire.BYTE, body + 29, (byte) (eager ? 1 : 0));
  }

  public void grant(long id, long length, long address, int key, int flags) {
    long body = frame(Wire.GRANT, Wire.GRANT_FRAME_BYTES);
    memory.set(Wire.LONG, body, id);
    memory.set(Wire.LONG, body + 8, length);
    memory.set(Wire.LONG, body + 16, address);
    memory.set(Wire.INT, body + 24, key);
    memory.set(Wire.BYTE, body + 28, (byte) flags);
  }

  public void hello(byte[] token, int from, int count) {
    long body = frame(Wire.HELLO, Wire.HELLO_FRAME_BYTES + count);
    memory.set(Wire.BYTE, body, (byte) (from + count == token.length ? 1 : 0));
    MemorySegment.copy(token, from, memory, Wire.BYTE, body + 1, count);
  }

  public void welcome() {
    frame(Wire.WELCOME, Wire.FRAME_HEADER_BYTES);
  }

  public void refuse(byte[] reason) {
    long body = frame(Wire.REFUSE, Wire.FRAME_HEADER_BYTES + reason.length);
    MemorySegment.copy(reason, 0, memory, Wire.BYTE, body, reason.length);
  }

  public void close(int sequence) {
    memory.set(Wire.INT, frame(Wire.CLOSE, Wire.CLOSE_FRAME_BYTES), sequence);
  }

  /** Writes a frame's header, steps over the frame, and returns where its body starts. */
  private long frame(int type, int frameBytes) {
    memory.set(Wire.INT, at, type | (frameBytes - Wire.FRAME_HEADER_BYTES) << 8);
    at += frameBytes;
    return at - frameBytes + Wire.FRAME_HEADER_BYTES;
  }
}
