package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;
import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.NEVER;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Actor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Checks a cluster at rest: whatever has not happened must be waiting for something. */
final class RestChecker {
  private static final String QUEUED = ": waits to start";

  private static final String OUTAGE = "a reconnecting endpoint has no connection";

  /** How many outages each worker has named at this rest, if it was asked. */
  private final Map<Member, Long> outages = new HashMap<>();

  private final Model model;
  private final TimeChecker times;
  private final CauseChecker causes;
  private final MatchChecker matching;
  private final Redials redials;
  private long restedAt = LONG_AGO;

  RestChecker(
      Model model, TimeChecker times, CauseChecker causes, MatchChecker matching, Redials redials) {
    this.model = model;
    this.times = times;
    this.causes = causes;
    this.matching = matching;
    this.redials = redials;
  }

  /** Brings the cluster to rest and checks it, unless a slow callback keeps it from that. */
  void settle() {
    model.stage.settle();
    model.links.stream()
        .filter(link -> model.partitions.contains(link.nodes()))
        .forEach(link -> link.onFault(model.now()));
    model.members.forEach(member -> member.pending.forEach(times::check));
    if (model.holding > 0) {
      return;
    }
    // Asking a worker wakes it, which would hide a lost wake-up; so what needs no asking goes
    // first.
    long activity = model.stage.activity();
    model.restedAfter = model.requests.size();
    restedAt = model.now();
    for (Member member : model.members) {
      member.saturated = member.worker.statistics().liveRequests() >= member.settings.maxRequests();
      member.ends.forEach(matching::confirm);
    }
    model.members.forEach(this::checkWaits);
    model.links.forEach(this::readStates);
    outages.clear();
    List<Long> queued = model.members.stream().map(this::countQueued).toList();
    if (activity != model.stage.activity() || model.holding > 0) {
      // A timer has struck meanwhile.
      model.links.forEach(link -> link.steady = false);
      return;
    }
    model.links.forEach(this::checkLink);
    matching.checkMissed();
    for (int i = 0; i < queued.size(); i++) {
      checkWaits(model.members.get(i));
      checkQueued(model.members.get(i), queued.get(i));
    }
    model.journal.stopIfFailed();
  }

  /**
   * Returns whether the cluster has been at rest since the last request, and no time has passed.
   */
  boolean isAtRest() {
    return model.requests.size() == model.restedAfter
        && model.holding == 0
        && model.now() - restedAt < MILLISECOND;
  }

  private void readStates(Link link) {
    for (End end : link.ends()) {
      if (end.isUsable() && !end.isGone() && !link.steady && model.holding == 0) {
        end.state = end.endpoint().state();
      }
    }
  }

  private long countQueued(Member member) {
    if (!member.isRunning() || member.pending.isEmpty() || model.holding > 0) {
      return 0;
    }
    try {
      List<String> lines = member.worker.describePending().lines().toList();
      outages.put(member, lines.stream().filter(line -> line.startsWith(OUTAGE)).count());
      return lines.stream().filter(line -> line.endsWith(QUEUED)).count();
    } catch (IllegalStateException closedMeanwhile) {
      return -1;
    }
  }

  private void checkLink(Link link) {
    long now = model.now();
    End answerer = link.answerer();
    boolean recovered = now - link.faultAt > link.noticeNanos();
    link.steady =
        answerer != null
            && Stream.of(link.caller, answerer)
                .allMatch(end ->
                    end.state == Endpoint.State.OPEN
                        && end.doomedAt == NEVER
                        && end.member.isRunning())
            && (recovered || (answerer.since > link.faultAt && link.reconnects));
    for (End end : link.ends()) {
      if (end.isUsable()) {
        checkEnd(end);
      }
    }
    End caller = link.caller;
    if (link.reconnects
        && caller.isUsable()
        && !caller.isClosedHere()
        && caller.member.isRunning()) {
      model.require(
          caller.endpoint().remoteAddress().isUnresolved() == link.accepted.isEmpty()
              || link.hasFault(),
          Check.PAYLOAD,
          caller.member,
          "{} gives the wrong address",
          link);
      model.require(
          !link.accepted.isEmpty() || outages.getOrDefault(caller.member, 1L) > 0,
          Check.LIMITS,
          caller.member,
          "describePending does not say why {} is down",
          link);
      if (caller.state != Endpoint.State.OPEN) {
        redials.checkOutage(
            link, causes.mayBeFull(caller.member) || causes.mayBeFull(model.member(link.callee)));
      } else if (caller.watched
          && !link.hasFault()
          && !link.step.has(Field.UNWATCHED)
          && !caller.member.mayRelay()) {
        model.require(
            caller.failuresTold == link.accepted.size() - 1,
            Check.EXACTLY_ONCE,
            caller.member,
            "{} was made {} times, and {} losses were told",
            link,
            link.accepted.size(),
            caller.failuresTold);
      }
    }
  }

