package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.NEVER;

import dev.twinwire.Effect;
import dev.twinwire.LimitException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Status;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Verb;
import java.util.List;
import java.util.Objects;

/** Checks that the script accounts for each status and effect. */
final class CauseChecker {
  private final Model model;

  CauseChecker(Model model) {
    this.model = model;
  }

  /** Checks a request that has just ended. */
  void check(Request request) {
    Member member = request.member;
    RequestFailedException failure = request.failure;
    model.require(
        hasCause(request),
        Check.UNJUSTIFIED,
        member,
        "a "
            + Words.of(request.verb)
            + " ends as "
            + Words.of(request.outcome)
            + " with no cause: {} {}",
        request,
        failure == null ? "" : failure.detail());
    boolean queued = wasQueued(request);
    if (queued && request.outcome == Outcome.CANCELLED) {
      model.journal.reach(Situation.SHARED_CANCEL_WHILE_QUEUED);
    } else if (queued && request.outcome == Outcome.TIMED_OUT) {
      model.journal.reach(Situation.SHARED_DEADLINE_WHILE_QUEUED);
    }

    model.require(
        !(queued || (request.afterClose && !(member.crashed && request.effect == Effect.UNKNOWN)))
            || request.effect == Effect.NONE
            || (request.effect != Effect.COMPLETE
                && (request.effect == null || request.mayReportLoss())),
        Check.DELIVERY,
        member,
        "{} cannot have started, but ends as {} with the effect {}",
        request,
        Words.of(request.outcome),
        request.effect);
    boolean forced = request.outcome == Outcome.TIMED_OUT || request.outcome == Outcome.CANCELLED;
    model.require(
        request.verb != Verb.CLOSE || !forced || request.effect != Effect.NONE,
        Check.DELIVERY,
        member,
        "{} has turned into an abort, but says that it had no effect",
        request);
    if (request.verb == Verb.CLOSE || request.verb == Verb.ABORT) {
      checkEndsLast(request);
    }
  }

  private boolean wasQueued(Request request) {
    return request.lane != null
        && request.verb != Verb.CLOSE
        && !request.member.mayRelay()
        && request.lane.holdsBack(request, model.now());
  }

  /** Whoever sees a close end may rely on the endpoint's earlier requests having ended. */
  private void checkEndsLast(Request close) {
    boolean waited = close.future != null || model.inCallbackOf() == null;
    if (waited
        && close.outcome == Outcome.DONE
        && !close.member.mayRelay()
        && close.member.isRunning()) {
      checkNonePending(close.end(), close.id, close.toString());
    }
  }

  private void checkNonePending(End end, int before, String event) {
    for (Request other : end.member.pending) {
      model.require(
          !end.equals(other.end)
              || other.id >= before
              || other.future == null
              || other.endsSomething()
              || !(other.isOutbound() || (other.matchesMessages() && end.isClosedHere())),
          Check.EXACTLY_ONCE,
          end.member,
          "{} is still pending after {}",
          other,
          event);
    }
  }

  /** Checks what a failure handler is told. */
  void checkFailure(End end, Status status, String detail) {
    Outcome outcome = Outcome.of(status);
    model.require(
        outcome != Outcome.CLOSED && mayEndAs(end, outcome),
        Check.UNJUSTIFIED,
        end.member,
        "a failure handler is told " + status + " with no cause: {} {}",
        end.link,
        detail);
    // A handler that is set late hears of an end that came before some of the requests.
    if (!end.reconnects() && !end.isGone() && !end.member.mayRelay() && !end.isClosedHere()) {
      checkNonePending(end, model.restedAfter, "its endpoint's failure handler");
    }
  }

  /** Checks a request that ended with an exception of its own. */
  void checkThrown(Request request, Throwable thrown) {
    Member member = request.member;
    boolean connects = request.verb == Verb.CONNECT;
    if (!(request.fault != null && request.fault.isInstance(thrown))
        && !(connects && thrown instanceof LimitException && mayBeFull(member))
        && !(connects && member.isBroken())) {
      model.journal.fail(member.name, thrown);
    }
  }

