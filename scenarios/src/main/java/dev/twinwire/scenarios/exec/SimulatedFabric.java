package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.script.Header;
import dev.twinwire.sim.DmaObserver;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.ScriptedArena;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.timeline.Moment;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Mapping;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The simulator, stepped by hand. */
final class SimulatedFabric implements Fabric {
  private static final long QUIET_NANOS = 5_000_000;

  /** With wrapping counters, the clock wraps this long into the run. */
  private static final long WRAP_NANOS = 500_000;

  final Simulation simulation;

  private final Journal journal;
  private final Map<String, SimNode> nodes = new HashMap<>();
  private final long originNanos;

  SimulatedFabric(Header header, Journal journal) {
    this.journal = journal;
    this.originNanos =
        header.modes().contains(Header.Mode.WRAP_COUNTERS) ? Long.MAX_VALUE - WRAP_NANOS : 0;
    this.simulation =
        Simulation.builder()
            .seed(header.seed())
            .profile(Profile.named(header.device().name()))
            .manual(true)
            .singleThreaded(true)
            .trace(journal.isTraced())
            .clockOrigin(originNanos)
            .build();
  }

  SimNode node(String name) {
    return Objects.requireNonNull(nodes.get(name));
  }

  void observe(DmaObserver observer) {
    simulation.observeDma(observer);
  }

  @Override
  public Backend start(String name) {
    SimNode node = nodes.get(name);
    if (node == null) {
      node = simulation.addNode(name);
      nodes.put(name, node);
    } else if (node.isAlive()) {
      // What was planned for an earlier life would strike one that knows nothing of it.
      node.clearPlannedFaults();
    } else {
      node.restart();
    }
    return node.backend();
  }

  @Override
  public @Nullable InetAddress address() {
    return null;
  }

  @Override
  public SimulatedFabric simulator() {
    return this;
  }

  @Override
  public long elapsedNanos() {
    return simulation.nanoTime() - originNanos;
  }

  @Override
  public void advance(long nanos) {
    simulation.advance(Duration.ofNanos(nanos));
  }

  @Override
  public long quietNanos() {
    return QUIET_NANOS;
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The pages own the arena.
  public Pages map(String node, long bytes, boolean automatic) {
    ScriptedArena arena = node(node).newArena();
    return new Pages(
        arena.allocate(bytes, Long.BYTES),
        () -> {
          if (!automatic) {
            arena.close();
          }
          return !automatic || arena.collect();
        });
  }

  /** Returns pages at an address that no closed arena has had. */
  Pages mapFresh(String node, long bytes) {
    Mapping mapping = node(node).backend().host().map(bytes);
    return new Pages(
        mapping.segment(),
        () -> {
          mapping.close();
          return true;
        });
  }

  @Override
  public void close() {
    simulation.close();
    journal.digest(simulation.digest());
    journal.merge(Moment.of(simulation));
  }
}
