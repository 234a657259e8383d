package dev.twinwire.cli.perf;

import java.nio.charset.StandardCharsets;

/**
 * What both ends do.
 *
 * @param size the length of each message
 * @param window how many sends, and how many receives, a stream keeps outstanding
 * @param verify whether every byte is checked, which is then part of the time
 * @param sleep whether an idle end sleeps instead of polling
 */
public record Plan(Test test, long size, int window, Memory memory, boolean verify, boolean sleep) {
  /** The longest message. */
  public static final long MAX_SIZE = 1L << 30;

  /** The largest window. */
  public static final int MAX_WINDOW = 1 << 15;

  private static final long WINDOW_BYTES = 32L << 20;
  private static final int SMALL_MESSAGE_WINDOW = 4096;
  private static final long MAX_VERIFIED_BYTES = 2L << 30;
  private static final String MAGIC = "twinwire-perf-1";
  private static final int FIELDS = 7;

  /** What is measured. */
  public enum Test {
    /** Half of a ping-pong. */
    LATENCY,
    /** A one-way stream, by default of short messages. */
    RATE,
    /** A one-way stream, by default of long messages. */
    BANDWIDTH
  }

  /** Where messages are sent from and received into. */
  public enum Memory {
    /** The worker's registered buffers. */
    POOL,
    /** An arena of the application's. */
    ARENA,
    /** Direct byte buffers. */
    DIRECT,
    /** Byte arrays. */
    HEAP
  }

  /** Throws {@link IllegalArgumentException} for what no end would do. */
  public Plan {
    if (size < 0 || size > MAX_SIZE) {
      throw new IllegalArgumentException("--size must be 0 to 1 GiB");
    }
    if (window < 1 || window > MAX_WINDOW) {
      throw new IllegalArgumentException("--window must be 1 to " + MAX_WINDOW);
    }
    if (verify && size * window > MAX_VERIFIED_BYTES) {
      throw new IllegalArgumentException(
          "--verify gives each message in the window its own buffer, and --size times --window is over 2 GiB");
    }
  }

  /** Returns a window that keeps a link busy with messages of this size. */
  public static int defaultWindow(long size) {
    return Math.clamp(WINDOW_BYTES / Math.max(1, size), 2, SMALL_MESSAGE_WINDOW);
  }

  byte[] toToken() {
    return "%s %s %s %s %s %s %s"
        .formatted(MAGIC, test, size, window, memory, verify, sleep)
        .getBytes(StandardCharsets.US_ASCII);
  }

  /** Throws {@link IllegalArgumentException} unless the token came from {@link #toToken}. */
  static Plan fromToken(byte[] token) {
    String[] fields = new String(token, StandardCharsets.US_ASCII).split(" ", -1);
    if (fields.length != FIELDS || !fields[0].equals(MAGIC)) {
      throw new IllegalArgumentException(
          "this port serves 'twinwire perf' of the same version only");
    }
    return new Plan(
        Test.valueOf(fields[1]),
        Long.parseLong(fields[2]),
        Integer.parseInt(fields[3]),
        Memory.valueOf(fields[4]),
        Boolean.parseBoolean(fields[5]),
        Boolean.parseBoolean(fields[6]));
  }
}
