package dev.twinwire.testkit;

import dev.twinwire.sim.Link;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Carries faults out, and ends them again. For the simulation's actions and observers only. */
final class Outages {
  private static final int MOST_AT_ONCE = 3;

  /** Time for the threads of a killed process to unwind, before there is a new one. */
  private static final Duration SHORTEST_DEATH = Duration.ofMillis(1);

  /** A fault that has not ended. A kill ends when the node has booted. */
  private record Outage(Strike strike, Node node, List<Link> links) {}

  private final Simulation simulation;
  private final List<Node> nodes;
  private final Spans spans;
  private final Runnable onEnd;
  private final List<Outage> active = new ArrayList<>();

  Outages(Simulation simulation, List<Node> nodes, Spans spans, Runnable onEnd) {
    this.simulation = simulation;
    this.nodes = nodes;
    this.spans = spans;
    this.onEnd = onEnd;
  }

  boolean isEmpty() {
    return active.isEmpty();
  }

  /** Returns whether the fault would do something now, and keeps to the rules. */
  boolean allows(Strike strike) {
    Fault fault = strike.kind().fault;
    Node node = find(strike.node());
    Node peer = strike.kind().hasPeer() ? find(strike.peer()) : node;
    if (node == null || peer == null || node.isSpared(fault) || peer.isSpared(fault)) {
      return false;
    }
    boolean room = active.size() < MOST_AT_ONCE;
    boolean alive = node.simulated().isAlive();
    return switch (strike.kind()) {
      case BREAK -> node.simulated().peers().contains(peer.simulated());
      case PARTITION, ISOLATE -> room && !linksCutBy(strike, node).isEmpty();
      case PAUSE -> room && alive && active.stream().noneMatch(other -> isOn(other, node, fault));
      case KILL, POWEROFF ->
          alive
              && node.hasBoot()
              && nodes.stream().allMatch(other -> other.equals(node) || other.isUp());
    };
  }

  private static boolean isOn(Outage outage, Node node, Fault fault) {
    return outage.node.equals(node) && outage.strike.kind().fault == fault;
  }

  private List<Link> linksCutBy(Strike strike, Node node) {
    return nodes.stream()
        .filter(other -> !other.equals(node) && !other.isSpared(Fault.PARTITION))
        .filter(other -> !strike.kind().hasPeer() || other.simulated().index() == strike.peer())
        .map(other -> simulation.link(node.simulated(), other.simulated()))
        .filter(link -> active.stream().noneMatch(outage -> outage.links.contains(link)))
        .toList();
  }

  void begin(Strike strike) {
    if (!allows(strike)) {
      return;
    }
    Node node = Objects.requireNonNull(find(strike.node()));
    SimNode host = node.simulated();
    Fault fault = strike.kind().fault;
    List<Link> links = fault == Fault.PARTITION ? linksCutBy(strike, node) : List.of();
    switch (strike.kind()) {
      case BREAK -> breakConnection(host, strike);
      case PARTITION, ISOLATE -> links.forEach(Link::partition);
      case PAUSE -> host.pause();
      case KILL -> host.kill();
      case POWEROFF -> host.powerOff();
    }
    if (fault == Fault.KILL) {
      active.removeIf(other -> isOn(other, node, Fault.KILL) || isOn(other, node, Fault.PAUSE));
    }
    if (fault != Fault.BROKEN_CONNECTION) {
      Outage outage = new Outage(strike, node, links);
      active.add(outage);
      spans.start(lengthOf(strike), () -> undo(outage));
    }
  }

  private static void breakConnection(SimNode host, Strike strike) {
    List<SimNode> peers = host.peers();
    int[] picks =
        IntStream.range(0, peers.size())
            .filter(i -> peers.get(i).index() == strike.peer())
            .toArray();
    host.failQueuePair(picks[(int) (strike.size() % picks.length)]);
  }

  private void undo(Outage outage) {
    if (!active.contains(outage)) {
      return;
    }
    Fault fault = outage.strike.kind().fault;
    if (fault == Fault.KILL && !outage.node.simulated().isAlive()) {
      simulation.after(SHORTEST_DEATH, () -> outage.node.reboot(() -> end(outage)));
      return;
    }
    if (fault == Fault.PAUSE) {
      outage.node.simulated().unpause();
    }
    outage.links.forEach(Link::heal);
    end(outage);
  }

  private void end(Outage outage) {
    active.remove(outage);
    onEnd.run();
  }

  private static Duration lengthOf(Strike strike) {
    return Duration.of(strike.size(), ChronoUnit.MICROS);
  }

  /** Says in words what an allowed fault does. */
  String describe(Strike strike) {
    Node node = find(strike.node());
    Node peer = find(strike.peer());
    String length = Journal.time(lengthOf(strike).toNanos());
    return switch (strike.kind()) {
      case BREAK -> "break a connection of " + node + " to " + peer;
      case PARTITION -> "partition " + node + " from " + peer + " for " + length;
      case ISOLATE -> "partition " + node + " from all others for " + length;
      case PAUSE -> "pause " + node + " for " + length;
      case KILL -> "kill " + node + " and restart it after " + length;
      case POWEROFF -> "power " + node + " off and restart it after " + length;
    };
  }

  private @Nullable Node find(int index) {
    return nodes.stream().filter(n -> n.simulated().index() == index).findFirst().orElse(null);
  }
}
