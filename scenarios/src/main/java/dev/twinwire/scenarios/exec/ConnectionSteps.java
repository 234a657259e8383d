package dev.twinwire.scenarios.exec;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.LimitException;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.timeline.Moment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** Steps on the life of workers and connections. */
final class ConnectionSteps {
  private static final int FOREIGN_NOISE = -1;

  private final Model model;
  private final Journal journal;
  private final Checkers checkers;
  private final Requests requests;
  private final Bell.Blocker blocker;
  private final Set<Set<String>> partitions = new HashSet<>();
  private final Set<Set<String>> nicPartitions = new HashSet<>();

  ConnectionSteps(Model model, Checkers checkers, Requests requests, Bell.Blocker blocker) {
    this.model = model;
    this.journal = model.journal;
    this.checkers = checkers;
    this.requests = requests;
    this.blocker = blocker;
  }

  void start(String name) {
    ScriptNode node;
    try {
      node = new ScriptNode(name, model, blocker);
    } catch (LimitException e) {
      throw new Inapplicable(String.valueOf(e.getMessage()));
    }
    model.add(node);
    checkers.matching.watch(node);
    listen(node);
  }

  void restart(Step step) {
    ScriptNode old = model.node(step.word(Field.NODE));
    if (old.isRunning() && old.deviceRemoved) {
      shutdown(old);
    }
    Inapplicable.unless(!old.isRunning(), "the node is running; kill it or shut it down first");
    start(old.name());
  }

  void listen(ScriptNode node) {
    Inapplicable.unless(
        !node.isListening() && node.isWorking(), "the node listens already, or cannot");
    node.listen(incoming -> model.guard(node, () -> answer(node, incoming)));
  }

  void unlisten(ScriptNode node) {
    Inapplicable.unless(node.isListening(), "the node does not listen");
    stopHearing(node);
    node.unlisten();
  }

  private static void stopHearing(ScriptNode node) {
    node.ends.forEach(end -> end.link.unheard |= !end.link.established);
  }

  ScriptLink connect(Step step) {
    ScriptNode node = model.running(step);
    ScriptNode peer = model.node(step.word(Field.PEER));
    Inapplicable.unless(node.isWorking(), "the node's device has been removed");
    boolean heard = peer.isWorking() && peer.isListening();
    // On a real host, a port that has been given up may be somebody else's by now.
    Inapplicable.unless(heard || model.fabric.simulator() != null, "the peer does not listen");
    ScriptLink link = new ScriptLink(model.links.size(), node, peer);
    model.links.add(link);
    link.unheard = !heard || link.commonPaths().isEmpty();
    link.rejected = step.has(Field.REJECT);
    Set<String> both = Set.of(node.name(), peer.name());
    link.partitioned =
        partitions.contains(both) || (nicPartitions.contains(both) && !link.mayUseNic(false));
    link.broken = link.partitioned;
    link.muted = link.partitioned || !peer.isWorking();
    link.hindrance.add(model.now(), model.hindranceBetween(node, peer));
    link.mayFallSilent = link.hindrance.longestNanos() > 0;
    // The attempt that loses may hold a place at the peer for a while.
    peer.strays += link.commonPaths().size() > 1 ? 1 : 0;
    node.noteCrowding();
    peer.noteCrowding();
    Request request = requests.create(step, node, link.caller);
    link.connect = request;
    try {
      requests.start(request, done -> dial(link, token(link, step), done));
    } catch (LimitException e) {
      Inapplicable skipped =
          model.overLimit(
              node, e, node.isCrowded() || node.isShortOfPins() || node.isAtRequestLimit());
      link.caller.released = true;
      link.callee.released = true;
      throw skipped;
    }
    model.add(Model.Slot.of(step, Field.PEER), link);
    return link;
  }

  private long dial(ScriptLink link, byte[] token, Completion done) {
    Completion noting =
        result -> {
          link.established = result.isDone();
          if (link.established && link.callee.node.restarted) {
            journal.reach(Situation.RECONNECTED_AFTER_RESTART);
          }
          if (link.established && (link.rejected || link.callee.endpoint == null)) {
            journal.fail(
                Check.UNJUSTIFIED, link.caller.node.name(), "{} is done, unaccepted", link.connect);
          }
          if (result.detail().contains(Scripted.TEXT)
              && !Scripted.tells(result.detail(), reason(link), Scripted.REASON_BYTES)) {
            journal.fail(
                Check.PAYLOAD, link.caller.node.name(), "{} is given a wrong reason", link.connect);
          }
          done.onComplete(result);
        };
    Endpoint endpoint =
        link.caller.node.worker().connect(link.callee.node.address(), token, noting);
    attach(link.caller, endpoint);
    return endpoint.connectRequest();
  }

