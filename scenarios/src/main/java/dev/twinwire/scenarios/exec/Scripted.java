package dev.twinwire.scenarios.exec;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;

/** What a callback or handler throws, or says, because the script has it fail. */
public final class Scripted extends RuntimeException {
  public static final String TEXT = "the script says to fail";

  /** Where the library cuts the text of a failed call, and the reason for a rejection. */
  public static final int ERROR_BYTES = 4096;

  public static final int REASON_BYTES = 200;

  private static final long serialVersionUID = 1;

  public Scripted() {
    super(TEXT, null, false, false);
  }

  /** Returns a text to fail with. For one number in three it is about as long as it may be. */
  public static String text(long number, int mostBytes) {
    if (number % 3 != 0) {
      return TEXT;
    }
    String wide =
        Character.toString(new int[] {'x', 0xE9, 0x20AC, 0x1F600}[Math.floorMod(number, 4)]);
    int bytes = mostBytes - TEXT.length() + Math.floorMod(number / 3, 7) - 2;
    return TEXT + wide.repeat(bytes / wide.getBytes(StandardCharsets.UTF_8).length) + "!";
  }

  /** Returns whether a peer has been told as much of a text as fits, in whole characters. */
  public static boolean tells(String detail, String text, int mostBytes) {
    CharBuffer rest = CharBuffer.wrap(text);
    StandardCharsets.UTF_8.newEncoder().encode(rest, ByteBuffer.allocate(mostBytes), true);
    return detail.endsWith(text.substring(0, rest.position()));
  }
}
