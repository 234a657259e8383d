package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Request.Stage;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.script.Verb;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Exactly once, and no hang: ids are unique, deadlines and cancels are kept, a dead peer is noticed
 * in the stated time, and a request stays pending only while it waits for the script.
 */
final class EndingChecker implements Checker {
  private final Model model;
  private final Journal journal;
  private final boolean timed;
  private final Map<ScriptNode, Set<Long>> ids = new HashMap<>();

  EndingChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
    // On a real backend the time that a step takes is the machine's doing.
    this.timed = model.fabric.simulator() != null;
  }

  @Override
  public void started(Request request) {
    if (!ids.computeIfAbsent(request.node, _ -> new HashSet<>()).add(request.id)) {
      journal.fail(
          Check.EXACTLY_ONCE, request.node.name(), "{} got an earlier request's id", request);
    } else if (request.id < 0) {
      journal.fail(Check.EXACTLY_ONCE, request.node.name(), "{} got a negative id", request);
    }
  }

  @Override
  public void ended(Request request, Result result) {
    if (result.request() != request.id) {
      journal.fail(Check.EXACTLY_ONCE, request.node.name(), "{} ended under another id", request);
    }
    checkDue(request);
  }

  void endpointFailed(End end) {
    if (end.failureReported) {
      journal.fail(
          Check.EXACTLY_ONCE, end.node.name(), "the failure of {} was reported twice", end);
    }
    end.failureReported = true;
    for (Request request : end.pending) {
      if (!request.late) {
        journal.fail(
            Check.EXACTLY_ONCE,
            end.node.name(),
            "the failure of {} was reported before {} ended",
            end,
            request);
      }
    }
  }

  @Override
  public void inspect() {
    for (ScriptNode node : model.nodes) {
      if (node.isRunning()) {
        node.pending.forEach(this::checkDue);
        node.ends.forEach(this::checkOrphan);
      }
    }
  }

  private void checkDue(Request request) {
    ScriptNode node = request.node;
    if (timed && request.dueNanos != End.NEVER && request.verb != Verb.REVOKE) {
      long late = node.hindrance.unhindered(model.now()) - request.dueNanos;
      if (late > node.settings.cancelGrace().toNanos() + CauseChecker.SLACK_NANOS) {
        journal.fail(
            Check.HANG, node.name(), "{} outlived its deadline or cancel and the grace", request);
      } else if (late > CauseChecker.SLACK_NANOS && needsNoPeer(request)) {
        journal.fail(
            Check.HANG,
            node.name(),
            "{} had not begun, and outlived its deadline or cancel",
            request);
      }
    }
  }

  private static boolean needsNoPeer(Request request) {
    return switch (request.verb) {
      case RECEIVE, DISCARD, CLAIM -> request.partner == null;
      case SEND -> request.stage == Stage.QUEUED;
      case FLUSH -> true;
      default -> false;
    };
  }

  private void checkOrphan(End end) {
    // A removal takes effect at the node's next call, so a paused node's device still answers.
    ScriptNode peer = end.other().node;
    boolean removalPending =
        peer.deviceRemoved && peer.isRunning() && model.now() < peer.pausedUntilNanos;
    if (!isOrphan(end) || removalPending) {
      end.orphanedAtNanos = End.NEVER;
      return;
    }
    Settings settings = end.node.settings;
    long now = end.node.hindrance.unhindered(model.now());
    end.orphanedAtNanos = Math.min(end.orphanedAtNanos, now);
    long allowed =
        settings.peerTimeout().toNanos()
            + 2 * settings.keepaliveInterval().toNanos()
            + (end.link.established ? 0 : settings.connectTimeout().toNanos());
    if (timed && now - end.orphanedAtNanos > allowed + CauseChecker.SLACK_NANOS) {
      journal.fail(
          Check.HANG, end.node.name(), "{} has not noticed in time that its peer is gone", end);
    }
  }

  private static boolean isOrphan(End end) {
    return end.endpoint != null
        && !end.isIn(Endpoint.State.CLOSED)
        && (end.other().isGone() || end.link.partitioned || end.node.deviceRemoved);
  }

  @Override
  public @Nullable Overdue overdue() {
    return find(false);
  }

  @Override
  public @Nullable Overdue late() {
    return find(true);
  }

  /**
   * Finds what is left to end.
   *
   * @param beforeTimeouts whether a graceful close may still be waiting for the script
   */
  private @Nullable Overdue find(boolean beforeTimeouts) {
    for (ScriptNode node : model.nodes) {
      boolean closing = beforeTimeouts && node.state() == Node.State.CLOSING;
      Overdue overdue = node.isRunning() || closing ? find(node, beforeTimeouts) : null;
      if (overdue != null) {
        return overdue;
      }
    }
    return null;
  }

  private @Nullable Overdue find(ScriptNode node, boolean beforeTimeouts) {
    for (Request request : node.pending) {
      End end = request.end;
      boolean inService =
          end == null || end.isOpen() || (beforeTimeouts && end.isIn(Endpoint.State.CLOSING));
      if (!inService || model.now() >= request.newestDeadlineNanos || !Waits.forScript(request)) {
        return new Overdue(Check.HANG, node, Words.of(request.verb) + " never ends: {}", request);
      }
    }
    for (End end : node.ends) {
      if (isOrphan(end)
          || (end.isIn(Endpoint.State.CLOSING) && !(beforeTimeouts && Waits.holdsUpClose(end)))
          || end.isIn(Endpoint.State.CONNECTING)) {
        return new Overdue(Check.HANG, node, "{} neither opens nor closes", end);
      }
      if (end.isIn(Endpoint.State.CLOSED)
          && (end.link.established || end.equals(end.link.callee))
          && !end.isClosedHere()
          && !end.failureReported) {
        return new Overdue(Check.EXACTLY_ONCE, node, "the failure of {} was never reported", end);
      }
    }
    return null;
  }
}
