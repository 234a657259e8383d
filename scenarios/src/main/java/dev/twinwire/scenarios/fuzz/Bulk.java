package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Scripts of a few lines that take a worker past the counts and lengths where a number needs more
 * bits, or a table has to grow.
 */
final class Bulk {
  /** What a script has much of. */
  enum Kind {
    POSTED_RECEIVES,
    UNEXPECTED_MESSAGES,
    CALLS,
    CONNECTIONS,
    COPIED_BYTES,
    MAPPED_BYTES
  }

  private static final long GIB = 1L << 30;

  /** Searching the checker's plain lists takes too long with more. */
  private static final long MOST_OUT_OF_ORDER = 3000;

  private final Dice dice;
  private final Lines lines;

  private Bulk(long seed, Target target) {
    dice = new Dice(seed);
    Header.Profile given = target.device();
    Header.Profile device =
        given != null ? given : dice.of(List.of(Header.Profile.RXE, Header.Profile.STRICT));
    lines =
        new Lines(
            new Header(
                seed,
                device,
                List.of("a", "b"),
                List.of(),
                Set.of(Header.Mode.LENIENT),
                Configurations.age(dice)));
  }

  /** Returns a script with hundreds or a few thousand of something. */
  static Script medium(long seed, Target target) {
    Bulk bulk = new Bulk(seed, target);
    if (bulk.dice.oneIn(2)) {
      return bulk.dice.oneIn(2) ? bulk.farOffsets() : bulk.deadlines();
    }
    Kind kind = bulk.dice.of(List.copyOf(EnumSet.range(Kind.POSTED_RECEIVES, Kind.CONNECTIONS)));
    long power =
        kind == Kind.CONNECTIONS ? bulk.dice.of(64, 128, 256) : bulk.dice.of(256, 1024, 2048);
    return bulk.script(kind, power + bulk.dice.between(1, 40));
  }

  /** Returns a script with over 65,536 requests, 2,048 connections or 4 GiB. */
  static Script large(long seed, Target target, Kind kind) {
    Bulk bulk = new Bulk(seed, target);
    long power =
        switch (kind) {
          case POSTED_RECEIVES, UNEXPECTED_MESSAGES -> 1 << 16;
          case CALLS -> 1 << 15;
          case CONNECTIONS -> 1 << 11;
          case COPIED_BYTES, MAPPED_BYTES -> 4 * GIB;
        };
    return bulk.script(kind, power + bulk.dice.between(1, power > GIB ? 900_000 : 400));
  }

  private Script script(Kind kind, long count) {
    switch (kind) {
      case POSTED_RECEIVES, UNEXPECTED_MESSAGES -> messages(count, kind == Kind.POSTED_RECEIVES);
      case CALLS -> calls(count);
      case CONNECTIONS -> connections(count);
      case COPIED_BYTES, MAPPED_BYTES -> bytes(count, kind == Kind.COPIED_BYTES);
    }
    return lines.script();
  }

  private void messages(long count, boolean receivesFirst) {
    boolean few = count <= MOST_OUT_OF_ORDER;
    String memory = few && dice.oneIn(2) ? "memory pool" : "memory heap";
    long size = few ? dice.of(0, 8, 8, 200) : 8;
    boolean reversed = few && dice.oneIn(2);
    String tags = reversed ? "tag " + (count - 1) + " vary tag by -1" : "vary tag";
    String mask = few && dice.oneIn(3) ? "mask 0xffff" : "";
    String timeout = dice.oneIn(2) ? "timeout " + dice.between(50, 2000) + "ms" : "";
    String source = dice.oneIn(2) ? "a" : "any";
    Object[] receive = {"receive b", source, size, memory, tags, mask, timeout};
    lines.add("set max-unexpected-messages", few && dice.oneIn(2) ? count / 2 : 2 * count);
    lines.add("set max-queued-sends", count - dice.below(3));
    lines.add("set eager-bytes", few && dice.oneIn(3) ? 0 : 1024);
    if (receivesFirst) {
      lines.repeat(count, receive);
    }
    lines.repeat(count, "send a b", size, memory, "vary tag");
    if (!receivesFirst) {
      lines.add("settle").repeat(count, receive);
    }
    end(few);
  }

