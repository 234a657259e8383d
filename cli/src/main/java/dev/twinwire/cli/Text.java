package dev.twinwire.cli;

import java.util.HexFormat;
import java.util.Locale;

/** Puts values into words for a terminal. */
final class Text {
  private Text() {}

  /** Returns text in which nothing can start a line or steer a terminal. */
  static String printable(String text) {
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            out.append("\\u").append(HexFormat.of().toHexDigits(c));
        default -> out.append(c);
      }
    }
    return out.toString();
  }

  static String bytes(long count) {
    if (count < 1024) {
      return count + " B";
    }
    int unit = (63 - Long.numberOfLeadingZeros(count)) / 10;
    return String.format(
        Locale.ROOT, "%.1f %ciB", count / Math.pow(1024, unit), "KMGTPE".charAt(unit - 1));
  }
}
