package dev.twinwire.core.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * What each side says in the private data of connect and accept.
 *
 * <pre>
 * magic "TWIN":4 version:2 packetWindow:2 packetBytes:4 messageWindow:4 byteWindow:4
 * firstSequence:4 worker:8 connection:8 [extensions:4]
 * </pre>
 *
 * A rejection has the magic, the version and one byte: {@link #WRONG_VERSION} or {@link #FULL}. A
 * further byte of 1 says that the application has declined, so that no other path is worth trying.
 *
 * @param packetWindow how many packets the peer may send at first
 * @param packetBytes the largest packet that it may send
 * @param messageWindow how many messages and calls it may begin at first
 * @param byteWindow how many eager bytes it may send at first
 * @param firstSequence the sequence number of the first packet from the side that greets
 * @param worker the incarnation of the worker that greets
 * @param connection that worker's number for this connection
 * @param extensions what it understands beyond version 1. A peer that knows of none sends no such
 *     word, or a device's padding of zeros, and ignores ours.
 */
public record Greeting(
    int packetWindow,
    int packetBytes,
    int messageWindow,
    int byteWindow,
    int firstSequence,
    long worker,
    long connection,
    int extensions) {
  public static final short VERSION = 1;

  /** It takes more message credits than {@link #messageWindow} gave it at first. */
  public static final int WIDER_WINDOWS = 1;

  /** It reads {@link Wire#CANCEL}. */
  public static final int CANCELS = 2;

  /** It reads {@link Wire#REPLY_CODED}. */
  public static final int ERROR_CODES = 4;

  /** It takes more packet credits than {@link #packetWindow} gave it at first. */
  public static final int WIDER_PACKET_WINDOWS = 8;

  /** It reads the frames and the channel of byte streams. */
  public static final int STREAMS = 32;

  public static final int ALL_EXTENSIONS =
      WIDER_WINDOWS | CANCELS | ERROR_CODES | WIDER_PACKET_WINDOWS | STREAMS;

  /** Not an extension, but news: this connection is not its only path, and one of them is a NIC. */
  public static final int HAS_NIC = 16;

  public static final byte WRONG_VERSION = 1;
  public static final byte FULL = 2;

  private static final int MAGIC = 0x4E_49_57_54;
  private static final int PREFIX_BYTES = 6;
  private static final int BYTES = 40;

  /** Makes a greeting with no extensions. */
  public Greeting(
      int packetWindow,
      int packetBytes,
      int messageWindow,
      int byteWindow,
      int firstSequence,
      long worker,
      long connection) {
    this(
        packetWindow, packetBytes, messageWindow, byteWindow, firstSequence, worker, connection, 0);
  }

  public boolean has(int extension) {
    return (extensions & extension) != 0;
  }

  /** Returns it as a worker reads it that knows only these extensions. */
  public Greeting limitedTo(int known) {
    return new Greeting(
        packetWindow,
        packetBytes,
        messageWindow,
        byteWindow,
        firstSequence,
        worker,
        connection,
        extensions & known);
  }

  public Greeting withPacketWindow(int window) {
    return new Greeting(
        window,
        packetBytes,
        messageWindow,
        byteWindow,
        firstSequence,
        worker,
        connection,
        extensions);
  }

  /** Returns whether private data is a greeting, with this bit in its last word. */
  public static boolean says(byte[] bytes, int bit) {
    try {
      return parse(bytes).has(bit);
    } catch (MalformedException _) {
      return false;
    }
  }

  public byte[] toBytes() {
    ByteBuffer out =
        start(extensions == 0 ? BYTES : BYTES + Integer.BYTES)
            .putShort((short) packetWindow)
            .putInt(packetBytes)
            .putInt(messageWindow)
            .putInt(byteWindow)
            .putInt(firstSequence)
            .putLong(worker)
            .putLong(connection);
    return (extensions == 0 ? out : out.putInt(extensions)).array();
  }

  /** Parses private data, which may be padded. */
  public static Greeting parse(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    Protocol.require(
        bytes.length >= PREFIX_BYTES && in.getInt() == MAGIC, "it does not speak Twinwire");
    short version = in.getShort();
    Protocol.require(version == VERSION, mismatch(version));
    Protocol.require(bytes.length >= BYTES, "its greeting is cut short");
    Greeting greeting =
        new Greeting(
            in.getShort(),
            in.getInt(),
            in.getInt(),
            in.getInt(),
            in.getInt(),
            in.getLong(),
            in.getLong(),
            in.remaining() < Integer.BYTES ? 0 : in.getInt());
    Protocol.require(
        greeting.packetWindow >= 2
            && greeting.packetBytes >= Wire.SMALLEST_PACKET_BYTES
            && greeting.packetBytes <= Wire.LARGEST_PACKET_BYTES
            && greeting.messageWindow >= 1
            && greeting.byteWindow >= 0,
        "its greeting has impossible limits");
    return greeting;
  }

  public static byte[] rejection(byte reason) {
    return start(PREFIX_BYTES + 1).put(reason).array();
  }

  public static byte[] declined() {
    return start(PREFIX_BYTES + 2).put(FULL).put((byte) 1).array();
  }

  /** Returns whether the private data of a rejection, which may be padded, is {@link #declined}. */
  public static boolean isDeclined(byte[] bytes) {
    return Arrays.equals(declined(), Arrays.copyOf(bytes, PREFIX_BYTES + 2));
  }

  /** Puts the private data of a rejection into words. */
  public static String explainRejection(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.length <= PREFIX_BYTES || in.getInt() != MAGIC || isDeclined(bytes)) {
      return "it rejected the connection";
    }
    short version = in.getShort();
    if (version != VERSION) {
      return mismatch(version);
    }
    return in.get() == FULL
        ? "it has no room for another endpoint"
        : "it did not understand our greeting";
  }

  private static String mismatch(short version) {
    return "it speaks protocol version "
        + Short.toUnsignedInt(version)
        + ", and we speak "
        + VERSION;
  }

  private static ByteBuffer start(int bytes) {
    return ByteBuffer.allocate(bytes)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(MAGIC)
        .putShort(VERSION);
  }
}
