package dev.twinwire.scenarios.harness;

import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Hosts in one simulation, which is stepped by hand. */
public final class SimulatedFabric implements Fabric {
  private static final long SHORTEST_TICK_NANOS = 1_000;

  /** Workers' timers are invisible from here, so this is how late one can fire. */
  private static final long LONGEST_TICK_NANOS = 2_000_000;

  private final Simulation simulation;
  private final long originNanos;
  private final Map<String, SimNode> hosts = new HashMap<>();
  private final Deque<SimNode> killed = new ArrayDeque<>();

  /** Starts a simulation with these choices. */
  public SimulatedFabric(Simulation.Builder choices) {
    simulation = choices.manual(true).build();
    originNanos = simulation.nanoTime();
  }

  /** Returns the simulation that the hosts are part of. */
  public Simulation simulation() {
    return simulation;
  }

  /** Returns the newest host of this name. */
  public SimNode node(String name) {
    return Objects.requireNonNull(hosts.get(name));
  }

  @Override
  public Backend newHost(String name) {
    hosts.put(name, simulation.addNode(name));
    return node(name).backend();
  }

  @Override
  public Backend newProcess(String name) {
    SimNode host = hosts.get(name);
    if (host == null) {
      return newHost(name);
    }
    if (host.isAlive()) {
      // What was planned for an earlier process would strike one that knows nothing of it.
      host.clearPlannedFaults();
    } else {
      host.restart();
    }
    return host.backend();
  }

  @Override
  public @Nullable InetAddress address() {
    return null;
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
  public void idle(int idleRounds) {
    long tick = Math.min(LONGEST_TICK_NANOS, SHORTEST_TICK_NANOS << Math.min(idleRounds, 20));
    if (simulation.nanosToNextEvent() <= tick) {
      simulation.step();
    } else {
      advance(tick);
    }
  }

  @Override
  public Peer launch(Cluster cluster, Class<? extends Program> program, List<String> arguments) {
    SimNode host = killed.isEmpty() ? simulation.addNode("peer") : killed.pop();
    if (!host.isAlive()) {
      host.restart();
    }
    Node node = cluster.unauditedNode("peer", host.backend());
    String announcement = ChildProcess.instantiate(program).start(node, arguments);
    return new Peer() {
      @Override
      public String announcement() {
        return announcement;
      }

      @Override
      public void kill() {
        if (cluster.forget(node)) {
          host.kill();
          killed.push(host);
        }
      }
    };
  }

  @Override
  public List<String> violations() {
    return simulation.violations().stream().map(Object::toString).toList();
  }

  @Override
  public String digest() {
    return HexFormat.of().toHexDigits(simulation.digest());
  }

  @Override
  public SimulatedFabric simulator() {
    return this;
  }

  @Override
  public void close() {
    simulation.close();
  }
}