  /** Returns whether nothing but its own deadline can time it out. */
  boolean isPlain(Request request) {
    return request.verb != Verb.CONNECT && request.verb != Verb.CLOSE && request.member.isRunning();
  }

  private boolean hasCause(Request request) {
    long now = model.now();
    Member member = request.member;
    End end = request.end;
    boolean own =
        switch (request.outcome) {
          case DONE -> request.fault == null && !(request.memory != null && request.memory.lost);
          case CANCELLED -> request.cancelledAt != NEVER && request.verb != Verb.REVOKE;
          // A second close shares the fate of the first.
          case TIMED_OUT ->
              now >= request.deadline
                  || (request.verb == Verb.CLOSE && request.end().mayBeForced(now));
          case MEMORY_LOST -> request.memory != null && request.memory.lost;
          case DEVICE_FAILED -> member.isBroken();
          // The readers of results check these against the message, or the handler's answer.
          case TRUNCATED ->
              (request.memory != null && !request.isOutbound()) || request.into != null;
          case REMOTE_ERROR -> request.verb == Verb.CALL;
          case CLOSED -> isCutOff(request);
          case WITHDRAWN -> mayBeWithdrawn(request);
          case UNREACHABLE -> end != null && end.reconnects() && hasWaitedInVain(request);
          case REFUSED -> mayBeRefused(request);
          default -> false;
        };
    if (own || request.outcome == Outcome.DONE) {
      return own;
    }
    if (request.verb == Verb.CONNECT) {
      return mayNotConnect(request);
    }
    if (request.verb == Verb.ACCEPT
        || request.verb == Verb.REVOKE
        || request.outcome == Outcome.CLOSED) {
      return false;
    }
    if (end == null) {
      // A receive from any peer shares a connection's fate only once it has a message from there.
      return request.effect != Effect.NONE
          && member.ends.stream().anyMatch(each -> mayEndAs(each, request.outcome));
    }
    if (request.verb == Verb.ANSWER || request.partner != null) {
      // These belong to the connection that brought their call or message, which may be an old one.
      return end.reconnects()
          ? mayHaveEndedAs(end, request.outcome)
          : mayEndAs(end, request.outcome);
    }
    return mayEndAs(end, request.outcome) || mayReportLoss(request);
  }

  private boolean isCutOff(Request request) {
    Member member = request.member;
    End end = request.end;
    if (request.verb == Verb.ACCEPT) {
      return true; // Its reader knows its listener.
    }
    if (end == null) {
      return member.isClosing()
          || (request.effect != Effect.NONE && member.ends.stream().anyMatch(End::isClosedHere));
    }
    if (request.verb == Verb.CONNECT || !end.isClosedHere()) {
      return member.isClosing();
    }
    // A graceful close lets what was submitted before it finish.
    return !request.isOutbound()
        || request.afterClose
        || request.verb == Verb.CLOSE
        || end.mayBeForced(model.now())
        || (end.reconnects() && request.effect == Effect.NONE && mayFindNobody(end.link))
        || end.link.hasFault()
        || end.peers().stream().anyMatch(End::isClosedHere);
  }

  private boolean mayFindNobody(Link link) {
    return link.unheard
        || link.rejected
        || mayBeFull(link.caller.member)
        || mayBeFull(model.member(link.callee));
  }

  private boolean mayBeWithdrawn(Request request) {
    long now = model.now();
    List<End> ends = request.end != null ? List.of(request.end) : request.member.ends;
    if (ends.stream().flatMap(end -> end.peers().stream()).anyMatch(End::isClosedHere)) {
      return true;
    }
    if (request.verb == Verb.ANSWER) {
      return request.partner != null && request.partner.isGivenUp(now);
    }
    if (request.verb == Verb.CALL) {
      Request answer = request.served == null ? null : request.served.answer;
      return answer != null && answer.isGivenUp(now);
    }
    return model.requests.stream()
        .filter(other -> other.wasGivenUp(now))
        .anyMatch(other -> meet(request, other) || meet(other, request));
  }

