package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Moves a script for nodes with NICs to a cluster in which some have TCP as well, or instead. */
final class MixedPaths {
  /** Longer than a silent path may hold a connect up, with the time-outs of generated scripts. */
  private static final long FALLBACK_NANOS = 480_000_000;

  private static final String COUNTERS = "counters";
  private static final long STALL_NANOS = 1_000_000;
  private static final int WORDS = 40;

  private MixedPaths() {}

  static Script mix(Script script, Dice dice) {
    List<String> nodes = script.header().nodes();
    Map<String, Header.Paths> paths = new HashMap<>();
    // Two nodes with no path in common would waste their steps, so that is rare.
    Header.Paths lesser = dice.oneIn(4) ? Header.Paths.NIC : Header.Paths.TCP;
    for (String node : nodes) {
      paths.put(
          node, dice.oneIn(2) ? Header.Paths.BOTH : dice.oneIn(16) ? Header.Paths.NIC : lesser);
    }
    String hub = nodes.get(dice.below(Math.min(2, nodes.size())));
    paths.put(hub, Header.Paths.BOTH);
    List<Step> steps = new ArrayList<>();
    if (nodes.size() > 1 && dice.oneIn(3)) {
      int first = dice.below(2);
      blockNic(nodes.get(first), nodes.get(1 - first), dice, steps);
    }
    List<String> others = nodes.stream().filter(node -> !node.equals(hub)).toList();
    boolean counts = !others.isEmpty() && dice.oneIn(3);
    if (counts) {
      Step.Builder counters =
          Step.of(Verb.EXPOSE)
              .with(Field.NODE, hub)
              .with(Field.SIZE, Long.BYTES * WORDS)
              .with(Field.ATOMIC);
      steps.add(
          (dice.oneIn(4) ? counters.with(Field.TO, others.getFirst()) : counters)
              .with(Field.AS, COUNTERS)
              .build());
      steps.add(Step.of(Verb.SETTLE).build());
    }
    for (Step step : script.steps()) {
      if (counts && dice.oneIn(6)) {
        count(hub, others, dice, steps);
      }
      if (step.verb() == Verb.PARTITION && dice.oneIn(2)) {
        blockNic(step.word(Field.NODE), step.word(Field.PEER), dice, steps);
      } else {
        steps.add(step);
      }
    }
    return new Script(script.header().withPaths(paths), steps);
  }

  /** Peers on different paths share the hub's counters, until those are revoked under them. */
  private static void count(String hub, List<String> others, Dice dice, List<Step> steps) {
    for (long left = 1 + dice.magnitude(6); left > 0; left--) {
      steps.add(
          Step.of(dice.oneIn(4) ? Verb.SWAP : Verb.ADD)
              .with(Field.NODE, dice.of(others))
              .with(Field.PEER, hub)
              .with(Field.EXPOSURE, COUNTERS)
              .with(Field.OFFSET, (long) Long.BYTES * dice.below(dice.oneIn(2) ? 2 : WORDS))
              .with(Field.VALUE, 1)
              .build());
    }
    if (dice.oneIn(8)) {
      steps.add(Step.of(Verb.STEP).with(Field.COUNT, dice.between(1, 60)).build());
      if (dice.oneIn(2)) {
        // The NIC keeps what it has been given until the revoke has ended.
        steps.add(Step.of(Verb.STALL).with(Field.NODE, hub).with(Field.TIME, STALL_NANOS).build());
      }
      steps.add(Step.of(Verb.REVOKE).with(Field.EXPOSURE, COUNTERS).build());
    }
  }

  /** The steps that follow meet the connect at any stage of its falling back. */
  private static void blockNic(String node, String peer, Dice dice, List<Step> steps) {
    steps.add(
        Step.of(Verb.PARTITION)
            .with(Field.NODE, node)
            .with(Field.PEER, peer)
            .with(Field.NIC_ONLY)
            .build());
    steps.add(Step.of(Verb.CONNECT).with(Field.NODE, node).with(Field.PEER, peer).build());
    steps.add(
        Step.of(Verb.RUN)
            .with(Field.TIME, dice.oneIn(3) ? dice.between(1, FALLBACK_NANOS) : FALLBACK_NANOS)
            .build());
  }
}
