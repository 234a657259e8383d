package dev.twinwire.cli.perf;

import java.nio.charset.StandardCharsets;

/**
 * What both ends do.
 *
 * @param size the length of each message
 * @param window how many sends, and how many receives, a stream keeps outstanding; for calls, the
 *     number of callers
 * @param verify whether every byte is checked, which is then part of the time
 * @param sleep whether an idle end sleeps instead of polling
 * @param form how calls are made and served
 */
public record Plan(
    Test test, long size, int window, Memory memory, boolean verify, boolean sleep, Form form) {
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
    BANDWIDTH,
    /** Gets through shared workers: a short request, and a reply of the size. */
    CALL
  }

  /** How calls are made and served. */
  public enum Form {
    /** A handler with a lent body, and a reply into the caller's memory. */
    LENT,
    /** The same with a handler that has a thread of its own. */
    BLOCKING,
    /** Bodies and replies that their receivers may keep. */
    KEPT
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
    if (test == Test.CALL && size * window > MAX_VERIFIED_BYTES) {
      throw new IllegalArgumentException(
          "each caller has its own buffer, and --size times --callers is over 2 GiB");
    }
    if (verify && size * window > MAX_VERIFIED_BYTES) {
      throw new IllegalArgumentException(
          "--verify gives each message in the window its own buffer, and --size times --window is over 2 GiB");
    }
  }

  /** Makes a plan for messages. */
  public Plan(Test test, long size, int window, Memory memory, boolean verify, boolean sleep) {
    this(test, size, window, memory, verify, sleep, Form.LENT);
  }

  /** Returns a window that keeps a link busy with messages of this size. */
  public static int defaultWindow(long size) {
    return Math.clamp(WINDOW_BYTES / Math.max(1, size), 2, SMALL_MESSAGE_WINDOW);
  }

  byte[] toToken() {
    String common =
        "%s %s %s %s %s %s %s".formatted(MAGIC, test, size, window, memory, verify, sleep);
    return (test == Test.CALL ? common + " " + form : common).getBytes(StandardCharsets.US_ASCII);
  }

  /** Throws {@link IllegalArgumentException} unless the token came from {@link #toToken}. */
  static Plan fromToken(byte[] token) {
    String[] fields = new String(token, StandardCharsets.US_ASCII).split(" ", -1);
    boolean calls = fields.length > 1 && fields[1].equals(Test.CALL.name());
    if (fields.length != (calls ? FIELDS + 1 : FIELDS) || !fields[0].equals(MAGIC)) {
      throw new IllegalArgumentException(
          "this port serves 'twinwire perf' of the same version only");
    }
    return new Plan(
        Test.valueOf(fields[1]),
        Long.parseLong(fields[2]),
        Integer.parseInt(fields[3]),
        Memory.valueOf(fields[4]),
        Boolean.parseBoolean(fields[5]),
        Boolean.parseBoolean(fields[6]),
        calls ? Form.valueOf(fields[7]) : Form.LENT);
  }

  /** Returns this plan, or throws {@link IllegalArgumentException} if it needs the other server. */
  Plan requireCalls(boolean served) {
    if (served != (test == Test.CALL)) {
      throw new IllegalArgumentException("run 'perf call' at both ends, or at neither");
    }
    return this;
  }
}