  private void checkEnd(End end) {
    Link link = end.link;
    Member member = end.member;
    boolean givenUp = link.connect != null && link.connect.wasGivenUp(model.now());
    model.require(
        end.state == Endpoint.State.OPEN
            || link.isTroubled()
            || givenUp
            || (end.reconnects()
                && end.state == Endpoint.State.CONNECTING
                && link.accepted.isEmpty()),
        Check.UNJUSTIFIED,
        member,
        "{} is {} with no cause",
        link,
        end.state);
    if (end.isGone()) {
      model.require(
          !end.watched
              || end.isClosedHere()
              || member.crashed
              || member.mayRelay()
              || end.failuresTold == 1,
          Check.EXACTLY_ONCE,
          member,
          "{} has ended, and its failure handler was not told",
          link);
      return;
    }
    boolean abortedCleanly =
        !link.hasFault()
            && !model.stage.drainsSlowly()
            && !end.reconnects()
            && Stream.concat(Stream.of(end), end.peers().stream())
                .flatMap(each -> each.closes.stream())
                .anyMatch(close -> close.verb == Verb.ABORT);
    model.require(
        !abortedCleanly
            && !model.isLate(
                Math.max(end.doomedAt, link.faultAt)
                    + (end.doomedAt == NEVER ? 0 : link.noticeNanos())),
        Check.HANG,
        member,
        "{} is still {}, although it was bound to end",
        link,
        end.state);
  }

  private void checkWaits(Member member) {
    boolean relaying = member.mayRelay() && model.now() - model.heldUntil() < SECOND;
    if (relaying) {
      return;
    }
    for (Request request : member.pending) {
      model.require(
          !member.closed && (request.isGivenUp(model.now()) || mayWait(request)),
          Check.HANG,
          member,
          "a " + Words.of(request.verb) + " waits for nothing: {}",
          request);
    }
    for (Actor actor : member.actors.values()) {
      Request awaited = model.awaited.get(actor);
      Step step = actor.step();
      model.require(
          step == null
              || (awaited != null && awaited.isPending())
              || step.verb() == Verb.SHUTDOWN
              || member.isClosing(),
          Check.HANG,
          member,
          "a thread is not woken in '{}'",
          step);
    }
    member.served.forEach(this::checkCancelTold);
  }

  /** Checks that lent bodies and freed buffers have gone back to the pool. */
  void checkPool(Member member) {
    boolean idle =
        member.isRunning()
            && model.holding == 0
            && member.acquiring == 0
            && member.served.stream().allMatch(served -> served.answered && served.thread == null)
            && model.linksOf(member).stream().allMatch(link -> link.steady)
            && model.members.stream()
                .flatMap(each -> each.pending.stream())
                .noneMatch(each -> each.verb == Verb.CALL);
    long live = member.worker.statistics().liveBuffers();
    // An arena of the script has up to two buffers.
    model.require(
        !idle || live <= 2L * member.poolMemory.size(),
        Check.AUDIT,
        member,
        "{} buffers are live that nobody uses",
        live);
  }

  void checkCache(Member member) {
    if (model.holding == 0 && keepsRegistration(member)) {
      // An invalidation is only queued, until the worker next wakes.
      var _ = member.worker.describePending();
      model.stage.settle();
      model.require(
          !keepsRegistration(member),
          Check.HANDS_OFF,
          member,
          "a registration of confined memory is kept after its call");
    }
  }

  private static boolean keepsRegistration(Member member) {
    return member.isRunning()
        && !member.mayCache
        && member.pending.stream()
            .allMatch(request -> request.memory == null || !request.memory.isConfined())
        && member.worker.statistics().cacheEntries() > 0;
  }

  private void checkCancelTold(Served served) {
    Request call = served.request;
    Member member = served.end.member;
    boolean over = served.end.isGone() || (served.end.link.steady && !call.isPending());
    boolean due = served.cancelCallbacks > 1 || (!served.answered && over);
    model.require(
        !due
            || !member.isRunning()
            || (served.cancelsTold == served.cancelCallbacks && served.call.isCancelled()),
        Check.HANG,
        member,
        "the handler of {} is not told of its cancel",
        call);
  }

