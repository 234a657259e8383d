package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.script.Verb;
import java.util.List;

/**
 * Nothing is late: when every worker sleeps, no packet is on its way and no fault is at work, all
 * that could have happened has. A wake-up that is lost would otherwise hide behind the next
 * keepalive or time-out.
 */
final class RestChecker {
  private final Model model;
  private final List<Checker> checkers;
  private final FairnessChecker fairness;

  RestChecker(Model model, List<Checker> checkers, FairnessChecker fairness) {
    this.fairness = fairness;
    this.model = model;
    this.checkers = checkers;
  }

  /**
   * Looks at the cluster between two moves.
   *
   * @param idle whether nothing will happen until a distant timer fires
   */
  void look(boolean idle) {
    boolean calm = idle && isCalm();
    for (ScriptNode node : model.nodes) {
      for (End end : node.closing) {
        // A peer that stands still can hold the room that a reply needs.
        end.closeObstructed |= Waits.holdsUpClose(end) || (!calm && hasExchange(end));
      }
      node.closing.removeIf(end -> end.closeObstructed || end.isIn(Endpoint.State.CLOSED));
    }
    fairness.watchBystanders(calm);
    if (!calm) {
      return;
    }
    for (Checker checker : checkers) {
      Checker.Overdue late = checker.late();
      if (late != null) {
        model.journal.fail(
            late.check(),
            late.node().name(),
            "with all at rest, " + late.template(),
            late.subject());
        return;
      }
    }
  }

  private static boolean hasExchange(End end) {
    return end.pending.stream().anyMatch(own -> own.verb == Verb.CALL || own.verb == Verb.ANSWER);
  }

  private boolean isCalm() {
    long lately = model.now() - CauseChecker.SLACK_NANOS;
    for (ScriptNode node : model.nodes) {
      boolean inCallback = node.entered && node.state() != Node.State.CLOSING;
      if (inCallback || node.hindrance.remaining(lately) > 0) {
        return false;
      }
    }
    return model.links.stream().allMatch(RestChecker::needsNoTimer);
  }

  /** Returns false if one end may learn only from a time-out what has become of the other. */
  private static boolean needsNoTimer(ScriptLink link) {
    ScriptNode caller = link.caller.node;
    ScriptNode callee = link.callee.node;
    if (isOver(link.caller) && isOver(link.callee)) {
      return true;
    }
    if (link.established && link.caller.isOpen() && link.callee.isOpen()) {
      return !link.partitioned;
    }
    boolean redials =
        !link.established && caller.inspection().hits(Probe.STALE_CONNECT_REPEATED) > 0;
    return !link.muted && caller.blindFaults + callee.blindFaults == 0 && !redials;
  }

  private static boolean isOver(End end) {
    return end.endpoint == null
        || end.node.state() == Node.State.DEAD
        || end.isIn(Endpoint.State.CLOSED);
  }
}
