package dev.twinwire.testkit;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/**
 * One fault, and its place in a run. Nodes go by their index in the simulation.
 *
 * @param peer the other node, for the kinds that have one; otherwise 0
 * @param size its length in microseconds, or which of the connections to the peer breaks
 * @param anchor the last request or outcome before it. That keeps its meaning when earlier faults
 *     are left out, which a time or a count of all events would not.
 * @param lag how many events after the anchor it comes
 */
record Strike(Kind kind, int node, int peer, long size, Anchor anchor, long lag) {
  enum Kind {
    BREAK(Fault.BROKEN_CONNECTION),
    PARTITION(Fault.PARTITION),
    ISOLATE(Fault.PARTITION),
    PAUSE(Fault.PAUSE),
    KILL(Fault.KILL),
    POWEROFF(Fault.KILL);

    final Fault fault;

    Kind(Fault fault) {
      this.fault = fault;
    }

    boolean hasPeer() {
      return this == BREAK || this == PARTITION;
    }

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A node's n-th request or n-th outcome, from 1. */
  record Anchor(int node, boolean outcome, long ordinal) {
    static final Anchor START = new Anchor(0, false, 0);
  }

  private static final String NONE = "none";
  private static final Pattern FORM =
      Pattern.compile(
          Arrays.stream(Kind.values()).map(Kind::word).collect(Collectors.joining("|", "(", ")"))
              + ":(\\d{1,5})(?:-(\\d{1,5}))?:(\\d{1,12})@(\\d{1,5})([ro])(\\d{1,12})\\+(\\d{1,12})");

  /** Returns the value of {@code twinwire.faults} that asks for these. It needs no quoting. */
  static String format(List<Strike> strikes) {
    return strikes.isEmpty()
        ? NONE
        : strikes.stream().map(Strike::toString).collect(Collectors.joining(","));
  }

  static List<Strike> parseAll(String text) {
    return text.equals(NONE)
        ? List.of()
        : Arrays.stream(text.split(",", -1)).map(Strike::parse).toList();
  }

  private static Strike parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new ExtensionConfigurationException(
          "twinwire.faults must be \"none\" or a value from a failure's message, not " + text);
    }
    return new Strike(
        Kind.valueOf(parts.group(1).toUpperCase(Locale.ROOT)),
        Integer.parseInt(parts.group(2)),
        parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)),
        Long.parseLong(parts.group(4)),
        new Anchor(
            Integer.parseInt(parts.group(5)),
            parts.group(6).equals("o"),
            Long.parseLong(parts.group(7))),
        Long.parseLong(parts.group(8)));
  }

  Strike movedTo(long ordinal, long newLag) {
    return new Strike(
        kind, node, peer, size, new Anchor(anchor.node, anchor.outcome, ordinal), newLag);
  }

  @Override
  public String toString() {
    String nodes = kind.hasPeer() ? node + "-" + peer : Integer.toString(node);
    String place = anchor.node + (anchor.outcome ? "o" : "r") + anchor.ordinal + "+" + lag;
    return kind.word() + ":" + nodes + ":" + size + "@" + place;
  }
}
