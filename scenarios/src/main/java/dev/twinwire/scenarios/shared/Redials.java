package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.NEVER;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;
import static dev.twinwire.scenarios.threaded.Stage.SLACK;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.sim.SimNode;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Checks when reconnecting endpoints try again, and how long their requests wait for that. */
final class Redials {
  private static final long SHORTEST_PAUSE = 50 * MILLISECOND;
  private static final long LONGEST_PAUSE = 2 * SECOND;
  private static final long SHORTEST_TRY = 2 * SECOND;

  /** What is known of one endpoint's attempts. */
  private static final class Dialling {
    /** When the last round began, or the connection was lost; never, while there is one. */
    long pausedAt = NEVER;

    long leastPause;
    long mostPause;
    long outageSince;
    int roundsSinceClose;
  }

  private final Model model;
  private final Map<Link, Dialling> dialling = new HashMap<>();
  private final List<InetAddress> dead = new ArrayList<>();

  Redials(Model model) {
    this.model = model;
  }

  /** Returns the host name by which an endpoint asks for its peer. */
  String start(Link link) {
    while (dead.size() < link.step.count(Field.DEAD_ADDRESSES)) {
      SimNode host = model.stage.sim.addNode("nobody");
      // They take turns at refusing and at saying nothing.
      if (dead.size() % 2 == 1) {
        host.powerOff();
      }
      dead.add(host.address());
    }
    Dialling state = new Dialling();
    state.outageSince = model.now();
    dialling.put(link, state);
    return "link" + link.id;
  }

  /** The name service, which thus sees each round begin. A node that has closed has no name. */
  List<InetAddress> resolve(String name) {
    Link link = model.links.get(Integer.parseInt(name.substring("link".length())));
    Dialling state = of(link);
    Member member = link.caller.member;
    long now = model.now();
    state.roundsSinceClose +=
        link.caller.isClosedHere() && model.isLate(link.caller.doomedAt - SLACK + MILLISECOND)
            ? 1
            : 0;
    model.require(
        !link.caller.isGone()
            && (state.roundsSinceClose <= 1 || link.hasFault() || member.saturated),
        Check.UNJUSTIFIED,
        member,
        "an endpoint dials after its close: {}",
        link);
    if (state.pausedAt != NEVER && !link.hasFault() && model.heldUntil() < state.pausedAt - SLACK) {
      long pause = now - state.pausedAt;
      model.require(
          pause >= state.leastPause / 2 - MILLISECOND
              && pause <= state.mostPause + roundNanos(link),
          Check.HANG,
          member,
          "an endpoint dials again after {} ns, where the pause is at most {} ns and at least half of {}",
          pause,
          state.mostPause,
          state.leastPause);
    }
    pause(link, state);
    List<InetAddress> addresses =
        new ArrayList<>(dead.subList(0, link.step.count(Field.DEAD_ADDRESSES)));
    if (!model.member(link.callee).closed) {
      addresses.add(Objects.requireNonNull(model.hosts.get(link.callee)).address());
    }
    return addresses;
  }

  private void pause(Link link, Dialling state) {
    state.pausedAt = model.now();
    state.leastPause = Math.clamp(2 * state.leastPause, SHORTEST_PAUSE, longestPause(link));
    state.mostPause = Math.clamp(2 * state.mostPause, SHORTEST_PAUSE, longestPause(link));
  }

  void onAccepted(Link link) {
    Dialling state = of(link);
    state.pausedAt = NEVER;
    state.outageSince = NEVER;
    state.roundsSinceClose = 0;
    // The round that connects is followed by no pause.
    state.leastPause = state.leastPause < 2 * SHORTEST_PAUSE ? 0 : state.leastPause / 2;
    if (link.accepted.size() > 1) {
      model.journal.reach(Situation.SHARED_RECONNECTED);
    }
    if (!link.caller.watched) {
      state.leastPause = 0;
      state.mostPause = longestPause(link);
    }
  }

  /** Only a connection that has lasted as long as the longest pause earns the shortest again. */
  void onLost(Link link) {
    Dialling state = of(link);
    End last = link.answerer();
    if (last == null || link.hasFault() || model.heldUntil() > last.since) {
      state.leastPause = 0;
      state.mostPause = longestPause(link);
      return;
    }
    long margin = model.now() - last.since - longestPause(link);
    state.leastPause = margin > -SLACK ? 0 : state.leastPause;
    state.mostPause = margin > SLACK ? 0 : state.mostPause;
    state.outageSince = model.now();
    pause(link, state);
  }

  /** Checks that a request has not waited longer for a connection than it may. */
  void checkPatience(Request request) {
    End end = request.end;
    if (end != null
        && end.reconnects()
        && !request.endsSomething()
        && !end.isClosedHere()
        && !end.member.mayRelay()) {
      long since = Math.max(Math.max(request.madeAt, of(end.link).outageSince), model.heldUntil());
      model.require(
          !model.isLate(since + end.member.settings.connectTimeout().toNanos()),
          Check.HANG,
          end.member,
          "{} has waited {} ns for a connection",
          request,
          model.now() - since);
    }
  }

  /** Checks an endpoint that is at rest without a connection. */
  void checkOutage(Link link, boolean mayBeFull) {
    Member callee = model.member(link.callee);
    if (callee.isListening() && !link.step.has(Field.REJECT) && !mayBeFull) {
      long since = Math.max(link.caller.since, Objects.requireNonNull(callee.door).openedAt);
      since = Math.max(since, link.faultAt + link.noticeNanos());
      since = Math.max(since, link.closedAt + link.noticeNanos());
      since = Math.max(since, model.heldUntil());
      model.require(
          !model.isLate(since + longestPause(link) + 2 * roundNanos(link)),
          Check.HANG,
          link.caller.member,
          "{} is not made again, although its peer listens",
          link);
    }
  }

  /** Returns how long a round may take in which the peer answers. */
  private long roundNanos(Link link) {
    int addresses = link.step.count(Field.DEAD_ADDRESSES);
    long timeout = link.caller.member.settings.connectTimeout().toNanos();
    long each = Math.min(timeout, Math.max(SHORTEST_TRY, timeout / Math.max(1, addresses)));
    return addresses / 2 * each
        + (model.stage.drainsSlowly() ? (addresses + 1) * SECOND : 0)
        + SLACK / 3;
  }

  private static long longestPause(Link link) {
    long timeout = link.caller.member.settings.connectTimeout().toNanos();
    return Math.clamp(timeout / 4, SHORTEST_PAUSE, LONGEST_PAUSE);
  }

  private Dialling of(Link link) {
    return Objects.requireNonNull(dialling.get(link));
  }
}