  private boolean mayWait(Request request) {
    Member member = request.member;
    End end = request.end;
    if (member.crashed || (member.isBroken() && request.verb == Verb.ACCEPT)) {
      return !model.isLate(member.brokenAt + SECOND);
    }
    if (member.isClosing() && (request.afterShutdown || request.verb == Verb.ACCEPT)) {
      return false;
    }
    if (!member.isRunning()) {
      return true; // The close has its own limit, and so has each connection.
    }
    if (request.verb == Verb.ACCEPT) {
      Door door = member.door;
      return door != null
          && door.accepts.contains(request)
          && door.closedAt == NEVER
          && (door.arrivals.isEmpty() || door.uncertain);
    }
    if (request.verb == Verb.REVOKE) {
      return model.linksOf(member).stream().anyMatch(link -> link.isTroubled() && !link.steady)
          && !model.isLate(request.madeAt + member.noticeNanos());
    }
    if (request.matchesMessages() && model.linksOf(member).stream().allMatch(link -> link.steady)) {
      matching.checkNotPassedOver(request);
    }
    if (member.saturated
        && request.verb != Verb.ABORT
        && (request.verb != Verb.CLOSE || !isFirst(request))) {
      return end == null || !end.isGone() || mayOutwait(request, end);
    }
    if (request.verb == Verb.CONNECT) {
      Link link = request.end().link;
      return (link.hasFault() || model.stage.drainsSlowly())
          && !model.isLate(request.madeAt + member.noticeNanos());
    }
    if (end != null && end.isGone()) {
      return false;
    }
    if (request.matchesMessages()) {
      boolean behindAnother =
          end != null && end.reconnects() && !end.link.steady && !isFirst(request);
      if (!behindAnother && (end == null || !end.isClosedHere())) {
        matching.checkNothingFor(request);
      }

      return true;
    }
    Link link = request.end().link;
    if (request.verb == Verb.CLOSE) {
      return !isFirst(request) || mayLinger(request.end());
    }
    if (!link.steady || link.ends().stream().anyMatch(each -> each.member.saturated)) {
      return true;
    }
    return (request.isOutbound() && !hasStarted(request)) || waitsForPeer(request);
  }

  /** The end of a connection ends what waits for room, unless a message may be left for it. */
  private boolean mayOutwait(Request request, End end) {
    return request.madeAt >= Math.min(end.doomedAt, end.link.hasFault() ? LONG_AGO : NEVER)
        || request.partner != null
        || (!request.isOutbound() && !end.isClosedHere() && mayHaveKeptMessages(end));
  }

  private boolean mayHaveKeptMessages(End end) {
    return matching.untakenFor(end.member).stream()
            .anyMatch(send -> end.peers().contains(send.end()))
        || end.taken.stream()
            .anyMatch(send -> Objects.requireNonNull(send.partner).endedAt >= end.doomedAt);
  }

  private boolean mayLinger(End end) {
    return model.stage.drainsSlowly()
        || end.link.hasFault()
        || end.reconnects()
        || end.peers().stream()
            .anyMatch(peer -> !peer.sends.pending.isEmpty() || peer.member.saturated);
  }

  private boolean waitsForPeer(Request request) {
    Request taker = request.partner;
    return switch (request.verb) {
      case SEND ->
          taker == null
              || (taker.claim != null
                  && (taker.claimUse == null || taker.claimUse.effect == Effect.NONE));
      case FLUSH -> !isFirst(request);
      case CALL ->
          request.served != null
              ? !request.served.answered
              : request.end().sends.pending.size() > request.member.settings.maxOpenCalls();
      default -> false;
    };
  }

  private static boolean isFirst(Request request) {
    return Objects.requireNonNull(request.lane).pending.iterator().next().equals(request);
  }

  /** Returns whether the engine must have taken a request of an endpoint that is at rest. */
  static boolean hasStarted(Request request) {
    Lane lane = Objects.requireNonNull(request.lane);
    return !request.member.saturated
        && lane.pending.stream().limit(lane.width).anyMatch(request::equals);
  }

  private void checkQueued(Member member, long listed) {
    boolean known =
        member.isRunning()
            && !member.saturated
            && !member.mayRelay()
            && member.pending.stream()
                .allMatch(each ->
                    !each.isGivenUp(model.now()) && (each.end == null || each.end.link.steady));
    long expected =
        member.ends.stream()
                .mapToLong(end -> Math.max(0, end.sends.pending.size() - end.sends.width))
                .sum()
            + member.pending.stream().filter(each -> each.verb == Verb.ACCEPT).count();
    model.require(
        !known || listed == expected,
        Check.LIMITS,
        member,
        "describePending lists {} requests that wait to start, where {} should",
        listed,
        expected);
  }
}
