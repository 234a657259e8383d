package dev.twinwire.scenarios.exec;

import dev.twinwire.LimitException;
import dev.twinwire.Settings;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Fabric;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;

/** What steps and checkers know of a run on a cluster. */
final class Model {
  final Header header;
  final Journal journal;
  final Fabric fabric;
  final Cluster cluster;

  /** Every life of every node, oldest first. */
  final List<ScriptNode> nodes = new ArrayList<>();

  final List<ScriptLink> links = new ArrayList<>();

  /** The steps that wait for a request's callback, each with that request. */
  final Map<Step, Request> deferred = new LinkedHashMap<>();

  /** The script's steps are over. */
  boolean finishing;

  /** A step has said {@code again}. */
  boolean hadLoad;

  /** A step has injected a fault, of any kind. */
  boolean hadFault;

  /** The run has failed, and its workers are being closed only to free what they hold. */
  boolean abandoned;

  /** When the close that is under way must have returned. */
  long blockedUntilNanos = End.NEVER;

  private final Map<String, ScriptNode> current = new HashMap<>();
  private final Map<Slot, ScriptLink> slots = new HashMap<>();
  private final Map<String, Request> requests = new HashMap<>();

  /** What a script means by two nodes and a link number, in either order. */
  record Slot(String first, String second, long number) {
    static Slot of(Step step, Field peer) {
      String one = step.word(Field.NODE);
      String other = step.word(peer);
      long number = step.amount(Field.LINK);
      return one.compareTo(other) < 0 ? new Slot(one, other, number) : new Slot(other, one, number);
    }
  }

  Model(Header header, Journal journal, Fabric fabric, Cluster cluster) {
    this.header = header;
    this.journal = journal;
    this.fabric = fabric;
    this.cluster = cluster;
  }

  long now() {
    return fabric.elapsedNanos();
  }

  void add(ScriptNode node) {
    nodes.add(cluster.add(node));
    ScriptNode earlier = current.put(node.name(), node);
    if (earlier != null) {
      // A stall or a delay belongs to the host, and outlasts the process.
      node.restarted = true;
      node.hindrance.inherit(earlier.hindrance, now());
      // So does a connect that is still on its way, and it may take a place at the new process.
      links.stream()
          .filter(link -> link.callee.node.name().equals(node.name()) && mayStillArrive(link))
          .forEach(_ -> node.strays++);
    }
  }

  /** A connect that its caller has given up may yet be held somewhere on the way. */
  private boolean mayStillArrive(ScriptLink link) {
    return link.connect != null
        && (link.connect.isPending()
            || (!link.established
                && link.hindrance.remaining(now() - CauseChecker.SLACK_NANOS) > 0));
  }

  void add(Slot slot, ScriptLink link) {
    slots.put(slot, link);
  }

  void name(Request request) {
    if (request.step.has(Field.AS)) {
      requests.put(request.step.word(Field.AS), request);
    }
  }

  /** Returns a node's latest life, whatever its state. */
  ScriptNode node(String name) {
    return Objects.requireNonNull(current.get(name));
  }

  /** Returns the node on which a step is about to call the library. */
  ScriptNode running(Step step) {
    return running(node(step.word(Field.NODE)));
  }

  ScriptNode running(ScriptNode node) {
    Inapplicable.unless(node.isRunning(), "the node has been shut down or killed");
    node.bell.rouse();
    return node;
  }

  /** Returns the step's node's end of its newest link with this peer. */
  End end(Step step, Field peer) {
    ScriptNode node = running(step);
    ScriptLink link = slots.get(Slot.of(step, peer));
    if (link == null || !(link.caller.node.equals(node) || link.callee.node.equals(node))) {
      throw new Inapplicable("the two nodes are not connected; add a connect step");
    }
    End end = link.caller.node.equals(node) ? link.caller : link.callee;
    Inapplicable.unless(
        end.endpoint != null, "the connection has not been accepted yet; await the connect");
    return end;
  }

