package dev.twinwire.core.wire;

import static dev.twinwire.core.wire.Protocol.require;

import java.lang.foreign.MemorySegment;

/**
 * Parses packets. Whatever the bytes, it reads inside the packet or throws {@link
 * MalformedException}.
 */
public final class PacketReader {
  private PacketReader() {}

  public static void read(MemorySegment memory, long offset, int length, FrameSink sink) {
    require(length >= Wire.PACKET_HEADER_BYTES, "a packet is cut short");
    long first = memory.get(Wire.LONG, offset);
    long second = memory.get(Wire.LONG, offset + 8);
    long start = offset + Wire.PACKET_HEADER_BYTES;
    int payloadBytes = length - Wire.PACKET_HEADER_BYTES - Wire.ID_FRAME_BYTES;
    if (payloadBytes >= 0
        && memory.get(Wire.INT, start) == (Wire.MESSAGE | (8 + payloadBytes) << 8)) {
      // One message alone needs no loop.
      long tag = memory.get(Wire.LONG, start + Wire.FRAME_HEADER_BYTES);
      readHeader(first, second, length, sink);
      sink.onMessage(tag, memory, start + Wire.ID_FRAME_BYTES, payloadBytes);
    } else {
      readHeader(first, second, length, sink);
      readFrames(memory, start, offset + length, sink);
    }
  }

  private static void readFrames(MemorySegment memory, long start, long end, FrameSink sink) {
    for (long at = start; at < end; ) {
      require(end - at >= Wire.FRAME_HEADER_BYTES, "a frame header is cut short");
      int word = memory.get(Wire.INT, at);
      int frameBytes = Wire.FRAME_HEADER_BYTES + (word >>> 8);
      require(frameBytes <= end - at, "a frame is longer than its packet");
      int type = word & 0xFF;
      long body = at + Wire.FRAME_HEADER_BYTES;
      if (type == Wire.MESSAGE) {
        require(frameBytes >= Wire.ID_FRAME_BYTES, "a message is cut short");
        sink.onMessage(
            memory.get(Wire.LONG, body), memory, body + 8, frameBytes - Wire.ID_FRAME_BYTES);
      } else {
        readFrame(type, memory, body, frameBytes, sink);
      }
      at += frameBytes;
    }
  }

  private static void readHeader(long first, long second, int length, FrameSink sink) {
    int kind = (int) first & 0xFFFF;
    int packets = (int) first >>> 16;
    int messages = (int) (first >>> 32);
    int bytes = (int) second;
    require(messages >= 0 && bytes >= 0, "a packet returns negative credits");
    require(
        kind == Wire.REGULAR
            || (kind == Wire.CREDITS_ONLY
                && length == Wire.PACKET_HEADER_BYTES
                && packets > 0
                && (messages | bytes) == 0),
        "a packet is of no known kind");
    sink.onHeader(kind == Wire.CREDITS_ONLY, packets, messages, bytes, (int) (second >>> 32));
  }

  private static void readFrame(
      int type, MemorySegment memory, long body, int frameBytes, FrameSink sink) {
    int bodyBytes = frameBytes - Wire.FRAME_HEADER_BYTES;
    switch (type) {
      case Wire.BEGIN -> readBegin(memory, body, frameBytes, sink);
      case Wire.DATA -> {
        require(frameBytes > Wire.ID_FRAME_BYTES, "a data frame is empty");
        sink.onData(
            memory.get(Wire.LONG, body), memory, body + 8, frameBytes - Wire.ID_FRAME_BYTES);
      }
      case Wire.GRANT -> readGrant(memory, body, frameBytes, sink);
      case Wire.SERVED -> sink.onServed(readId(memory, body, frameBytes));
      case Wire.ABORT -> sink.onAbort(readId(memory, body, frameBytes));
      case Wire.STOP -> sink.onStop(readId(memory, body, frameBytes));
      case Wire.CANCEL -> sink.onCancel(readId(memory, body, frameBytes));
      case Wire.STREAM_DATA -> {
        require(frameBytes > Wire.ID_FRAME_BYTES, "a stream frame is empty");
        sink.onStreamData(
            memory.get(Wire.LONG, body), memory, body + 8, frameBytes - Wire.ID_FRAME_BYTES);
      }
      case Wire.STREAM_END -> sink.onStreamEnd(readId(memory, body, frameBytes));
      case Wire.STREAM_CREDIT -> sink.onStreamCredit(readId(memory, body, frameBytes));
      case Wire.HELLO -> {
        require(frameBytes >= Wire.HELLO_FRAME_BYTES, "a hello is cut short");
        sink.onHello(readFlag(memory, body), memory.asSlice(body + 1, bodyBytes - 1));
      }
      case Wire.WELCOME -> {
        requireSize(frameBytes, Wire.FRAME_HEADER_BYTES);
        sink.onWelcome();
      }
      case Wire.REFUSE -> {
        require(bodyBytes <= Wire.LONGEST_REFUSAL_BYTES, "a refusal is too long");
        sink.onRefuse(Wire.decode(memory.asSlice(body, bodyBytes)));
      }
      case Wire.CLOSE -> {
        requireSize(frameBytes, Wire.CLOSE_FRAME_BYTES);
        sink.onClose(memory.get(Wire.INT, body));
      }
      default -> throw new MalformedException("a frame has the unknown type " + type);
    }
  }

  private static void readBegin(MemorySegment memory, long body, int frameBytes, FrameSink sink) {
    requireSize(frameBytes, Wire.BEGIN_FRAME_BYTES);
    long length = memory.get(Wire.LONG, body + 16);
    int channel = memory.get(Wire.BYTE, body + 28);
    boolean eager = readFlag(memory, body + 29);
    require(length > 0 || (length == 0 && eager), "a transfer has an impossible length");
    require(channel >= Wire.TAGGED && channel <= Wire.STREAM, "a transfer is on no known channel");
    sink.onBegin(
        memory.get(Wire.LONG, body),
        memory.get(Wire.LONG, body + 8),
        length,
        memory.get(Wire.INT, body + 24),
        channel,
        eager);
  }

  private static void readGrant(MemorySegment memory, long body, int frameBytes, FrameSink sink) {
    requireSize(frameBytes, Wire.GRANT_FRAME_BYTES);
    long length = memory.get(Wire.LONG, body + 8);
    int flags = memory.get(Wire.BYTE, body + 28);
    require((flags & ~(Wire.DIRECT | Wire.LAST)) == 0, "a grant has unknown flags");
    require(length > 0 || (length == 0 && flags == Wire.LAST), "a grant has an impossible length");
    sink.onGrant(
        memory.get(Wire.LONG, body),
        length,
        memory.get(Wire.LONG, body + 16),
        memory.get(Wire.INT, body + 24),
        flags);
  }

  private static long readId(MemorySegment memory, long body, int frameBytes) {
    requireSize(frameBytes, Wire.ID_FRAME_BYTES);
    return memory.get(Wire.LONG, body);
  }

  private static boolean readFlag(MemorySegment memory, long at) {
    byte flag = memory.get(Wire.BYTE, at);
    require(flag == 0 || flag == 1, "a flag is neither 0 nor 1");
    return flag == 1;
  }

  private static void requireSize(int frameBytes, int expected) {
    require(frameBytes == expected, "a frame has the wrong length for its type");
  }
}
