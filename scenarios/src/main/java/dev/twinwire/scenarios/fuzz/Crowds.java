package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import java.util.ArrayList;
import java.util.List;

/**
 * Scripts in which many connections want the room of node {@code a} at once, for bodies, replies or
 * unexpected messages. It is then given back in any order, or kept by a peer that stands still.
 */
final class Crowds {
  private static final String SERVER = "a";

  private final Dice dice;
  private final Lines lines;
  private final List<String> clients = List.of("b", "c", "d");
  private final List<String> calls = new ArrayList<>();
  private final long room;

  private Crowds(long seed, Target target) {
    dice = new Dice(seed);
    Header header = Configurations.pick(seed, dice, true, target.device());
    lines = new Lines(header.withNodes(List.of(SERVER, "b", "c", "d")));
    room = dice.of(2048, 4096, 8192);
    lines.add("set max-call-bytes", room).add("set max-endpoints 32");
  }

  static Script generate(long seed, Target target) {
    Crowds crowds = new Crowds(seed, target);
    switch (crowds.dice.below(8)) {
      case 0, 1 -> crowds.messages();
      case 2 -> crowds.departures();
      default -> crowds.calls();
    }
    return crowds.lines.script();
  }

  private void calls() {
    boolean inward = !dice.oneIn(4);
    boolean bothWays = dice.oneIn(4);
    boolean kept = !dice.oneIn(3);
    boolean small = dice.oneIn(5);
    if (small) {
      lines.add("set shared-unexpected-messages", dice.of(0, 16, 40));
      lines.add("set max-open-calls", dice.of(2, 6, 8));
    }
    for (int round = dice.below(3); round >= 0; round--) {
      for (long count = dice.between(3, small ? 24 : 10); count > 0; count--) {
        call(bothWays ? dice.oneIn(2) : inward, kept, small ? dice.below(100) : size());
      }
      if (!kept || dice.oneIn(4)) {
        lines.add("step", dice.between(4, 100));
        String freeze = dice.oneIn(3) ? "stall" : "pause";
        lines.add(freeze, dice.of(clients), "20s").add("run 12s");
        return;
      }
      lines.add("settle");
      while (!calls.isEmpty() && !dice.oneIn(8)) {
        String call = calls.remove(dice.oneIn(2) ? 0 : dice.below(calls.size()));
        lines.add(dice.of(List.of("answer", "answer", "answer", "fail", "cancel")), call);
        lines.add(dice.oneIn(12) ? "abort " + dice.of(clients) + " " + SERVER : "");
        lines.add(dice.oneIn(3) ? "" : "settle");
      }
    }
  }

  private void call(boolean inward, boolean kept, long size) {
    String name = "c" + lines.count();
    String client = dice.of(clients);
    lines.add(
        inward
            ? Lines.join("call", client, SERVER, size, "reply", dice.oneIn(4) ? size() : 0)
            : Lines.join("call", SERVER, client, 0, "reply", size),
        link(),
        dice.oneIn(2) ? "lent" : "",
        kept ? "handler later" : "",
        "as",
        name);
    calls.add(name);
    if (dice.oneIn(3)) {
      lines.add(kept ? "settle" : "step " + dice.between(1, 10));
    }
  }

  private void messages() {
    lines.add("set shared-unexpected-messages", dice.of(0, 8, 24));
    lines.add("set endpoint-unexpected-messages", dice.of(1, 2, 4));
    lines.add("set max-unexpected-messages", dice.of(4, 8, 16));
    for (long round = dice.between(3, 10); round > 0; round--) {
      String client = dice.of(clients);
      switch (dice.below(6)) {
        case 0, 1, 2 ->
            lines.repeat(dice.between(1, 20), "send", client, SERVER, dice.magnitude(600), link());
        case 3, 4 ->
            lines.repeat(dice.between(1, 20), "discard", SERVER, dice.oneIn(2) ? client : "any");
        default ->
            lines
                .add(dice.oneIn(2) ? "close" : "abort", client, SERVER)
                .add("connect", client, SERVER);
      }
      lines.add("settle");
    }
  }

  /** Peers come, leave something unread and go, until their remains fill one of the limits. */
  private void departures() {
    long size = dice.of(0, 200, 200);
    lines.add("set max-endpoints", dice.between(2, 4), "for", SERVER).add("set eager-bytes 600");
    lines.add("set shared-unexpected-bytes", dice.of(0, 500));
    lines.add("set endpoint-unexpected-bytes", dice.of(200, 700));
    lines.add("set max-unexpected-messages", dice.of(4, 4096, 4096));
    lines.add("set shared-unexpected-messages", dice.of(0, 40));
    lines.add("repeat", dice.between(8, 24)).add("connect b", SERVER).add("settle");
    lines.repeat(dice.between(1, 3), "send b", SERVER, size).add("settle");
    lines.add(dice.oneIn(2) ? "close b" : "abort b", SERVER).add("settle").add("end");
    lines.repeat(dice.between(1, 80), "discard", SERVER, "any");
    lines.add("settle").add("connect c", SERVER);
  }

  /** Returns a length that takes a whole share, or a part of the space for passing. */
  private long size() {
    return dice.oneIn(2) ? room / dice.of(1, 1, 2, 4, 8) : dice.between(room / 16 + 1, room);
  }

  private String link() {
    return "link " + dice.between(1, 2);
  }
}