  Request request(Step step, Field field) {
    Request request = requests.get(step.word(field));
    if (request == null) {
      throw new Inapplicable("the step that it names has not been carried out");
    }
    return request;
  }

  /** Returns whether cancels and error codes reach the peer. */
  boolean hasExtensions() {
    return !header.modes().contains(Header.Mode.NO_EXTENSIONS);
  }

  /** Returns whether a request is pending that starts again when it ends. */
  boolean hasLoad() {
    return hadLoad
        && nodes.stream().flatMap(node -> node.pending.stream()).anyMatch(Request::isLoad);
  }

  /** Returns the calls that handlers on running nodes have yet to answer. */
  List<Served> openCalls() {
    List<Served> open = new ArrayList<>();
    for (ScriptNode node : nodes) {
      if (node.isRunning()) {
        node.ends.forEach(end -> open.addAll(end.openCalls));
      }
    }
    return open;
  }

  /** Notes that a node, and so each of its connections, is held up for a time. */
  void hinder(ScriptNode node, long nanos) {
    node.ends.forEach(end -> end.link.mayFallSilent = true);
    pause(node, nanos);
  }

  /** Holds up a node's process, and not its device. */
  void pause(ScriptNode node, long nanos) {
    node.hindrance.add(now(), nanos);
    node.ends.forEach(end -> end.link.hindrance.add(now(), nanos));
  }

  /** Returns for how long a new connection between two nodes may be held up. */
  long hindranceBetween(ScriptNode one, ScriptNode other) {
    return Math.min(
        Hindrance.FOR_EVER,
        2 * Math.max(one.hindrance.remaining(now()), other.hindrance.remaining(now())));
  }

  /** Returns what leaves out a step that met a limit, having checked that it could have. */
  Inapplicable overLimit(ScriptNode node, LimitException refusal, boolean justified) {
    if (!justified) {
      journal.failQuoting(
          Check.UNJUSTIFIED, node.name(), "far from any limit: " + refusal.getMessage());
    }
    journal.reach(Situation.LIMIT_MET);
    return new Inapplicable(String.valueOf(refusal.getMessage()));
  }

  /** Returns a time after which all that is going to end by itself has. */
  long patienceNanos() {
    long longest = 0;
    for (ScriptNode node : nodes) {
      Settings settings = node.settings;
      Duration all =
          settings
              .connectTimeout()
              .plus(settings.closeTimeout())
              .plus(settings.cancelGrace())
              .plus(settings.peerTimeout())
              .plus(settings.keepaliveInterval().multipliedBy(2));
      long hindered = Math.min(node.hindrance.remaining(now()), Script.MAX_TIME_NANOS);
      longest = Math.max(longest, all.toNanos() + hindered);
    }
    return longest;
  }

  /** Runs what the library calls back, where an exception would only be logged. */
  void guard(ScriptNode node, Runnable body) {
    try {
      body.run();
    } catch (RuntimeException e) {
      journal.fail(node.name(), e);
    }
  }

  /** Makes a call that the library must refuse. */
  void misuse(
      Step step, ScriptNode node, Class<? extends RuntimeException> refusal, Runnable call) {
    misuseRequest(
        step,
        node,
        refusal,
        () -> {
          call.run();
          return ~Worker.BUSY;
        });
  }

  /** Likewise for a call that would start a request, and may meet back-pressure first. */
  void misuseRequest(
      Step step, ScriptNode node, Class<? extends RuntimeException> refusal, LongSupplier call) {
    try {
      if (call.getAsLong() != Worker.BUSY) {
        journal.fail(
            Check.EXCEPTION, node.name(), "'{}' did not throw {}", step, refusal.getName());
      }
    } catch (RuntimeException e) {
      if (!refusal.isInstance(e)) {
        throw e;
      }
      journal.reach(Situation.MISUSE_REFUSED);
    }
  }
}
