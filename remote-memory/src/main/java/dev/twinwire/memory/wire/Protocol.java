package dev.twinwire.memory.wire;

import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import java.nio.charset.StandardCharsets;

/** What both ends agree on, besides the frames. */
public final class Protocol {
  /** The first byte of every frame. */
  public static final int VERSION = 1;

  /** The call handler that serves requests: "TWRM". */
  public static final int HANDLER = 0x5457_524D;

  /** The longest name or tag, in bytes of UTF-8. */
  public static final int MAX_NAME_BYTES = 255;

  /** The most tags in one request, and the most entries in one page. */
  public static final int MAX_BATCH = 1024;

  /** The longest log that needs no {@link Request.Stage}. */
  public static final int WINDOW_BYTES = 32 << 10;

  /** Stands for no root, and for the start of a listing. No tag is empty. */
  public static final String NO_TAG = "";

  private Protocol() {}

  /** Returns a name or tag that a user gave, or throws {@link IllegalArgumentException}. */
  public static String checkName(String what, String name) {
    byte[] bytes = name.getBytes(StandardCharsets.UTF_8);
    if (bytes.length == 0 || bytes.length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException(
          "a %s must be 1 to %d bytes of UTF-8, not %d"
              .formatted(what, MAX_NAME_BYTES, bytes.length));
    }
    if (!new String(bytes, StandardCharsets.UTF_8).equals(name)) {
      throw new IllegalArgumentException("a " + what + " must not hold half of a surrogate pair");
    }
    return name;
  }

  /** Throws a {@link Reason#PROTOCOL} failure unless the peer kept to a rule. */
  public static void require(boolean holds, String violation) {
    if (!holds) {
      throw violation(violation);
    }
  }

  public static MemoryException violation(String what) {
    return new MemoryException(Reason.PROTOCOL, "remote-memory protocol violated: " + what);
  }

  public static MemoryException unknownTag(String tag) {
    return new MemoryException(Reason.UNKNOWN_TAG, "no block has the tag '" + tag + "'");
  }

  public static MemoryException duplicateTag(String tag) {
    return new MemoryException(Reason.DUPLICATE_TAG, "a block has the tag '" + tag + "' already");
  }

  public static MemoryException sizeMismatch(String tag, long actual, long stated) {
    return new MemoryException(
        Reason.SIZE_MISMATCH, "block '" + tag + "' has " + actual + " bytes, not " + stated);
  }
}