  private String reason(ScriptLink link) {
    return Scripted.text(model.header.seed() + link.id, Scripted.REASON_BYTES);
  }

  private static byte[] token(ScriptLink link, Step step) {
    byte[] token = Noise.of(FOREIGN_NOISE - link.id, step.amount(Field.TOKEN));
    ByteBuffer.wrap(token).putInt(link.id);
    return token;
  }

  private void answer(ScriptNode node, Incoming incoming) {
    byte[] token = incoming.token();
    int id = token.length < Integer.BYTES ? -1 : ByteBuffer.wrap(token).getInt();
    ScriptLink link = id >= 0 && id < model.links.size() ? model.links.get(id) : null;
    if (link == null
        || link.connect == null
        || !Arrays.equals(token, token(link, link.connect.step))) {
      journal.fail(Check.PAYLOAD, node.name(), "{} was shown a token that nobody gave", node);
    } else if (link.callee.endpoint != null) {
      journal.fail(Check.EXACTLY_ONCE, node.name(), "{} was offered twice", link.connect);
    } else if (link.rejected || !link.callee.node.equals(node)) {
      link.rejected = true;
      journal.reach(Situation.CONNECT_REJECTED);
      incoming.reject(reason(link));
    } else {
      checkers.fairness.offered(link);
      attach(link.callee, incoming.accept());
    }
  }

  private void attach(End end, Endpoint endpoint) {
    end.endpoint = endpoint;
    end.node.byEndpoint.put(endpoint, end);
    endpoint.onFailure((_, status, detail) -> {
      journal.digest(end.link.id);
      journal.note(end.node.name(), Moment.Sort.EVENT, 0, end + " ended: " + status + " " + detail);
      checkers.endings.endpointFailed(end);
      checkers.causes.endpointFailed(end, status, detail);
    });
  }

  void flush(Step step) {
    End end = model.end(step, Field.PEER);
    requests.start(requests.create(step, end.node, end), end.endpoint()::flush);
  }

  void close(Step step) {
    End end = model.end(step, Field.PEER);
    Endpoint endpoint = end.endpoint();
    Request request = requests.create(step, end.node, end);
    end.closeHere(model.now());
    end.closes.add(request);
    end.aborted |= step.verb() == Verb.ABORT;
    requests.start(
        request,
        done -> {
          Completion noting =
              result -> {
                end.released = true;
                done.onComplete(result);
              };
          return step.verb() == Verb.ABORT ? endpoint.abort(noting) : endpoint.close(noting);
        });
  }

  /** Closes a worker, while the scheduler keeps the others going. */
  void shutdown(ScriptNode node) {
    Inapplicable.unless(
        model.nodes.stream()
            .noneMatch(n -> n.state() == Node.State.CLOSING || (n.entered && !n.equals(node))),
        "a worker cannot be closed from another worker's callback or close");
    checkers.blocks.freePooled(node);
    checkers.oneSided.closing(node);
    stopHearing(node);
    node.ends.forEach(end -> end.closeHere(model.now()));
    node.mark(Node.State.CLOSING);
    long allowed =
        node.settings.closeTimeout().plus(node.settings.cancelGrace()).toNanos()
            + Math.min(node.hindrance.remaining(model.now()), model.patienceNanos());
    model.blockedUntilNanos =
        model.now()
            + (model.fabric.simulator() == null
                ? model.patienceNanos()
                : allowed + CauseChecker.SLACK_NANOS);
    if (node.entered) {
      journal.reach(Situation.SHUTDOWN_INSIDE_CALLBACK);
      node.worker().close();
      return;
    }
    node.entered = true;
    node.worker().close();
    node.entered = false;
    closed(node);
  }

  void closed(ScriptNode node) {
    node.mark(Node.State.CLOSED);
    model.blockedUntilNanos = End.NEVER;
    checkers.oneSided.closed(node);
    checkers.audit.closed(node);
    node.context().close();
  }

  /** Notes that a node has died, with all that it was doing. */
  void died(ScriptNode node, boolean silently) {
    node.mark(Node.State.DEAD);
    model.cluster.forget(node);
    stopHearing(node);
    for (End end : node.ends) {
      end.link.broken = true;
      end.link.muted |= silently;
    }
  }

  void partitioned(String one, String other, boolean nicOnly) {
    (nicOnly ? nicPartitions : partitions).add(Set.of(one, other));
    for (ScriptLink link : model.links) {
      boolean struck = link.joins(one, other) && (!nicOnly || link.mayUseNic(true));
      // A connect that is under way may yet get round it.
      link.partitioned |= struck && !(nicOnly && link.mayUseNic(false));
      link.broken |= struck;
      link.muted |= struck;
    }
  }

  void healed() {
    partitions.clear();
    nicPartitions.clear();
    model.links.forEach(link -> link.partitioned = false);
  }
}
