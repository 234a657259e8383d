package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.List;

/**
 * Scripts in which node {@code a} is under load that does not stop, often with slow callbacks, and
 * other work then has to get its turn.
 */
final class Loads {
  private static final String SERVER = "a";

  /** The load and the work that follows it each have a tag of their own. */
  private static final int LOAD_TAG = 20;

  private static final int OTHER_TAG = 21;

  private final Dice dice;
  private final Header header;
  private final Sizes sizes;
  private final Lines lines;

  /** How long the server's callbacks take; with 0, the load is one of packets. */
  private final long slowMillis;

  private int exposures;

  private Loads(Dice dice, Header header) {
    this.dice = dice;
    this.header = header;
    sizes = new Sizes(dice, header);
    lines = new Lines(header);
    slowMillis = dice.of(0, 0, 0, 1, 2, 20, 20, 200, 800);
  }

  static Script generate(long seed, Target target) {
    Script ordinary = Generator.generate(seed, target, 24);
    Loads loads = new Loads(new Dice(~seed), ordinary.header());
    List<Step> steps = new ArrayList<>(loads.script().steps());
    if (loads.dice.oneIn(3)) {
      ordinary.steps().stream().filter(Loads::isBrief).forEach(steps::add);
    }
    return ordinary.withSteps(steps);
  }

  /** Under load, each moment of virtual time costs real time. */
  private static boolean isBrief(Step step) {
    return step.verb() != Verb.SETTLE && step.amount(Field.TIME) < 1_000_000;
  }

  private Script script() {
    for (int kinds = 1 + dice.below(3); kinds > 0; kinds--) {
      load(client());
    }
    letRun(4);
    for (int kinds = 1 + dice.below(5); kinds > 0; kinds--) {
      otherWork(client());
      letRun(dice.below(20));
    }
    if (slowMillis >= 20) {
      // Past the time-outs, which a busy worker must not let run out.
      lines.add("run", dice.between(0, 3500 + 8 * slowMillis) + "ms");
    }
    return lines.script();
  }

  private void load(String client) {
    long many = dice.of(1, 2, 4, 8, slowMillis == 0 ? 8 : 40);
    String handler = slow("slow-handler") + (dice.oneIn(2) ? " lent" : "");
    switch (dice.below(slowMillis == 0 ? 9 : 6)) {
      case 0, 1, 2 -> lines.repeat(many, "call", client, SERVER, dice.below(16), handler, "again");
      case 3 ->
          lines.repeat(
              Math.min(many, 4),
              "call",
              client,
              SERVER,
              body(),
              "reply",
              sizes.nextBody(),
              handler,
              "again");
      case 4, 5 -> {
        long size = dice.oneIn(2) ? dice.below(64) : sizes.next();
        lines.repeat(many, "receive", SERVER, client, size, "tag", LOAD_TAG, slow("slow"), "again");
        lines.repeat(Math.min(many, 8), "send", client, SERVER, size, "tag", LOAD_TAG, "again");
      }
      // Without a worker in their way, these would go round too often beside slow callbacks.
      default -> lines.repeat(Math.min(many, 4), access(client, ""), "again");
    }
  }

  private void otherWork(String client) {
    String link = dice.oneIn(2) ? "link 2" : "";
    switch (dice.below(10)) {
      case 0, 1 -> lines.add("call", client, SERVER, dice.below(16), "link 3");
      case 2, 3 -> lines.add("call", client, SERVER, body(), "reply", sizes.nextBody(), link);
      case 4 -> lines.add("connect", client, SERVER, "link 4");
      case 5 -> {
        boolean inward = dice.oneIn(2);
        String from = inward ? client : SERVER;
        String to = inward ? SERVER : client;
        long packet = header.settingsOf(from).build().packetBytes();
        long size = dice.of(sizes.largest(), sizes.next(), packet - dice.between(28, 60));
        lines.add("receive", to, from, size, "tag", OTHER_TAG, link);
        lines.add("send", from, to, size, "tag", OTHER_TAG, link);
      }
      case 6 -> lines.add(access(client, link));
      case 7 ->
          lines.add("expose", client, 64, "to", SERVER, link).add("flush", client, SERVER, link);
      case 8 ->
          lines.add("call", SERVER, client, body(), "timeout", dice.between(1, 500) + "ms", link);
      default -> lines.add(dice.oneIn(4) ? "close" : "flush", client, SERVER, link);
    }
  }

  /** Exposes some of the server's memory, and returns a step that reads or writes it. */
  private String access(String client, String link) {
    String name = "shared" + ++exposures;
    long size = dice.oneIn(2) ? sizes.largest() : 1 + sizes.next();
    lines.add("expose", SERVER, size, "as", name);
    return Lines.join(dice.oneIn(2) ? "write" : "read", client, SERVER, name, size, link);
  }

  /** Returns the length of a body that the server does not refuse. */
  private long body() {
    long most = header.settingsOf(SERVER).build().maxCallBytes();
    return Math.min(most, dice.oneIn(3) ? sizes.largest() : sizes.nextBody());
  }

  private String slow(String option) {
    return slowMillis == 0 ? "" : option + " " + slowMillis + "ms";
  }

  private void letRun(long callbacks) {
    lines.add("run", callbacks * (slowMillis == 0 ? 5 : 1000 * slowMillis) + "us");
  }

  private String client() {
    return header.nodes().get(1 + dice.below(header.nodes().size() - 1));
  }
}
