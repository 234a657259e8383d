package dev.twinwire.scenarios.fuzz;

import dev.twinwire.Settings;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Short scripts that start an operation on a healthy cluster, stop it at some stage, and do
 * something to it there. A long script meets few of these coincidences, since its first fault
 * spoils the stage for the rest.
 */
final class Interruptions {
  private static final List<String> MEMORIES =
      List.of("pool", "pool", "arena", "arena", "heap", "raw", "automatic", "pool-arena");

  private final Dice dice;
  private final Header header;
  private final Sizes sizes;
  private final Lines lines;
  private final List<String> requests = new ArrayList<>();
  private final List<String> memories = new ArrayList<>();

  /** Sends whose first part has an arena of its own. */
  private final List<String> split = new ArrayList<>();

  /** Steps that would let an operation go on: an answer, a receive, a revocation. */
  private final List<String> sequels = new ArrayList<>();

  /** Whether transfers use one block on each node, in every role. */
  private final boolean reusesMemory;

  private int names;

  private Interruptions(long seed, Target target) {
    dice = new Dice(seed);
    header = Configurations.pick(seed, dice, true, target.device());
    sizes = new Sizes(dice, header);
    lines = new Lines(header);
    reusesMemory = dice.oneIn(5);
  }

  static Script generate(long seed, Target target) {
    return new Interruptions(seed, target).script();
  }

  private Script script() {
    if (reusesMemory) {
      for (String node : List.of("a", "b")) {
        lines.add("allocate", node, 2 * sizes.largest(), memory(), "as", "of-" + node);
        memories.add("of-" + node);
      }
    }
    // The second time round, the library reuses the objects that the first has been through.
    boolean twice = dice.oneIn(4);
    lines.add(twice ? "repeat 2" : "");
    for (int round = twice ? 0 : dice.below(3); round >= 0; round--) {
      for (int count = (int) dice.of(1, 1, 2, 3); count > 0; count--) {
        boolean forth = !dice.oneIn(3);
        start(forth ? "a" : "b", forth ? "b" : "a");
      }
      lines.add("step", dice.oneIn(4) ? dice.between(1, 120) : dice.between(1, 24));
      long frozenMillis = dice.oneIn(2) ? freeze() : 0;
      if (dice.oneIn(5)) {
        pester(dice.recent(requests), frozenMillis);
      }
      for (int count = (int) dice.of(0, 1, 1, 1, 2); count > 0; count--) {
        interrupt();
        if (dice.oneIn(2)) {
          lines.add("step", dice.between(1, 8));
        }
      }
      lines.add(
          frozenMillis > 0 && !dice.oneIn(3)
              ? "run " + (frozenMillis + dice.of(0, 60)) + "ms"
              : "settle");
      while (!sequels.isEmpty() && dice.oneIn(2)) {
        lines.add(sequels.removeLast());
      }
    }
    return lines.add(twice ? "end" : "").script();
  }

  private void start(String from, String to) {
    long size =
        dice.oneIn(2) ? sizes.largest() : dice.oneIn(2) ? sizes.largestEager() : sizes.next();
    switch (dice.below(12)) {
      case 0, 1, 2, 3 -> message(from, to, size);
      case 4, 5, 6 -> call(from, to);
      case 7, 8 -> access(from, to, Math.max(8, size));
      case 9, 10 -> {
        String option = dice.of(List.of("", "", "reject", "token 4000"));
        request("connect", from, to, "link 2", option);
        if (dice.oneIn(2)) {
          request(
              dice.of(List.of("send % 8", "flush %", "close %")).replace("%", from + " " + to),
              "link 2");
        }
      }
      default -> request(dice.oneIn(2) ? "flush" : "close", from, to);
    }
  }

  private void message(String from, String to, long size) {
    String source = dice.oneIn(3) ? "any" : from;
    String into = sizes.capacityFor(size) + " " + memory(to);
    boolean receiveFirst = dice.oneIn(2);
    if (!receiveFirst) {
      send(from, to, size);
    }
    switch (dice.below(8)) {
      case 0 -> request("discard", to, source);
      case 1 -> {
        String claim = request("claim", to, source);
        sequels.add(
            dice.oneIn(3) ? "discard-claim " + claim : "receive-claim " + claim + " " + into);
      }
      case 2 -> sequels.add("receive " + to + " " + source + " " + into);
      default -> transfer("receive", to, source, into);
    }
    if (receiveFirst) {
      send(from, to, size);
    }
  }

  private void send(String from, String to, long size) {
    if (dice.oneIn(5)) {
      split.add(transfer("send", from, to, size, "memory arena parts 2"));
    } else {
      transfer("send", from, to, size, memory(from));
    }
  }

