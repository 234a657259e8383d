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

/** Makes, from one short script, the scripts that have one fault more at one of its steps. */
public final class Sweep {
  private static final long LONG_NANOS = 3_000_000_000L;
  private static final long SHORT_NANOS = 200_000;

  private Sweep() {}

  /**
   * Returns a script for each kind of fault, on each node, before each step and after the last.
   * Expectations are dropped, since a fault may rightly upset them; the checkers stay.
   */
  public static List<Script> of(Script script, Target target) {
    List<Step> steps = script.steps().stream().map(Sweep::withoutExpectation).toList();
    Set<Header.Mode> modes = new HashSet<>(script.header().modes());
    modes.add(Header.Mode.LENIENT);
    Header header = script.header().withModes(modes);
    List<Step> faults = faults(header.nodes(), target);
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
    return switch (step.verb()) {
      case AWAIT, EXPECT, EXPECT_COUNTER -> Step.of(Verb.SETTLE).build();
      default -> step;
    };
  }

  private static List<Step> faults(List<String> nodes, Target target) {
    List<Step> faults = new ArrayList<>();
    for (int i = 0; i < nodes.size(); i++) {
      for (Verb verb : Verb.values()) {
        boolean needsPeer = verb.arguments().contains(Field.PEER);
        if (verb.group() != Verb.Group.FAULT
            || !target.reproduces(verb)
            || (needsPeer && nodes.size() == 1)) {
          continue;
        }
        Step.Builder builder = Step.of(verb).with(Field.NODE, nodes.get(i));
        Step fault =
            (needsPeer ? builder.with(Field.PEER, nodes.get((i + 1) % nodes.size())) : builder)
                .build();
        if (!verb.arguments().contains(Field.TIME)) {
          faults.add(fault);
          continue;
        }
        faults.add(fault.toBuilder().with(Field.TIME, SHORT_NANOS).build());
        if (target.isSimulated()) {
          faults.add(fault.toBuilder().with(Field.TIME, LONG_NANOS).build());
        }
      }
    }
    return faults;
  }
}
