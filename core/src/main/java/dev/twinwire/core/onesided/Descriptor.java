package dev.twinwire.core.onesided;

import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;

/**
 * Where exposed memory is, as a peer needs to know it. The memory is cut into pieces of equal size,
 * the last aside, each with its own address and key.
 *
 * <p>Little-endian layout: magic and version (4), rights (4), owner (8), connection (8), length
 * (8), piece size (8), for each piece its address (8) and key (4), CRC-32C of all that (4).
 */
public final class Descriptor implements RemoteRegion {
  /** The connection of a descriptor that works for every peer. */
  public static final long ANY_CONNECTION = 0;

  private static final int MAGIC = 0x01_52_57_54; // "TWR", version 1
  private static final int FIXED_BYTES = 44;
  private static final int PIECE_BYTES = 12;
  private static final List<Right> RIGHT_BITS = List.of(Right.READ, Right.WRITE, Right.ATOMIC);

  private final Set<Right> rights;
  private final long owner;
  private final long connection;
  private final long length;
  private final long pieceBytes;
  private final long[] addresses;
  private final int[] keys;

  /** Takes ownership of the arrays. */
  public Descriptor(
      Set<Right> rights,
      long owner,
      long connection,
      long length,
      long pieceBytes,
      long[] addresses,
      int[] keys) {
    this.rights = Collections.unmodifiableSet(EnumSet.copyOf(rights));
    this.owner = owner;
    this.connection = connection;
    this.length = length;
    this.pieceBytes = pieceBytes;
    this.addresses = addresses;
    this.keys = keys;
  }

  /** Parses bytes from anywhere; what it allocates is bounded by their length. */
  public static Descriptor parse(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    require(bytes.length >= FIXED_BYTES && in.getInt() == MAGIC, "it does not begin like one");
    require(
        in.getInt(bytes.length - Integer.BYTES) == checksum(bytes), "it is cut short or damaged");
    int bits = in.getInt();
    long owner = in.getLong();
    long connection = in.getLong();
    long length = in.getLong();
    long pieceBytes = in.getLong();
    int pieces = (bytes.length - FIXED_BYTES) / PIECE_BYTES;
    require(bits > 0 && bits < 1 << RIGHT_BITS.size(), "it has unknown rights");
    require(
        length > 0
            && pieceBytes > 0
            && pieceBytes % Long.BYTES == 0
            && Math.ceilDiv(length, pieceBytes) == pieces
            && bytes.length == FIXED_BYTES + pieces * PIECE_BYTES,
        "its lengths disagree");
    long[] addresses = new long[pieces];
    int[] keys = new int[pieces];
    for (int i = 0; i < pieces; i++) {
      addresses[i] = in.getLong();
      keys[i] = in.getInt();
    }
    Set<Right> rights = EnumSet.allOf(Right.class);
    rights.removeIf(right -> (bits & bit(right)) == 0);
    return new Descriptor(rights, owner, connection, length, pieceBytes, addresses, keys);
  }

  /** Checks a user's access, so that a slip costs an exception and not the connection. */
  public static void check(RemoteRegion region, long offset, long length, Right right) {
    if (!(region instanceof Descriptor)) {
      throw new IllegalArgumentException("a remote region must come from RemoteRegion.of");
    }
    if (offset < 0 || length < 0 || length > region.length() - offset) {
      throw new IndexOutOfBoundsException(
          length + " bytes at offset " + offset + " lie outside a " + region);
    }
    if (!region.rights().contains(right)) {
      throw new IllegalArgumentException(
          "a " + region + " lacks the right " + right + "; its owner must expose it with that");
    }
    if (right == Right.ATOMIC && offset % Long.BYTES != 0) {
      throw new IllegalArgumentException(
          "an atomic needs an offset that is a multiple of 8, not " + offset);
    }
  }

  /** Returns the bytes that {@link #parse} reads. */
  public byte[] toBytes() {
    byte[] bytes = new byte[FIXED_BYTES + keys.length * PIECE_BYTES];
    ByteBuffer out = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    out.putInt(MAGIC).putInt(rights.stream().mapToInt(Descriptor::bit).sum());
    out.putLong(owner).putLong(connection).putLong(length).putLong(pieceBytes);
    for (int i = 0; i < keys.length; i++) {
      out.putLong(addresses[i]).putInt(keys[i]);
    }
    out.putInt(checksum(bytes));
    return bytes;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public Set<Right> rights() {
    return rights;
  }

  /** Returns whether the keys work on this connection of this peer. */
  public boolean isFor(long peer, long peerConnection) {
    return owner == peer && (connection == ANY_CONNECTION || connection == peerConnection);
  }

  /** Returns the remote address of a byte. */
  public long addressAt(long offset) {
    return addresses[(int) (offset / pieceBytes)] + offset % pieceBytes;
  }

  /** Returns the key for a byte. */
  public int keyAt(long offset) {
    return keys[(int) (offset / pieceBytes)];
  }

  /** Returns how many bytes from this one on share its key, at most. */
  public long runAt(long offset) {
    return pieceBytes - offset % pieceBytes;
  }

  @Override
  public String toString() {
    return "remote region of " + length + " bytes " + rights;
  }

  private static int bit(Right right) {
    return 1 << RIGHT_BITS.indexOf(right);
  }

  private static int checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, bytes.length - Integer.BYTES);
    return (int) crc.getValue();
  }

  private static void require(boolean holds, String cause) {
    if (!holds) {
      throw new IllegalArgumentException(
          "not a descriptor: " + cause + "; pass exactly the bytes of Exposure.descriptor()");
    }
  }
}