  private static boolean meet(Request receive, Request send) {
    return send.verb == Verb.SEND
        && (receive.matchesMessages() ? receive.matches(send) : send.equals(receive.partner));
  }

  private boolean hasWaitedInVain(Request request) {
    model.journal.reach(Situation.SHARED_OUTAGE_TOO_LONG);
    return request.effect == Effect.NONE
        && !request.end().link.steady
        && Objects.requireNonNull(request.failure).detail().startsWith("no connection to")
        && model.now() - request.madeAt >= request.member.settings.connectTimeout().toNanos();
  }

  private boolean mayBeRefused(Request request) {
    if (request.exposed != null && request.isOutbound()) {
      return !request.exposed.owner.isRunning();
    }
    return request.verb == Verb.CALL
        && request.effect == Effect.NONE
        && (request.step.choice(Field.HANDLER, Handler.REPLY) == Handler.MISSING
            || request.end().peers().stream().anyMatch(End::isClosedHere));
  }

  private boolean mayNotConnect(Request request) {
    Link link = request.end().link;
    Member callee = model.member(link.callee);
    boolean disturbed = link.isTroubled() || link.unheard;
    return switch (request.outcome) {
      case REFUSED -> link.step.has(Field.REJECT) || disturbed || mayBeFull(callee);
      case UNREACHABLE, PEER_FAILED, PEER_CLOSED -> disturbed;
      case TIMED_OUT ->
          disturbed
              && model.now() - request.madeAt >= request.member.settings.connectTimeout().toNanos();
      case OVER_LIMIT -> mayBeFull(request.member);
      case DEVICE_FAILED -> request.member.givenUp;
      default -> false;
    };
  }

  boolean mayBeFull(Member member) {
    return member.mayBeCrowded(model) || model.stage.header.device() == Header.Profile.TINY;
  }

  /** Returns whether the connection may have ended with this status, at this end. */
  private boolean mayEndAs(End end, Outcome outcome) {
    boolean current = end.equals(end.link.caller) || end.equals(end.link.answerer());
    return !(end.link.steady && current) && mayHaveEndedAs(end, outcome);
  }

  private boolean mayHaveEndedAs(End end, Outcome outcome) {
    Link link = end.link;
    long now = model.now();
    return switch (outcome) {
      case DEVICE_FAILED -> end.member.isBroken() || end.member.givenUp;
      case PEER_CLOSED -> end.peers().stream().anyMatch(End::isClosedHere);
      case PEER_FAILED ->
          link.hasFault()
              || end.peers().stream().anyMatch(peer -> peer.mayBeForced(now))
              // A close aborts a connection that is still being made.
              || (link.caller.isClosedHere() && (link.reconnects || !link.caller.isUsable()))
              || (link.connect != null && link.connect.wasGivenUp(now));
      case TIMED_OUT -> false;
      default -> false;
    };
  }

  /** A reconnecting endpoint reports sends that a lost connection may have taken with it, once. */
  private boolean mayReportLoss(Request request) {
    End end = request.end();
    if (!end.reconnects()
        || (request.verb != Verb.FLUSH && request.verb != Verb.CLOSE)
        || request.effect != Effect.UNKNOWN
        || !mayHaveEndedAs(end, request.outcome)) {
      return false;
    }
    for (Request earlier : end.history.reversed()) {
      if (earlier.id < request.id && earlier.verb == Verb.SEND) {
        return true;
      }
      if (earlier.id < request.id
          && earlier.verb == Verb.FLUSH
          && earlier.madeAt > Objects.requireNonNull(end.link.answerer()).since
          && earlier.effect != Effect.NONE
          && !earlier.isPending()) {
        return false;
      }
    }
    return false;
  }
}
