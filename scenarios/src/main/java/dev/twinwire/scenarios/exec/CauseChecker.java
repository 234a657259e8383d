package dev.twinwire.scenarios.exec;

import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.script.Words;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Every failure has a cause in the script. Without a fault, close, cancel or deadline to account
 * for it, every request ends as done and no endpoint fails; and a cause excuses only what it
 * touches.
 */
final class CauseChecker implements Checker {
  /** What the scheduler itself may add to a wait. */
  static final long SLACK_NANOS = 20_000_000;

  /** The stated time after which a closing end leaves without its goodbye. */
  private static final long GOODBYE_NANOS = 1_000_000_000;

  private final Model model;
  private final Journal journal;

  CauseChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
  }

  @Override
  public void started(Request request) {
    if (request.verb == Verb.CALL) {
      request.end().link.mayFallSilent = true;
    }
  }

  @Override
  public void ended(Request request, Result result) {
    End end = request.involved();
    if (end != null && (request.cancelled || request.hadDeadline || request.hasLostMemory())) {
      end.link.needsAnswers = true;
      end.link.broken |= breaksDevice(request);
    }
    if (request.hasReceived()) {
      if (request.cancelled) {
        journal.reach(Situation.CANCEL_LOST_THE_RACE);
      }
    } else if (!hasOwnCause(request) && !(end != null && mayEndAs(end, request.outcome))) {
      journal.fail(
          Check.UNJUSTIFIED,
          request.node.name(),
          Words.of(request.verb) + " ended as " + result.status() + " for no reason: {} {}",
          request,
          result.detail());
    } else if (end != null && isCutOffByClose(request, end)) {
      journal.fail(Check.UNJUSTIFIED, request.node.name(), "a graceful close cut off {}", request);
    }
  }

  /** A close excuses the receives that are unmatched, but must let the others finish. */
  private boolean isCutOffByClose(Request request, End end) {
    return request.verb == Verb.RECEIVE
        && request.outcome == Outcome.CLOSED
        && request.partner != null
        && !mayHaveBroken(end.link);
  }

  void endpointFailed(End end, Status status, String detail) {
    if (!mayEndAs(end, Outcome.of(status))) {
      journal.fail(
          Check.UNJUSTIFIED,
          end.node.name(),
          "{} ended as " + status + " for no reason: {}",
          end,
          detail);
    }
  }

  /** Returns whether something about the request itself accounts for its status. */
  private boolean hasOwnCause(Request request) {
    long now = model.now();
    ScriptNode node = request.node;
    Request partner = request.partner;
    return switch (request.outcome) {
      case CANCELLED -> request.cancelled && request.verb != Verb.REVOKE;
      case TIMED_OUT -> hasTimedOut(request);
      case WITHDRAWN ->
          (partner != null && partner.isGivenUp(now))
              || (request.end != null && request.end.other().isClosedHere());
      case MEMORY_LOST -> request.hasLostMemory();
      case CLOSED -> !node.isRunning();
      case DEVICE_FAILED -> node.deviceRemoved;
      case REMOTE_ERROR -> request.verb == Verb.CALL;
      case REFUSED ->
          request.mayBeRefused
              || (request.verb == Verb.CALL && request.end().other().isClosedHere());
      case OVER_LIMIT -> request.mayBeRefused;
      default -> false;
    };
  }

  private boolean hasTimedOut(Request request) {
    if (request.verb == Verb.CLOSE
        && isPastCloseTimeout(request.end())
        && mayHaveBroken(request.end().link)) {
      return true;
    }
    // A real clock can pass a deadline between the script's reading and its replacing it.
    boolean passed =
        model.fabric.simulator() == null
            ? request.hadDeadline
            : request.deadlineNanos <= model.now();
    if (passed) {
      journal.reach(Situation.DEADLINE_PASSED);
    }
    return passed;
  }

  /** Returns whether the connection may have ended with this status, at this end. */
  private boolean mayEndAs(End end, Outcome outcome) {
    ScriptLink link = end.link;
    boolean handshaking = !link.established;
    return switch (outcome) {
      case CLOSED -> end.isClosedHere() || (handshaking && isGivenUp(link));
      case PEER_CLOSED -> end.other().isClosedHere();
      case PEER_FAILED ->
          mayHaveBroken(link)
              || (end.other().isClosedHere()
                  && link.hindrance.longestNanos() + SLACK_NANOS >= GOODBYE_NANOS);
      case DEVICE_FAILED -> end.node.deviceRemoved;
      case REFUSED -> handshaking && (link.rejected || mayLackRoom(link) || mayHaveBroken(link));
      case OVER_LIMIT -> handshaking && mayLackRoom(link);
      case UNREACHABLE, TIMED_OUT -> handshaking && mayHaveBroken(link);
      case CANCELLED -> handshaking && isGivenUp(link);
      default -> false;
    };
  }

  private static boolean mayLackRoom(ScriptLink link) {
    return link.crowded || link.caller.node.isShortOfPins() || link.callee.node.isShortOfPins();
  }

  private boolean isGivenUp(ScriptLink link) {
    return link.connect != null && link.connect.isGivenUp(model.now());
  }

  private boolean mayHaveBroken(ScriptLink link) {
    boolean handshakeFailed =
        !link.established
            && (link.unheard
                || isGivenUp(link)
                || link.caller.isClosedHere()
                || link.callee.isClosedHere());
    link.broken =
        link.broken
            || handshakeFailed
            || isLosingMemory(link.caller)
            || isLosingMemory(link.callee)
            || mayBeForced(link.caller)
            || mayBeForced(link.callee)
            || link.hindrance.longestNanos() + SLACK_NANOS
                >= Math.min(patience(link.caller), patience(link.callee))
            || claimFault(link, new HashSet<>());
    return link.broken;
  }

  /** A device that does not pin pages, as over TCP, fails work on an arena that has been closed. */
  private boolean breaksDevice(Request request) {
    return request.hasLostMemory() && model.fabric.simulator() == null;
  }

  private boolean isLosingMemory(End end) {
    return end.node.pending.stream().anyMatch(r -> breaksDevice(r) && end.equals(r.involved()));
  }

  /** Returns whether a graceful close may have turned into an abort. */
  private boolean mayBeForced(End end) {
    if (!end.isClosedHere()) {
      return false;
    }
    long now = model.now();
    long timeout = end.node.settings.closeTimeout().toNanos();
    boolean excused =
        end.closeObstructed
            || end.link.broken
            || end.link.hindrance.longestNanos() + SLACK_NANOS >= timeout
            || model.fabric.simulator() == null;
    return (excused && isPastCloseTimeout(end))
        || end.closes.stream().anyMatch(close -> close.isGivenUp(now));
  }

  private boolean isPastCloseTimeout(End end) {
    return model.now() - end.closedAtNanos >= end.node.settings.closeTimeout().toNanos();
  }

  /** Returns the longest hindrance that this end must sit out. */
  private static long patience(End end) {
    Settings settings = end.node.settings;
    long nanos = end.link.mayFallSilent ? settings.peerTimeout().toNanos() : Long.MAX_VALUE;
    if (!end.link.established) {
      nanos = Math.min(nanos, settings.connectTimeout().toNanos());
    }
    boolean awaitsAnswer =
        end.link.needsAnswers
            || end.node.pending.stream()
                .anyMatch(r ->
                    end.equals(r.involved()) && (r.dueNanos != End.NEVER || r.hasLostMemory()));
    return awaitsAnswer ? Math.min(nanos, settings.cancelGrace().toNanos()) : nanos;
  }

  /** Blames a connection on a fault at either node, moving earlier blame aside if that helps. */
  private static boolean claimFault(ScriptLink link, Set<ScriptNode> tried) {
    for (ScriptNode node : List.of(link.caller.node, link.callee.node)) {
      if (tried.add(node) && (node.blamedFor.size() < node.blindFaults || makeRoom(node, tried))) {
        node.blamedFor.add(link);
        return true;
      }
    }
    return false;
  }

  private static boolean makeRoom(ScriptNode node, Set<ScriptNode> tried) {
    for (ScriptLink earlier : node.blamedFor) {
      if (claimFault(earlier, tried)) {
        return node.blamedFor.remove(earlier);
      }
    }
    return false;
  }
}
