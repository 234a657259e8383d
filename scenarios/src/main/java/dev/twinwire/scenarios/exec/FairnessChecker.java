package dev.twinwire.scenarios.exec;

import dev.twinwire.Settings;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Fair: load that never stops delays a request, and does not starve it. When callbacks pile up,
 * connections take turns at the handlers, and new connections are accepted first.
 */
final class FairnessChecker implements Checker {
  /** A worker looks after its device when callbacks have taken this long. */
  private static final long SLICE_NANOS = 1_000_000;

  /**
   * How many slow callbacks may go ahead of a lone call from another connection, or of a connect. A
   * round has three before it counts as an overload, and one more of each connection. The call
   * waits for the round in which it arrives and for the next, and its packet takes a moment too.
   */
  private static final int MOST_AHEAD = 12;

  /** A body that needs no more than a packet and its sender's first credits. */
  private static final long LONE_BYTES = 64;

  /** What no packet carries less of, and the longest that it takes there and back. */
  private static final long PACKET_BYTES = 128;

  private static final long TRIP_NANOS = 400_000;

  /** Slower than any simulated link. */
  private static final long NANOS_PER_BYTE = 100;

  private final Model model;
  private final Journal journal;

  /** For each lone call: how many slow handlers each connection of its server had had by then. */
  private final Map<Request, Map<End, Long>> lone = new HashMap<>();

  /** For each connect: how many slow callbacks its listener had had by then. */
  private final Map<Request, Long> connects = new HashMap<>();

  /**
   * Since when each request on a healthy connection has waited for something else than the script.
   */
  private Map<Request, Long> waitingSince = new HashMap<>();

  FairnessChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
  }

  @Override
  public void started(Request request) {
    if (request.verb == Verb.CONNECT && !request.step.has(Field.TOKEN)) {
      connects.put(request, request.end().other().node.slowCallbacks);
    } else if (request.verb == Verb.CALL && isLone(request)) {
      Map<End, Long> before = new HashMap<>();
      request.end().other().node.ends.forEach(end -> before.put(end, end.slowHandlers));
      lone.put(request, before);
    }
  }

  private static boolean isLone(Request call) {
    End peer = call.end().other();
    return peer.node.longestCallbackNanos >= SLICE_NANOS
        && call.size() <= Math.min(LONE_BYTES, call.node.settings.eagerBytes())
        && call.size() <= peer.node.settings.endpointUnexpectedBytes()
        && Room.isSmall(call)
        && call.end().link.isSound()
        && call.end().pending.size() == 1
        && peer.unservedCalls.size() == 1
        && peer.held + peer.openCalls.size() + peer.pending.size() == 0;
  }

  @Override
  public void served(Served served) {
    Map<End, Long> before = lone.remove(served.call);
    if (before != null && isUndisturbed(served.end.link)) {
      for (End other : served.end.node.ends) {
        long ahead = other.slowHandlers - before.getOrDefault(other, 0L);
        if (ahead > MOST_AHEAD) {
          journal.fail(
              Check.FAIRNESS,
              other.node.name(),
              "{} waited for {} slow calls of one other connection",
              served,
              ahead);
        } else if (ahead > 0 && other.unservedCalls.size() > MOST_AHEAD) {
          journal.reach(Situation.CALL_PASSED_A_BACKLOG);
        }
      }
    }
    if (served.call.step.amount(Field.SLOW_HANDLER) >= SLICE_NANOS) {
      served.end.slowHandlers++;
    }
  }

  /** A connect has reached its listener's handler. */
  void offered(ScriptLink link) {
    ScriptNode node = link.callee.node;
    Long before = connects.remove(link.connect);
    if (before != null && node.shortestCallbackNanos >= SLICE_NANOS && isUndisturbed(link)) {
      if (node.slowCallbacks - before > MOST_AHEAD) {
        journal.fail(
            Check.FAIRNESS,
            node.name(),
            "{} waited for {} slow callbacks",
            link.connect,
            node.slowCallbacks - before);
      } else if (node.slowCallbacks > before) {
        journal.reach(Situation.CONNECT_PASSED_A_BACKLOG);
      }
    }
  }

  /** Returns whether nothing but the listener's own callbacks can have held a connection up. */
  private boolean isUndisturbed(ScriptLink link) {
    return model.fabric.simulator() != null
        && !model.hadFault
        && link.hindrance.longestNanos() == 0
        && Math.min(link.caller.node.longestCallbackNanos, link.callee.node.longestCallbackNanos)
            == 0;
  }

  /**
   * A peer that stands still may hold room for one or two time-outs. For longer it holds up nobody
   * but itself.
   */
  void watchBystanders(boolean calm) {
    if (calm || !model.hadFault || model.hadLoad || model.fabric.simulator() == null) {
      waitingSince.clear();
      return;
    }
    long now = model.now();
    Map<Request, Long> waiting = new HashMap<>();
    for (ScriptNode node : model.nodes) {
      for (Request request : node.isWorking() ? node.pending : List.<Request>of()) {
        End end = request.involved();
        if (end != null && isBystander(end.link) && !isExcused(request)) {
          long since = waitingSince.getOrDefault(request, now);
          waiting.put(request, since);
          if (now - since > longestHoldUpNanos(end.link) + request.size() * NANOS_PER_BYTE) {
            journal.fail(
                Check.FAIRNESS, node.name(), "another connection's fault has stopped {}", request);
          }
        }
      }
    }
    waitingSince = waiting;
  }

  private static boolean isBystander(ScriptLink link) {
    return link.hindrance.longestNanos() == 0
        && link.caller.node.slowCallbacks + link.callee.node.slowCallbacks == 0
        && link.caller.node.blindFaults + link.callee.node.blindFaults == 0;
  }

  /** Each connection that stands still may get the room in its turn, and be given up in time. */
  private static long longestHoldUpNanos(ScriptLink link) {
    long nanos = CauseChecker.SLACK_NANOS;
    for (ScriptNode node : List.of(link.caller.node, link.callee.node)) {
      long stuck =
          node.ends.stream().filter(end -> !end.link.isSound() || !isBystander(end.link)).count();
      Settings settings = node.settings;
      nanos +=
          Math.max(1, stuck)
              * 2
              * settings.peerTimeout().plus(settings.keepaliveInterval()).toNanos();
    }
    return nanos;
  }

  /**
   * Lets the load go on until all that is pending now has ended, or waits for the script.
   *
   * @param goesOn whether there still is load
   */
  void outlastLoad(Scheduler scheduler, BooleanSupplier goesOn) {
    List<Request> due = new ArrayList<>();
    model.nodes.stream().filter(ScriptNode::isWorking).forEach(node -> due.addAll(node.pending));
    if (model.fabric.simulator() == null || due.stream().noneMatch(Request::isLoad)) {
      return;
    }
    long beat = TRIP_NANOS + 2 * model.nodes.stream().mapToLong(n -> n.longestCallbackNanos).sum();
    long limit = model.now() + ampleNanos(due, beat);
    while (goesOn.getAsBoolean() && !due.isEmpty()) {
      scheduler.runUntil(() -> false, beat);
      due.removeIf(request -> !request.isPending() || isExcused(request));
      if (model.now() > limit && !due.isEmpty()) {
        Request starved = due.getFirst();
        journal.fail(Check.FAIRNESS, starved.node.name(), "{} starves under the load", starved);
        return;
      }
    }
    journal.reach(Situation.LOAD_OUTLASTED);
  }

  /** Returns time for each request to go alone, a packet at a time, behind all callbacks. */
  private static long ampleNanos(List<Request> requests, long beatNanos) {
    long trips = 0;
    long round = beatNanos;
    for (Request request : requests) {
      long packet = Math.max(PACKET_BYTES, request.node.settings.packetBytes() / 2);
      trips += 4 + 2 * request.step.bytes() / packet;
      round += request.step.amount(Field.SLOW) + request.step.amount(Field.SLOW_HANDLER);
    }
    return CauseChecker.SLACK_NANOS + trips * beatNanos + (4 + requests.size()) * round;
  }

  /** Room and credits that the load has come back soon, so only what the script holds excuses. */
  private static boolean isExcused(Request request) {
    End end = request.involved();
    if (end != null && (!end.link.isSound() || !end.link.established || end.link.muted)) {
      return true;
    }
    boolean queued =
        request.verb == Verb.CALL
            ? request.served == null
            : request.verb == Verb.SEND && request.stage == Request.Stage.QUEUED;
    return Waits.forScript(request) && (!queued || isHeldByScript(request.end().other().node));
  }

  private static boolean isHeldByScript(ScriptNode node) {
    return node.ends.stream().anyMatch(end -> !end.openCalls.isEmpty() || end.held > 0);
  }
}