  private void calls(long count) {
    boolean few = count <= MOST_OUT_OF_ORDER;
    String lent = dice.oneIn(2) ? "lent" : "";
    // Handlers that keep their calls fill the room, which the checker counts anew for each.
    String handler = count < 300 && dice.oneIn(2) ? "handler later" : "";
    lines.add("set max-open-calls", handler.isEmpty() ? dice.of(4, 64) : count);
    lines.repeat(count, "call a b", dice.of(0, 8, 100), "echo memory heap", lent, handler);
    end(few);
  }

  private void connections(long count) {
    lines.add("set max-endpoints", count + dice.below(3));
    lines.add("set packet-bytes 256");
    lines.repeat(count, "send a b 8 memory heap vary link");
    lines.repeat(count, "receive b a 8 memory heap vary link");
    lines.add("settle");
    if (dice.oneIn(2)) {
      lines.repeat(count / 2, dice.oneIn(2) ? "close" : "abort", "a b vary link by 2");
      lines.add("settle").repeat(count / 8, "connect b a vary link by 2").add("settle");
    }
    end(true);
  }

  private void bytes(long length, boolean copied) {
    lines.add("set packet-bytes 64k").add("set packet-window 4");
    lines.add("set zero-copy-receives", copied ? "off" : "on");
    if (copied) {
      // No registration that is worth a transfer fits.
      lines.add("set cache-bytes 0").add("set pin-limit-bytes 16m");
      lines.add("send a b 1").add("receive b a 1").add("settle");
      lines.add("refuse-registration a repeat");
    }
    String parts = dice.oneIn(2) ? "parts 2" : "";
    long room = length - (dice.oneIn(3) ? dice.between(1, length - 4 * GIB) : 0);
    lines.add("send a b", length, "memory sparse", parts);
    lines.add("receive b a", room, "memory sparse", dice.oneIn(2) ? parts : "");
    lines.add("run 60s");
  }

  /** Has many deadlines pass, in another order than they were set, moved and dropped in. */
  private Script deadlines() {
    int count = (int) dice.between(20, 100);
    for (int i = 0; i < count; i++) {
      lines.add("discard a any timeout", dice.between(1, 3000) + "ms", "as", "r" + i);
      String earlier = "r" + dice.below(i + 1);
      switch (dice.below(4)) {
        case 0 -> lines.add("cancel", earlier);
        case 1 -> lines.add("deadline", earlier, dice.between(1, 3000) + "ms");
        default -> {}
      }
    }
    return lines.add("run 3s").script();
  }

  /** Reaches into an exposure of gigabytes, on both sides of where an offset needs another bit. */
  private Script farOffsets() {
    long boundary = dice.of(2, 4, 6) * GIB;
    lines.add("set max-region-bytes", dice.of(GIB, GIB / 4, 100 << 20));
    lines.add("expose b", boundary + 100_000, "memory sparse atomic as far");
    for (int i = 0; i < 6; i++) {
      long offset = boundary + 8 * dice.between(-5000, 5000);
      String verb = dice.of(List.of("write", "write", "read", "add"));
      lines.add(
          verb, "a b far", verb.equals("add") ? "" : dice.magnitude(50_000), "offset", offset);
      lines.add("settle");
    }
    return lines.script();
  }

  /** Now and then all that is pending has to end at once. */
  private void end(boolean mayCutShort) {
    if (mayCutShort && dice.oneIn(2)) {
      lines.add("step", 1 + dice.magnitude(2000));
      lines.add(dice.of(List.of("abort a b", "close a b", "close b a", "kill a", "shutdown b")));
    }
    lines.add("settle");
  }
}
