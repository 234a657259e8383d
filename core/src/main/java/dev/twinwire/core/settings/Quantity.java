package dev.twinwire.core.settings;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The three kinds of number in a script or a configuration, and their units. */
public enum Quantity {
  /** Any 64 bits, in decimal or hexadecimal. */
  NUMBER("a whole number such as 7, -1 or 0xff"),
  /** Bytes, in hexadecimal or with a unit. Every unit is a power of 1024. */
  SIZE("a size such as 4096, 4k or 4 MiB"),
  /** Nanoseconds. */
  TIME("a time such as 50us, 20 ms or 1.5s");

  private static final Pattern WITH_UNIT =
      Pattern.compile("(\\d[\\d_]{0,30}(?:\\.\\d{1,12})?) ?(\\p{L}*)");
  private static final Pattern WHOLE =
      Pattern.compile("[-+]?\\d[\\d_]{0,30}|0x[\\da-f][\\da-f_]{0,30}");
  private static final long KIB = 1 << 10;
  private static final long MIB = 1 << 20;
  private static final long MICROSECOND = 1_000;
  private static final long MILLISECOND = 1_000_000;
  private static final long SECOND = 1_000_000_000;

  public final String description;

  Quantity(String description) {
    this.description = description;
  }

  /** Returns the shortest exact spelling. */
  public String format(long value) {
    if (this == NUMBER) {
      return Math.abs(value >> 16) <= 1 ? Long.toString(value) : "0x" + Long.toHexString(value);
    }
    for (String unit : this == SIZE ? List.of("GiB", "MiB", "k") : List.of("s", "ms", "us")) {
      long worth = worth(unit);
      if (value != 0 && value % worth == 0) {
        return value / worth + unit;
      }
    }
    return this == TIME && value != 0 ? value + "ns" : Long.toString(value);
  }

  /** Returns what a unit multiplies by, or 0 if the word is none. */
  public long worth(String unit) {
    String word = unit.toLowerCase(Locale.ROOT);
    return switch (this) {
      case NUMBER -> 0;
      case SIZE ->
          switch (word) {
            case "b", "byte", "bytes" -> 1;
            case "k", "kb", "kib" -> KIB;
            case "m", "mb", "mib" -> MIB;
            case "g", "gb", "gib" -> KIB * MIB;
            default -> 0;
          };
      case TIME ->
          switch (word) {
            case "ns" -> 1;
            case "us", "µs", "μs" -> MICROSECOND;
            case "ms" -> MILLISECOND;
            case "s", "sec" -> SECOND;
            case "min" -> 60 * SECOND;
            default -> 0;
          };
    };
  }

  /** Returns the value, or nothing if the text is not exactly one that fits. */
  public OptionalLong parse(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    if (this == NUMBER) {
      return whole(lower);
    }
    if (this == SIZE && lower.startsWith("0x")) {
      return whole(lower).stream().filter(value -> value >= 0).findFirst();
    }
    Matcher parts = WITH_UNIT.matcher(lower);
    if (!parts.matches()) {
      return OptionalLong.empty();
    }
    BigDecimal number = new BigDecimal(parts.group(1).replace("_", ""));
    boolean needsNoUnit = this == SIZE ? number.scale() == 0 : number.signum() == 0;
    long worth = parts.group(2).isEmpty() && needsNoUnit ? 1 : worth(parts.group(2));
    try {
      long value = number.multiply(BigDecimal.valueOf(worth)).longValueExact();
      return worth == 0 ? OptionalLong.empty() : OptionalLong.of(value);
    } catch (ArithmeticException _) {
      return OptionalLong.empty();
    }
  }

  /** Says what was expected in place of a text that does not parse, and what comes nearest. */
  String suggest(String text) {
    Matcher parts = WITH_UNIT.matcher(text.toLowerCase(Locale.ROOT));
    String expected = "expected " + description;
    if (this == NUMBER || !parts.matches()) {
      return expected;
    }
    List<String> units =
        this == SIZE
            ? List.of("KiB", "MiB", "GiB", "bytes")
            : List.of("s", "ms", "us", "ns", "min");
    String unit = parts.group(2);
    // A unit that is spelled out shares its beginning with the short one.
    String nearest =
        unit.startsWith("milli")
            ? "ms"
            : unit.startsWith("micro")
                ? "us"
                : units.stream()
                    .filter(each -> !unit.isEmpty() && each.regionMatches(true, 0, unit, 0, 1))
                    .min(Comparator.comparingInt(each -> Words.distance(unit, each)))
                    .orElse(units.getFirst());
    String guess = parts.group(1) + " " + nearest;
    boolean sure =
        unit.isEmpty() || nearest.regionMatches(true, 0, unit, 0, 1) || unit.startsWith("micro");
    return sure && parse(guess).isPresent()
        ? expected + "; did you mean '" + guess + "'?"
        : expected;
  }

  private static OptionalLong whole(String text) {
    if (!WHOLE.matcher(text).matches()) {
      return OptionalLong.empty();
    }
    String digits = text.replace("_", "");
    BigInteger value =
        digits.startsWith("0x") ? new BigInteger(digits.substring(2), 16) : new BigInteger(digits);
    int bits = value.signum() < 0 ? Long.SIZE - 1 : Long.SIZE;
    return value.bitLength() <= bits ? OptionalLong.of(value.longValue()) : OptionalLong.empty();
  }
}
