package dev.twinwire.scenarios.exec;

import dev.twinwire.Claim;
import dev.twinwire.Endpoint;
import dev.twinwire.Message;
import dev.twinwire.Result;
import dev.twinwire.core.inspect.Observer;
import dev.twinwire.scenarios.exec.Request.Stage;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Verb;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * No wrong success: a reference matcher of two plain lists for each node says which message every
 * receive must get, and the receive must hold that message's bytes.
 *
 * <p>A discard, or a receive of no bytes, needs only the message's header. It may therefore succeed
 * even though the sender's cancel ends with no effect.
 */
final class MatchChecker implements Checker {
  private final Journal journal;
  private final Consumer<Request> onArrival;
  private final Map<ScriptNode, Queues> queues = new HashMap<>();

  MatchChecker(Model model, Consumer<Request> onArrival) {
    this.onArrival = onArrival;
    this.journal = model.journal;
  }

  void watch(ScriptNode node) {
    Queues own = new Queues(node);
    queues.put(node, own);
    node.inspection().observe(own);
  }

  /** Returns the sends whose messages wait at a node, oldest first. */
  SequencedSet<Request> waitingAt(ScriptNode node) {
    return queues(node).waiting;
  }

  /** Compares what a peek or a try to claim has found. */
  void looked(Request look, @Nullable Message found) {
    Request send = queues(look.node).firstWaiting(look);
    if (send == null && found != null) {
      journal.fail(Check.MATCHING, look.node.name(), "{} found a message, and none waits", look);
    } else if (send != null && found == null) {
      journal.fail(Check.MATCHING, look.node.name(), "{} found nothing, and {} waits", look, send);
    } else if (send != null && found != null) {
      checkEnvelope(look, send, found.endpoint(), found.tag(), found.length());
      look.partner = send;
      if (look.verb == Verb.TRY_CLAIM) {
        take(look, send);
      }
    }
  }

  @Override
  public void started(Request request) {
    switch (request.verb) {
      case SEND -> request.end().sends.add(request);
      case RECEIVE, DISCARD, CLAIM -> post(request);
      case RECEIVE_CLAIM, DISCARD_CLAIM -> bind(request, Objects.requireNonNull(request.partner));
      default -> {}
    }
  }

  private void post(Request receive) {

    Queues own = queues(receive.node);
    Request send = own.firstWaiting(receive);
    if (send != null) {
      take(receive, send);
    } else if (!receive.equals(own.turnedAway)) {
      own.posted.add(receive);
    }
  }

  private void take(Request receive, Request send) {
    SequencedSet<Request> waiting = waitingAt(receive.node);
    if (waiting.getFirst().end().equals(send.end) && waiting.getFirst().serial < send.serial) {
      journal.reach(Situation.OVERTAKEN_BY_LATER_TAG);
    }
    waiting.remove(send);
    bind(receive, send);
  }

  private static void bind(Request receive, Request send) {
    boolean claims = receive.verb == Verb.CLAIM || receive.verb == Verb.TRY_CLAIM;
    receive.partner = send;
    send.partner = receive;
    send.stage = claims ? Stage.CLAIMED : Stage.MATCHED;
    send.end().other().held -= claims ? 0 : 1;
  }

  @Override
  public void ended(Request request, Result result) {
    switch (request.verb) {
      case RECEIVE, DISCARD, CLAIM, RECEIVE_CLAIM, DISCARD_CLAIM -> checkReceive(request, result);
      default -> {}
    }
  }

  private void checkReceive(Request receive, Result result) {
    String node = receive.node.name();
    Request send = receive.partner;
    queues(receive.node).posted.remove(receive);
    if (!receive.hasReceived()) {
      return;
    }
    if (send == null) {
      journal.fail(Check.MATCHING, node, "{} got a message that was not for it", receive);
      return;
    }
    checkEnvelope(receive, send, result.endpoint(), result.tag(), result.length());
    if (receive.verb == Verb.CLAIM) {
      Claim claim = result.claim();
      receive.claim = claim;
      checkEnvelope(receive, send, claim.endpoint(), claim.tag(), claim.length());
    }
    boolean tooLong = receive.loan != null && send.size() > receive.size();
    if (tooLong != (receive.outcome == Outcome.TRUNCATED)) {
      journal.fail(
          Check.PAYLOAD, node, "{} took {} and ended as {}", receive, send, result.status());
    }
    if (receive.loan != null && !receive.loan.block.isFreed()) {
      checkBytes(receive, send);
    }
  }

