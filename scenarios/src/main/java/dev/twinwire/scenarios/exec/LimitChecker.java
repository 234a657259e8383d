package dev.twinwire.scenarios.exec;

import dev.twinwire.Settings;
import dev.twinwire.Statistics;
import dev.twinwire.core.inspect.Ledger;
import dev.twinwire.scenarios.script.Verb;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bounded: credits are conserved, limits hold, and back-pressure comes only at a limit. */
final class LimitChecker implements Checker {
  private static final List<String> CREDITS = List.of("packet", "message", "byte");

  private final Model model;
  private final Journal journal;

  LimitChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
  }

  @Override
  public void refused(Request request) {
    ScriptNode node = request.node;
    boolean neverBusy =
        switch (request.verb) {
          case CLOSE, ABORT, REVOKE, ANSWER -> true;
          default -> false;
        };
    boolean full =
        node.pending.stream().filter(LimitChecker::counts).count() >= node.settings.maxRequests()
            || (isOutgoing(request) && mostQueued(request.end()) >= node.settings.maxQueuedSends());
    if (neverBusy || !full) {
      journal.fail(Check.LIMITS, node.name(), "{} met back-pressure below the limits", request);
    }
  }

  @Override
  public void started(Request request) {
    ScriptNode node = request.node;
    if (node.pending.size() > node.settings.maxRequests()
        && node.pending.stream().filter(LimitChecker::counts).count()
            > node.settings.maxRequests()) {
      journal.fail(Check.LIMITS, node.name(), "{} was taken beyond maxRequests", request);
    }
  }

  @Override
  public void served(Served served) {
    ScriptNode node = served.end.node;
    Room room = new Room(served.call);
    atMost(node, "bytes in one call", served.call.size(), node.settings.maxCallBytes());
    atMost(node, "open calls", Room.placesTaken(served.end), node.settings.maxOpenCalls());
    atMost(node, "bytes of one peer's open calls", room.usedBy(served.end), room.limitOfOnePeer());
    atMost(node, "bytes of open calls", room.used(), room.limit());
  }

  /** Returns what may be in an endpoint's queue, with the work that the library adds itself. */
  private static long mostQueued(End end) {
    return end.pending.stream().filter(LimitChecker::isOutgoing).count() + end.ownWork;
  }

  private static boolean isOutgoing(Request request) {
    return switch (request.verb) {
      case SEND, CALL, ANSWER, FLUSH, WRITE, READ, SWAP, ADD -> true;
      default -> false;
    };
  }

  /** Returns how many sends are certainly in an endpoint's queue. */
  private static long queued(End end) {
    return end.pending.stream()
        .filter(r ->
            r.verb == Verb.SEND
                && r.stage == Request.Stage.QUEUED
                && !r.cancelled
                && !r.hadDeadline
                && !r.hasLostMemory())
        .count();
  }

  private static boolean counts(Request request) {
    return switch (request.verb) {
      case CLOSE, ABORT, REVOKE, ANSWER, CONNECT -> false;
      default -> true;
    };
  }

  @Override
  public void inspect() {
    for (ScriptNode node : model.nodes) {
      if (node.isRunning()) {
        node.inspection()
            .checkInvariants()
            .forEach(text -> journal.failQuoting(Check.LIMITS, node.name(), text));
        checkTotals(node);
      }
    }
    for (ScriptLink link : model.links) {
      Overdue excess = compareCredits(link, false);
      if (excess != null) {
        journal.fail(excess.check(), excess.node().name(), excess.template(), excess.subject());
      }
    }
  }

  private void checkTotals(ScriptNode node) {
    Settings settings = node.settings;
    Statistics statistics = node.worker().statistics();
    Budget budget = new Budget(node);
    long places = Math.min(node.ends.size(), settings.maxEndpoints());
    atMost(node, "pinned bytes", node.faults().peakPinnedBytes(), settings.pinLimitBytes());
    atMost(node, "endpoints", statistics.endpoints(), settings.maxEndpoints());
    atMost(
        node,
        "unexpected bytes",
        statistics.unexpectedBytes(),
        places * settings.endpointUnexpectedBytes() + settings.sharedUnexpectedBytes());
    atMost(
        node,
        "unexpected messages in all",
        statistics.unexpectedMessages(),
        places * budget.assured() + budget.shared());
    atMost(node, "shared messages in windows", budget.granted(), budget.shared());
    for (End end : node.ends) {
      atMost(node, "unexpected messages", end.held, settings.maxUnexpectedMessages());
      if (end.pending.size() > settings.maxQueuedSends() && end.isOpen()) {
        atMost(node, "queued sends", queued(end), settings.maxQueuedSends());
      }
      if (end.isOpen()) {
        checkHeldCredits(end);
        checkWindow(end, budget);
      }
    }
  }

  private void checkWindow(End end, Budget budget) {
    long window = end.node.inspection().ledger(end.endpoint()).messages().window();
    if (window < budget.assured() || window > end.node.settings.maxUnexpectedMessages()) {
      journal.fail(Check.LIMITS, end.node.name(), "{} has a window of {} messages", end, window);
    }
  }

  /** Credits that are never released still add up, so what is held must have a holder. */
  private void checkHeldCredits(End end) {
    Ledger ledger = end.node.inspection().ledger(end.endpoint());
    long most = ledger.messages().held() * end.other().node.settings.eagerBytes();
    if (ledger.bytes().held() > most) {
      journal.fail(
          Check.CREDITS,
          end.node.name(),
          "{} holds {} byte credits for {} messages",
          end,
          ledger.bytes().held(),
          ledger.messages().held());
    }
  }

  private void atMost(ScriptNode node, String what, long value, long limit) {
    if (value > limit) {
      journal.fail(
          Check.LIMITS, node.name(), "{} has {} " + what + "; the limit is {}", node, value, limit);
    }
  }

  @Override
  public @Nullable Overdue overdue() {
    for (ScriptLink link : model.links) {
      Overdue lost = compareCredits(link, true);
      if (lost != null) {
        return lost;
      }
    }
    for (ScriptNode node : model.nodes) {
      for (End end : node.ends) {
        if (end.isOpen() && heldMessages(end) > end.held + end.unservedCalls.size()) {
          return new Overdue(Check.CREDITS, node, "{} holds credits for nothing that waits", end);
        }
      }
      // A call under way has further requests of the library's own.
      if (node.isRunning()
          && node.ends.stream().noneMatch(LimitChecker::hasCalls)
          && node.worker().statistics().liveRequests() != node.pending.size()) {
        String counts =
            node.worker().statistics().liveRequests() + " and not " + node.pending.size();
        return new Overdue(Check.AUDIT, node, "the live requests number {}", counts);
      }
    }
    return null;
  }

  private static long heldMessages(End end) {
    return end.node.inspection().ledger(end.endpoint()).messages().held();
  }

  private static boolean hasCalls(End end) {
    return end.pending.stream().anyMatch(request -> request.verb == Verb.CALL);
  }

  /** What is in flight is in neither ledger, so the sums may fall short unless all is at rest. */
  private static @Nullable Overdue compareCredits(ScriptLink link, boolean atRest) {
    if (!link.caller.isOpen() || !link.callee.isOpen() || (atRest && link.broken)) {
      return null;
    }
    List<Ledger.Account> caller = accounts(link.caller);
    List<Ledger.Account> callee = accounts(link.callee);
    for (int i = 0; i < 2 * CREDITS.size(); i++) {
      boolean outward = i < CREDITS.size();
      Ledger.Account sender = (outward ? caller : callee).get(i % CREDITS.size());
      Ledger.Account receiver = (outward ? callee : caller).get(i % CREDITS.size());
      long sum = sender.available() + receiver.held() + receiver.owed();
      boolean negative = sender.available() < 0 || receiver.held() < 0 || receiver.owed() < 0;
      if (negative || sum > receiver.window() || (atRest && sum < receiver.window())) {
        return new Overdue(
            Check.CREDITS,
            (outward ? link.callee : link.caller).node,
            CREDITS.get(i % CREDITS.size()) + " credits do not add up: {}",
            "the sender has " + sender.available() + ", and the receiver " + receiver);
      }
    }
    return null;
  }

  private static List<Ledger.Account> accounts(End end) {
    Ledger ledger = end.node.inspection().ledger(end.endpoint());
    return List.of(ledger.packets(), ledger.messages(), ledger.bytes());
  }
}
