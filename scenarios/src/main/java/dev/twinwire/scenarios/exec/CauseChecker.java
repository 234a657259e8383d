package dev.twinwire.scenarios.exec;

import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Verb;

/**
 * Every failure has a cause in the script. Without a fault, close, cancel or deadline to account
 * for it, every request ends as done and no endpoint fails; and a cause excuses only what it
 * touches, with the status that the manual gives it.
 *
 * <p>A fault on one peer must not fail another peer's requests. A pause that is shorter than the
 * time-outs must fail nothing, and nor must any number of shorter callbacks. A graceful close at
 * either end must not cut off what it promises to wait for.
 */
final class CauseChecker implements Checker {
  /** What the scheduler itself may add to a wait. */
  static final long SLACK_NANOS = 20_000_000;

  private final Model model;
  private final Journal journal;
  private final Breaks breaks;

  CauseChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
    this.breaks = new Breaks(model);
  }

  @Override
  public void ended(Request request, Result result) {
    End end = request.involved();
    checkProtocol(request.node, result.detail());
    if (end != null && (request.isGivenUp(model.now()) || mayBeOverdue(request))) {
      end.link.needsAnswers = true;
      end.link.broken |= breaks.breaksDevice(request);
    }
    if (request.hasReceived()) {
      if (request.cancelled) {
        journal.reach(Situation.CANCEL_LOST_THE_RACE);
      }
    } else if (hasOwnCause(request)) {
      if (request.outcome == Outcome.TIMED_OUT) {
        journal.reach(Situation.DEADLINE_PASSED);
      }
    } else if (end == null || isCertain(request) || !mayEndAs(end, request.outcome)) {
      journal.fail(
          Check.UNJUSTIFIED,
          request.node.name(),
          Words.of(request.verb) + " ended as " + result.status() + " for no reason: {} {}",
          request,
          result.detail());
    } else if (isCutOffByClose(request, end)) {
      journal.fail(
          Check.UNJUSTIFIED,
          request.node.name(),
          "a graceful close cut off a "
              + Words.of(request.verb)
              + " as "
              + result.status()
              + ": {}",
          request);
    }
  }

  void endpointFailed(End end, Status status, String detail) {
    Outcome outcome = Outcome.of(status);
    checkProtocol(end.node, detail);
    // Whoever closes an endpoint is not told that it has ended.
    boolean ownClose = outcome == Outcome.CLOSED && end.link.established;
    if (ownClose || !mayEndAs(end, outcome)) {
      journal.fail(
          Check.UNJUSTIFIED,
          end.node.name(),
          "{} ended as " + status + " for no reason: {}",
          end,
          detail);
    }
  }

  /** No fault garbles a packet, so nothing excuses one end's finding fault with the other's. */
  private void checkProtocol(ScriptNode node, String detail) {
    if (detail.contains("broke the protocol")) {
      journal.failQuoting(Check.UNJUSTIFIED, node.name(), detail);
    }
  }

  /** Returns whether it can end in one way only. */
  private static boolean isCertain(Request request) {
    return request.verb == Verb.ABORT || request.verb == Verb.REVOKE;
  }

  /** A graceful close, at either end, lets all finish that the closing end is waiting for. */
  private boolean isCutOffByClose(Request request, End end) {
    Request partner = request.partner;
    return switch (request.outcome) {
      case CLOSED -> isOwed(request) && !breaks.mayBeAborted(end) && !isConnectGivenUp(end);
      case PEER_CLOSED ->
          partner != null
              && isOwed(partner)
              && !partner.replyTooLong
              && !partner.isWithdrawn(model.now())
              && !request.isGivenUp(model.now())
              && end.link.hindrance.longestNanos() == 0;
      default -> false;
    };
  }

  /** Returns whether a graceful close of its own end waits for it. */
  private static boolean isOwed(Request request) {
    return !request.afterClose
        && switch (request.verb) {
          case SEND, CALL, ANSWER, FLUSH, WRITE, READ, SWAP, ADD, RECEIVE_CLAIM -> true;
          case RECEIVE -> request.partner != null;
          case CLOSE -> true;
          default -> false;
        };
  }

  /** Returns whether something about the request itself accounts for its status. */
  private boolean hasOwnCause(Request request) {
    if (isCertain(request)) {
      return false;
    }
    Served served = request.served;
    Request partner = request.partner;
    boolean partnerWithdrew = partner != null && partner.isWithdrawn(model.now());
    return switch (request.outcome) {
      case CANCELLED -> request.cancelled;
      case TIMED_OUT ->
          mayBeOverdue(request)
              || (request.verb == Verb.CLOSE && breaks.mayHaveTimedOutClosing(request.end()));
      case WITHDRAWN -> partnerWithdrew || isDroppedByClose(request);
      case MEMORY_LOST -> request.hasLostMemory();
      case CLOSED -> !request.node.isRunning() && request.involved() == null;
      case DEVICE_FAILED -> request.node.deviceRemoved;
      case REMOTE_ERROR -> served != null && (served.failed || partnerWithdrew);
      case REFUSED ->
          request.mayBeRefused
              || (request.verb == Verb.CALL && request.end().other().isClosedHere());
      case OVER_LIMIT -> request.replyTooLong;
      default -> false;
    };
  }

  /** An end that closes turns down the messages that no receive has. */
  private static boolean isDroppedByClose(Request request) {
    return request.verb == Verb.SEND
        && request.stage != Request.Stage.MATCHED
        && request.end().other().isClosedHere();
  }

  /** A real clock can pass a deadline between the script's reading and its replacing it. */
  private boolean mayBeOverdue(Request request) {
    return model.fabric.simulator() == null ? request.hadDeadline : request.isOverdue(model.now());
  }

  /** Returns whether the connection may have ended with this status, at this end. */
  private boolean mayEndAs(End end, Outcome outcome) {
    ScriptLink link = end.link;
    Request connect = link.established ? null : link.connect;
    boolean dials = connect != null && end.equals(link.caller);
    return switch (outcome) {
      case CLOSED -> end.isClosedHere() || isConnectGivenUp(end);
      case PEER_CLOSED -> end.other().isClosedHere();
      case PEER_FAILED -> breaks.mayHaveLostPeer(end);
      case DEVICE_FAILED -> end.node.deviceRemoved;
      case REFUSED -> dials && (link.rejected || mayLackRoom(link) || breaks.mayHaveBroken(link));
      case OVER_LIMIT -> dials && mayLackRoom(link);
      case UNREACHABLE -> dials && breaks.mayHaveBroken(link);
      case TIMED_OUT ->
          connect != null
              && ((dials && mayBeOverdue(connect))
                  || (isPastConnectTimeout(connect, end) && breaks.mayHaveBroken(link)));
      case CANCELLED -> connect != null && dials && connect.cancelled;
      default -> false;
    };
  }

  private boolean isConnectGivenUp(End end) {
    return !end.link.established
        && end.equals(end.link.caller)
        && breaks.isConnectGivenUp(end.link);
  }

  private boolean isPastConnectTimeout(Request connect, End end) {
    return model.now() - connect.startedAtNanos >= end.node.settings.connectTimeout().toNanos();
  }

  private static boolean mayLackRoom(ScriptLink link) {
    return link.crowded || link.caller.node.isShortOfPins() || link.callee.node.isShortOfPins();
  }
}
