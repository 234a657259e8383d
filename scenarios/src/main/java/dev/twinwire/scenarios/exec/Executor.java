package dev.twinwire.scenarios.exec;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Fabric;
import dev.twinwire.scenarios.harness.Logbook;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Repeats;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.timeline.Moment;
import dev.twinwire.spi.TransportException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Runs scripts: the one executor behind replay, the fuzzer and the properties. */
public final class Executor {
  /** Recounting a worker is slow, so a long script gets about this many inspections. */
  private static final int INSPECTIONS = 16;

  private static final long AMPLE_HEAP_BYTES = 256 << 20;

  /** Both ends, the library and the checkers may each hold a step's bytes more than once. */
  private static final int AMPLE_COPIES = 8;

  /** What the checkers may hold for a step, whatever its size. */
  private static final long STEP_BYTES = 4096;

  private final Script script;
  private final List<Repeats.Turn> turns;
  private final Target target;
  private final Journal journal;
  private final Model model;
  private final Steps steps;
  private final List<Step> unreproduced = new ArrayList<>();

  private Executor(Script script, List<Repeats.Turn> turns, Target target, Model model) {
    this.turns = turns;
    this.script = script;
    this.target = target;
    this.journal = model.journal;
    this.model = model;
    this.steps = new Steps(model, turns);
  }

  /**
   * Runs a script on the calling thread.
   *
   * @throws OutOfMemoryError if the heap is too small for the script
   */
  public static Report run(Script script, Target target) {
    return run(script, target, new Journal(false));
  }

  /** Runs a script in the same way, and keeps a trace. */
  public static Report trace(Script script, Target target) {
    return run(script, target, new Journal(true));
  }

  /** Returns the names of all probes: the engine's, then the executor's. */
  public static List<String> probes() {
    return Stream.<Enum<?>>concat(Stream.of(Probe.values()), Stream.of(Situation.values()))
        .map(Enum::name)
        .toList();
  }

  private static Report run(Script script, Target target, Journal journal) {
    List<Repeats.Turn> turns = Repeats.unroll(script.steps());
    Executor executor;
    Fabric fabric = target.open(script.header(), journal.isTraced());
    try (Logbook _ = new Logbook(journal::logged);
        Cluster cluster = new Cluster(fabric)) {
      journal.useClock(fabric::elapsedNanos);
      executor =
          new Executor(script, turns, target, new Model(script.header(), journal, fabric, cluster));
      executor.runToEnd();
    }
    if (target.isSimulated()) {
      executor.steps.checkers.blocks.dropSparse();
    }
    OutOfMemoryError shortage = journal.shortage();
    if (shortage != null && Runtime.getRuntime().maxMemory() < ampleHeapBytes(turns)) {
      throw shortage;
    }
    if (fabric instanceof SimulatedFabric simulator) {
      journal.merge(simulator.simulation());
    }
    return journal.report(executor.steps.carriedOut, executor.unreproduced);
  }

  /** Returns a heap that only a fault of the library can use up on this script. */
  private static long ampleHeapBytes(List<Repeats.Turn> turns) {
    return AMPLE_HEAP_BYTES
        + turns.stream().mapToLong(turn -> STEP_BYTES + AMPLE_COPIES * turn.step().bytes()).sum();
  }

  private void runToEnd() {
    try {
      if (startNodes()) {
        connectImplicitly();
        journal.note("", Moment.Sort.START, 0, "the script begins");
        takeSteps();
        new Finale(model, steps).run();
      }
    } catch (TransportException e) {
      if (e.reason() == TransportException.Reason.UNAVAILABLE && model.nodes.isEmpty()) {
        throw e;
      }
      journal.fail("", e);
    } catch (RuntimeException | AssertionError | VirtualMachineError | Journal.Stop e) {
      journal.fail("", e);
    }
    steps.checkers.memory.inspect();
    model.nodes.forEach(this::collectProbes);
    if (!target.isSimulated()) {
      abandon();
    }
  }

  /** Returns false if the settings leave a node too little to start with. */
  private boolean startNodes() {
    try {
      script.header().nodes().forEach(steps.connections::start);
      return true;
    } catch (Inapplicable e) {
      if (!script.header().isLenient()
          || script.steps().stream().anyMatch(step -> step.verb().isExpectation())) {
        journal.fail(Check.SCRIPT, "", "the cluster cannot be set up: {}", e.getMessage());
      }
      return false;
    }
  }

  /** Makes the connections that the script uses without having asked for them. */
  private void connectImplicitly() {
    Set<Model.Slot> seen = new HashSet<>();
    for (Repeats.Turn turn : turns) {
      Step step = turn.step();
      Field peer = step.has(Field.PEER) ? Field.PEER : step.has(Field.TO) ? Field.TO : Field.SOURCE;
      if (step.verb().options().contains(Field.LINK)
          && step.has(peer)
          && !step.word(peer).equals(Script.ANY)) {
        Model.Slot slot = Model.Slot.of(step, peer);
        if (seen.add(slot) && step.verb() != Verb.CONNECT) {
          connect(step, slot);
        }
      }
    }
    steps.scheduler.settle();
  }

  private void connect(Step user, Model.Slot slot) {
    int before = model.links.size();
    steps.connectFor(
        user,
        Step.of(Verb.CONNECT)
            .with(Field.NODE, slot.first())
            .with(Field.PEER, slot.second())
            .with(Field.LINK, slot.number())
            .build());
    for (ScriptLink link : model.links.subList(before, model.links.size())) {
      steps.scheduler.runUntil(link.caller.pending::isEmpty, model.patienceNanos());
    }
  }

  private void takeSteps() {
    int interval = 1 + turns.size() / INSPECTIONS;
    for (int i = 0; i < turns.size(); i++) {
      Step step = turns.get(i).step();
      journal.atStep(turns.get(i).index());
      if (target.reproduces(step.verb())) {
        steps.take(step);
      } else if (step.equals(script.steps().get(turns.get(i).index()))) {
        unreproduced.add(step);
      }
      if (i % interval == 0) {
        steps.checkers.inspect();
      }
      journal.stopIfFailed();
    }
    steps.dropDeferred();
    journal.stopIfFailed();
    journal.atStep(script.steps().size());
  }

  private void collectProbes(ScriptNode node) {
    for (Probe probe : Probe.values()) {
      if (node.inspection().hits(probe) > 0) {
        journal.reach(probe);
      }
    }
  }

  /** Gives a real device's resources back after a failure, as far as broken workers still can. */
  private void abandon() {
    model.abandoned = true;
    model.finishing = true;
    for (ScriptNode node : model.nodes) {
      node.entered = true;
      model.guard(node, node::abandon);
    }
  }
}