  private void call(String from, String to) {
    long reply = sizes.nextBody();
    String handler =
        dice.of(List.of("reply", "reply", "later", "later", "until-cancelled", "fail"));
    String call =
        transfer(
            "call",
            from,
            to,
            sizes.nextBody(),
            memory(from),
            "reply",
            reply,
            "handler",
            handler,
            dice.oneIn(2) ? "lent" : "",
            dice.oneIn(2) ? "into " + sizes.capacityFor(reply) + " into-" + memory() : "");
    if (handler.equals("later")) {
      String answer = "answer " + call + " " + memory();
      if (dice.oneIn(2)) {
        lines.add("settle");
        if (dice.oneIn(3)) {
          // The reply may announce what is written.
          access(to, from, sizes.largest());
        }
        transfer(answer);
      } else {
        sequels.add(answer);
      }
    }
  }

  private void access(String from, String to, long size) {
    String exposure = "x" + ++names;
    boolean bound = dice.oneIn(3);
    String verb = dice.of(List.of("write", "write", "read", "read", "add"));
    lines.add(
        "expose",
        to,
        size,
        dice.oneIn(2) ? "memory arena" : "",
        bound ? "to " + from : "",
        verb.equals("add") ? "atomic" : "",
        "as",
        exposure);
    if (bound && !dice.oneIn(4)) {
      lines.add("settle");
    }
    if (verb.equals("add")) {
      request(verb, from, to, exposure);
    } else {
      transfer(verb, from, to, exposure, size, memory(from));
    }
    sequels.add("revoke " + exposure);
  }

  /** Holds a node up, often for just over one of its time-outs, and returns for how long. */
  private long freeze() {
    Settings settings = header.settingsOf(node()).build();
    Duration edge =
        dice.of(
            List.of(
                Duration.ofMillis(1),
                settings.cancelGrace().dividedBy(2),
                settings.cancelGrace().dividedBy(2),
                settings.cancelGrace(),
                settings.connectTimeout(),
                settings.closeTimeout(),
                settings.peerTimeout().dividedBy(2),
                settings.peerTimeout().multipliedBy(3)));
    long millis = edge.toMillis() + dice.magnitude(100);
    String how = dice.of(List.of("pause", "pause", "stall", "stall", "hold-events", "hold-memory"));
    lines.add(how, node(), millis + "ms");
    return millis;
  }

  /** Tells one request to end several times over, in different ways and at different times. */
  private void pester(String request, long frozenMillis) {
    for (long count = dice.between(2, 3); count > 0; count--) {
      lines.add(
          dice.oneIn(2)
              ? "cancel " + request
              : Lines.join("deadline", request, dice.of(0, 1, 100, 5000) + "ms"));
      if (dice.oneIn(2)) {
        lines.add("run", frozenMillis * 1000 / dice.of(4, 1000) + "us");
      }
    }
  }

  private void interrupt() {
    if (!split.isEmpty() && !dice.oneIn(3)) {
      lines.add("free", split.removeLast(), "first-part");
      return;
    }
    String node = node();
    String pair = node + (node.equals("a") ? " b" : " a");
    String link = dice.oneIn(6) ? "link 2" : "";
    switch (dice.below(16)) {
      case 0, 1, 2, 3 -> lines.add("cancel", dice.recent(requests));
      case 4 -> lines.add("deadline", dice.recent(requests), dice.magnitude(50) + "us");
      case 5, 6 -> {
        if (!memories.isEmpty()) {
          lines.add(dice.of(List.of("free", "free", "invalidate", "remap")), dice.recent(memories));
        }
      }
      case 7, 8 -> request("close", pair, link);
      case 9 -> request("abort", pair, link);
      case 10 -> lines.add(dice.of(List.of("shutdown", "shutdown", "unlisten")), node);
      case 11 -> {
        lines.add(dice.of(List.of("kill", "power-off", "remove-device", "fail-connection")), node);
        sequels.add("connect " + pair);
        sequels.add("restart " + node);
      }
      case 12 -> lines.add("partition", pair);
      case 13 -> {
        String what = dice.of(List.of("registration", "post", "receive"));
        lines.add("refuse-" + what, node, "after", dice.below(3), dice.oneIn(3) ? "repeat" : "");
      }
      default -> lines.add(sequels.isEmpty() ? "flush " + pair : sequels.removeLast());
    }
  }

  private String request(Object... words) {
    String name = "r" + ++names;
    lines.add(Lines.join(words), "as", name);
    requests.add(name);
    return name;
  }

  private String transfer(Object... words) {
    String name = request(words);
    memories.add(name);
    return name;
  }

  private String memory(String node) {
    return reusesMemory ? "in of-" + node + " at " + dice.of(0, 0, 8, sizes.largest()) : memory();
  }

  private String memory() {
    return "memory " + dice.of(MEMORIES);
  }

  private String node() {
    return dice.oneIn(2) ? "a" : "b";
  }
}
