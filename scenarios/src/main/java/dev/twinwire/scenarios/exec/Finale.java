package dev.twinwire.scenarios.exec;

import dev.twinwire.Inbox;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.timeline.Moment;
import java.util.List;

/**
 * What follows every script: the faults stop, all that can end must, every message and call that is
 * left is taken, and the workers close and are audited.
 */
final class Finale {
  /** The seconds that this takes are too dear for every seed. */
  private static final int HOUSEKEEPING_EVERY = 7;

  private final Model model;
  private final Journal journal;
  private final Steps steps;

  Finale(Model model, Steps steps) {
    this.model = model;
    this.journal = model.journal;
    this.steps = steps;
  }

  void run() {
    model.finishing = true;
    journal.note("", Moment.Sort.STEP, 0, "the script has ended: heal, take what is left, close");
    steps.faults.heal();
    steps.checkers.fairness.outlastLoad(
        steps.scheduler, () -> steps.load.goesOn() && model.hasLoad());
    steps.load.stop();
    long hindered =
        model.nodes.stream()
            .mapToLong(node -> node.hindrance.remaining(model.now()))
            .max()
            .orElse(0);
    steps.scheduler.runUntil(() -> false, hindered);
    do {
      comeToRest();
    } while (takeWhatIsLeft());
    if (model.fabric.simulator() != null && model.header.seed() % HOUSEKEEPING_EVERY == 0) {
      new Housekeeping(model, steps.scheduler, steps.checkers.blocks).check();
    }
    for (ScriptNode node : model.nodes) {
      if (node.isRunning()) {
        steps.checkers.statistics.checkDescription(node);
        steps.connections.shutdown(node);
        journal.stopIfFailed();
      }
    }
    steps.checkers.blocks.freeAll();
    steps.checkers.memory.collect();
    steps.checkers.memory.inspect();
    steps.checkers.audit.finished();
  }

  private void comeToRest() {
    // One end's time-out may be what starts the other's.
    long limit = model.now() + (model.fabric.simulator() == null ? 1 : 2) * model.patienceNanos();
    while (true) {
      steps.scheduler.settle();
      steps.checkers.inspect();
      journal.stopIfFailed();
      Checker.Overdue overdue = steps.checkers.overdue();
      if (overdue == null) {
        return;
      }
      if (model.now() >= limit) {
        journal.fail(
            overdue.check(),
            overdue.node().name(),
            overdue.template() + "{}",
            overdue.subject(),
            model.cluster.describePending().replace("\n", "\n    "));
        journal.stopIfFailed();
      }
      steps.scheduler.awaitActivity(limit - model.now());
    }
  }

  /** Returns whether there was anything. */
  private boolean takeWhatIsLeft() {
    List<Served> open = model.openCalls();
    open.forEach(steps.calls::answerLeft);
    boolean any = !open.isEmpty();
    for (ScriptNode node : model.nodes) {
      any |= node.isRunning() && (resolveClaims(node) || receiveWaiting(node));
    }
    journal.stopIfFailed();
    return any;
  }

  private boolean resolveClaims(ScriptNode node) {
    boolean any = false;
    for (Request claimer : steps.messages.claims) {
      Request send = claimer.partner;
      if (claimer.node.equals(node)
          && claimer.claim != null
          && send != null
          && send.stage == Request.Stage.CLAIMED) {
        Step step = into(Step.of(Verb.RECEIVE_CLAIM).with(Field.CLAIM, "left"), node, send);
        if (makesRoom(steps.messages.resolve(step, claimer))) {
          return true;
        }
        any = true;
      }
    }
    return any;
  }

  private boolean receiveWaiting(ScriptNode node) {
    List<Request> waiting = List.copyOf(steps.checkers.matching.waitingAt(node));
    for (Request send : waiting) {
      Step.Builder step =
          Step.of(Verb.RECEIVE).with(Field.NODE, node.name()).with(Field.SOURCE, Script.ANY);
      if (makesRoom(
          steps.messages.receive(into(step.with(Field.MASK, Inbox.ANY_TAG), node, send)))) {
        break;
      }
    }
    return !waiting.isEmpty();
  }

  private static Step into(Step.Builder step, ScriptNode node, Request send) {
    boolean pooled = send.size() % 2 == 0 && !node.isShortOfPins(send.size());
    if (send.step.isSparse()) {
      return step.with(Field.SIZE, send.size()).with(Field.MEMORY, MemoryKind.SPARSE).build();
    }
    return step.with(Field.SIZE, send.size())
        .with(Field.MEMORY, pooled ? MemoryKind.POOL : MemoryKind.HEAP)
        .build();
  }

  /** If the request met back-pressure, cancels the oldest one and returns true. */
  private boolean makesRoom(Request request) {
    if (request.outcome == Outcome.BUSY) {
      request.node.pending.stream().findFirst().ifPresent(steps.requests::cancel);
    }
    return request.outcome == Outcome.BUSY;
  }
}
