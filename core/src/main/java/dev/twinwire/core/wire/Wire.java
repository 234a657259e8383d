package dev.twinwire.core.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * The layout of packets.
 *
 * <pre>
 * packet   kind:1 zero:1 packetCredits:2 messageCredits:4 byteCredits:4 sequence:4 frame*
 * frame    type:1 bodyLength:3 body
 *
 * MESSAGE  tag:8 payload                     a whole tagged message
 * BEGIN    id:8 tag:8 length:8 code:4 channel:1 eager:1
 *                                            a transfer; if eager its DATA follows unasked
 * DATA     id:8 payload                      the transfer's next bytes
 * GRANT    id:8 length:8 address:8 key:4 flags:1
 *                                            asks for the next bytes, by writes if DIRECT
 * SERVED   id:8                              the grant's bytes are all there
 * ABORT    id:8                              the sender gives up, and touches nothing more
 * STOP     id:8                              the receiver asks it to
 * HELLO    last:1 token                      a piece of the connecting side's token
 * WELCOME                                    accepted
 * REFUSE   text                              not accepted
 * CLOSE    sequence:4                        goodbye; all packets before this one arrived
 * CANCEL   id:8                              the caller gave this call up; an extension
 *
 * STREAM_DATA   position:8 payload           bytes of a small write; this and the rest, extensions
 * STREAM_END    position:8                   the writer has shut its output down
 * STREAM_CREDIT bytes:8                      the reader has room for more small writes
 * </pre>
 */
public final class Wire {
  public static final int PACKET_HEADER_BYTES = 16;
  public static final int FRAME_HEADER_BYTES = 4;
  public static final int SMALLEST_PACKET_BYTES = 256;
  public static final int LARGEST_PACKET_BYTES = 1 << 20;
  public static final int LONGEST_EAGER_BYTES = 1 << 20;
  public static final int LONGEST_ERROR_BYTES = 4096;
  public static final int LONGEST_TOKEN_BYTES = 4096;
  public static final int LONGEST_REFUSAL_BYTES = 200;

  /** A packet that costs a credit. */
  public static final int REGULAR = 1;

  /** A packet that only returns packet credits, and costs none. */
  public static final int CREDITS_ONLY = 2;

  public static final int MESSAGE = 1;
  public static final int BEGIN = 2;
  public static final int DATA = 3;
  public static final int GRANT = 4;
  public static final int SERVED = 5;
  public static final int ABORT = 6;
  public static final int STOP = 7;
  public static final int HELLO = 8;
  public static final int WELCOME = 9;
  public static final int REFUSE = 10;
  public static final int CLOSE = 11;
  public static final int CANCEL = 12;
  public static final int STREAM_DATA = 13;
  public static final int STREAM_END = 14;
  public static final int STREAM_CREDIT = 15;

  /** How many bytes of small writes may be on their way to a stream's reader. */
  public static final int STREAM_WINDOW_BYTES = 64 * 1024;

  /** How many pieces of large writes may be, and how long each. */
  public static final int MOST_PIECES = 8;

  public static final int LONGEST_PIECE_BYTES = 512 * 1024;

  /** The size of a frame with one id or tag, less its payload. */
  public static final int ID_FRAME_BYTES = FRAME_HEADER_BYTES + 8;

  public static final int BEGIN_FRAME_BYTES = FRAME_HEADER_BYTES + 30;
  public static final int GRANT_FRAME_BYTES = FRAME_HEADER_BYTES + 29;
  public static final int HELLO_FRAME_BYTES = FRAME_HEADER_BYTES + 1;
  public static final int CLOSE_FRAME_BYTES = FRAME_HEADER_BYTES + 4;

  /** A grant's flag: write to the address, instead of sending DATA. */
  public static final int DIRECT = 1;

  /** A grant's flag: no other follows. An empty grant is the last, and is not answered. */
  public static final int LAST = 2;

  /** The channel of tagged messages. */
  public static final int TAGGED = 0;

  /** The channel of calls: the tag is the caller's request id, and the code the handler's id. */
  public static final int CALL = 1;

  /** The channel of replies: the tag is the call's, and the code one of those below. */
  public static final int REPLY = 2;

  /** The channel of a stream's pieces: the tag is the position. They are never eager. */
  public static final int STREAM = 3;

  public static final int REPLY_DONE = 0;
  public static final int REPLY_ERROR = 1;
  public static final int REPLY_REFUSED = 2;

  /** An error whose text follows a code of four bytes; an extension. */
  public static final int REPLY_CODED = 3;

  static final ValueLayout.OfByte BYTE = ValueLayout.JAVA_BYTE;
  static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private Wire() {}

  /** Returns whether a channel's transfers cost message and byte credits. */
  public static boolean costsCredits(int channel) {
    return channel < REPLY;
  }

  /** Encodes as much of a text as fits, in whole characters. */
  public static byte[] encode(String text, int mostBytes) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    int length = Math.min(bytes.length, mostBytes);
    while (length < bytes.length && (bytes[length] & 0xC0) == 0x80) {
      length--;
    }
    return Arrays.copyOf(bytes, length);
  }

  public static String decode(MemorySegment text) {
    return new String(text.toArray(BYTE), StandardCharsets.UTF_8);
  }

  /** Returns the body of a {@link #REPLY_CODED}. */
  public static MemorySegment encodeError(int code, String text) {
    byte[] words = encode(text, LONGEST_ERROR_BYTES);
    MemorySegment body = MemorySegment.ofArray(new byte[Integer.BYTES + words.length]);
    body.set(INT, 0, code);
    MemorySegment.copy(words, 0, body, BYTE, Integer.BYTES, words.length);
    return body;
  }

  public static int codeOfError(MemorySegment body) {
    return body.get(INT, 0);
  }

  public static String textOfError(MemorySegment body) {
    return decode(body.asSlice(Integer.BYTES));
  }
}
