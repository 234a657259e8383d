package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Makes, from one short script, the scripts that have one fault more at one of its steps. */
public final class Sweep {
  private static final long LONG_NANOS = 3_000_000_000L;
  private static final long SHORT_NANOS = 200_000;

  private Sweep() {}

  /**
   * Returns a script for each kind of fault, on each node or pair, before each step and after the
   * last. Expectations are dropped, since a fault may rightly upset them; the checkers stay.
   */
  public static List<Script> of(Script script, Target target) {
    List<Step> steps = script.steps().stream().map(Sweep::withoutExpectation).toList();
    Set<Header.Mode> modes = new HashSet<>(script.header().modes());
    modes.add(Header.Mode.LENIENT);
    Header header = script.header().withModes(modes);
    List<Step> faults = faults(header, target);
    return new AbstractList<>() {
      @Override
      public int size() {
        return (steps.size() + 1) * faults.size();
      }

      @Override
      public Script get(int index) {
        List<Step> variant = new ArrayList<>(steps);
        variant.add(index / faults.size(), faults.get(index % faults.size()));
        return new Script(header, variant);
      }
    };
  }

  private static Step withoutExpectation(Step step) {
    return step.verb().isExpectation() ? Step.of(Verb.SETTLE).build() : step;
  }

  private static List<Step> faults(Header header, Target target) {
    return header.dialect().verbs().stream()
        .filter(verb -> verb.group() == Verb.Group.FAULT && target.reproduces(verb))
        .flatMap(verb -> placed(verb, header.nodes()))
        .flatMap(fault -> timed(fault, target))
        .toList();
  }

  /** Puts a fault on each node, or on the path between each two, which has no direction. */
  private static Stream<Step> placed(Verb verb, List<String> nodes) {
    Stream<Step> onNodes = nodes.stream().map(node -> Step.of(verb).with(Field.NODE, node).build());
    if (!verb.arguments().contains(Field.PEER)) {
      return onNodes;
    }
    return onNodes.flatMap(fault ->
        nodes.stream()
            .skip(nodes.indexOf(fault.word(Field.NODE)) + 1L)
            .map(peer -> fault.toBuilder().with(Field.PEER, peer).build()));
  }

  private static Stream<Step> timed(Step fault, Target target) {
    if (!fault.verb().arguments().contains(Field.TIME)) {
      return Stream.of(fault);
    }
    return (target.isSimulated() ? Stream.of(SHORT_NANOS, LONG_NANOS) : Stream.of(SHORT_NANOS))
        .map(nanos -> fault.toBuilder().with(Field.TIME, nanos).build());
  }
}