  private void checkBytes(Request receive, Request send) {
    int length = receive.comparableBytes(send);
    receive.received = Arrays.copyOf(receive.received, length);
    int wrong = Arrays.mismatch(receive.received, 0, length, send.sent, 0, length);
    if (wrong >= 0) {
      journal.fail(
          Check.PAYLOAD,
          receive.node.name(),
          "byte {} of {} is not that of {}",
          wrong,
          receive,
          send);
    }
  }

  private void checkEnvelope(
      Request receive, Request send, @Nullable Endpoint from, long tag, long length) {
    if (!Objects.equals(from, send.end().other().endpoint)
        || tag != send.tag()
        || length != send.size()) {
      journal.fail(
          Check.MATCHING,
          receive.node.name(),
          "{} was to get {}, and got a message with tag {} and {} bytes from {}",
          receive,
          send,
          tag,
          length,
          receive.node.byEndpoint.get(from));
    }
  }

  private Queues queues(ScriptNode node) {
    return Objects.requireNonNull(queues.get(node));
  }

  private static boolean matches(Request receive, Request send) {
    return ((receive.tag() ^ send.tag()) & receive.step.amount(Field.MASK)) == 0
        && (receive.end == null || receive.end.equals(send.end().other()));
  }

  private final class Queues implements Observer {
    final SequencedSet<Request> posted = new LinkedHashSet<>();
    final SequencedSet<Request> waiting = new LinkedHashSet<>();

    /** The latest receive that was ended inside its own call, and so was never posted. */
    @Nullable Request turnedAway;

    private final ScriptNode node;

    Queues(ScriptNode node) {
      this.node = node;
    }

    @Nullable Request firstWaiting(Request receive) {
      for (Request send : waiting) {
        if (matches(receive, send)) {
          return send;
        }
      }
      return null;
    }

    @Override
    public void departed(long id) {
      Request send = node.request(id);
      if (send == null || send.verb != Verb.SEND || send.stage != Stage.QUEUED) {
        journal.fail(
            Check.MATCHING, node.name(), "a message left for {}, which is no queued send", send);
        return;
      }
      List<Request> departed = send.end().departed;
      if (!departed.isEmpty() && departed.getLast().serial > send.serial) {
        journal.fail(
            Check.MATCHING, node.name(), "{} left after the later {}", send, departed.getLast());
      }
      send.stage = Stage.DEPARTED;
      departed.add(send);
    }

    @Override
    public void arrived(Endpoint endpoint, long serial, long tag, long length) {
      End end = node.byEndpoint.get(endpoint);
      if (end != null && end.arrivals == 0) {
        end.firstSerial = serial;
      }
      if (end == null
          || serial - end.firstSerial != end.arrivals
          || end.arrivals >= end.other().departed.size()) {
        journal.fail(Check.MATCHING, node.name(), "message {} arrived, and was never sent", serial);
        return;
      }
      Request send = end.other().departed.get(end.arrivals++);
      if (tag != send.tag() || length != send.size()) {
        journal.fail(
            Check.MATCHING,
            node.name(),
            "tag {} and {} bytes arrived in place of {}",
            tag,
            length,
            send);
      }
      end.held++;
      node.hasHadMessages = true;
      onArrival.accept(send);
      for (Request receive : posted) {
        if (matches(receive, send)) {
          posted.remove(receive);
          bind(receive, send);
          return;
        }
      }
      send.stage = Stage.WAITING;
      waiting.add(send);
    }

    @Override
    public void vanished(Endpoint endpoint, long serial) {
      End end = node.byEndpoint.get(endpoint);
      long index = end == null ? -1 : serial - end.firstSerial;
      Request send =
          end == null || index < 0 || index >= end.arrivals
              ? null
              : end.other().departed.get((int) index);
      if (send == null || !waiting.remove(send)) {
        journal.fail(
            Check.MATCHING, node.name(), "the message of {} was dropped, and did not wait", send);
        return;
      }
      send.stage = Stage.VANISHED;
      send.end().other().held--;
    }

    @Override
    public void unposted(long id) {
      Request receive = node.request(id);
      turnedAway = receive;
      if (receive != null && !posted.remove(receive) && receive.partner != null) {
        journal.fail(
            Check.MATCHING,
            node.name(),
            "{} was to get {}, and got nothing",
            receive,
            receive.partner);
      }
    }
  }
}
