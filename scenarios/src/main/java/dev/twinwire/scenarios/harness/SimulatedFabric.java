package dev.twinwire.scenarios.harness;

import dev.twinwire.scenarios.pipe.PipeNetwork;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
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

/** Hosts in one simulation, which is stepped by hand. They have NICs, or TCP over pipes. */
public final class SimulatedFabric implements Fabric {
  private static final long SHORTEST_TICK_NANOS = 1_000;

  /** Workers' timers are invisible from here, so this is how late one can fire. */
  private static final long LONGEST_TICK_NANOS = 2_000_000;

  private final Simulation simulation;
  private final @Nullable PipeNetwork pipes;
  private final boolean piped;
  private final long originNanos;
  private final Map<String, SimNode> hosts = new HashMap<>();
  private final Deque<SimNode> killed = new ArrayDeque<>();

  /** Starts a simulation with these choices. */
  public SimulatedFabric(Simulation.Builder choices) {
    this(choices, false);
  }

  /** Starts one whose hosts, if it is piped, run the TCP backend instead of their NICs. */
  public SimulatedFabric(Simulation.Builder choices, boolean piped) {
    this(choices, piped, piped);
  }

  /** Starts one whose hosts may have the TCP backend, even if it is not their first. */
  public SimulatedFabric(Simulation.Builder choices, boolean piped, boolean hasPipes) {
    this.piped = piped;
    simulation = choices.manual(true).build();
    pipes = hasPipes ? new PipeNetwork(simulation) : null;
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

  /**
   * Returns the network that faults must strike as well, or null if the hosts have only their NICs.
   */
  public @Nullable PipeNetwork pipes() {
    return pipes;
  }

  /** Begins a wait of a device, which {@link #tryAwait} then carries out. */
  public void lieDown(Device device) {
    if (pipes != null && pipes.has(device)) {
      pipes.lieDown(device);
    }
  }

  /** Stands in for {@link Device#await}, and returns whether that would have returned by now. */
  public boolean tryAwait(Device device) {
    return (pipes == null || !pipes.has(device))
        ? simulation.tryAwait(device)
        : pipes.tryAwait(device);
  }

  /** Returns the TCP backend of a host's current process. */
  public Backend tcpOf(String host) {
    return Objects.requireNonNull(pipes).backend(node(host));
  }

  private Backend backendOf(SimNode host) {
    return (pipes == null || !piped) ? host.backend() : pipes.backend(host);
  }

  @Override
  public boolean hasSimulatedNics() {
    return !piped;
  }

  @Override
  public Backend newHost(String name) {
    hosts.put(name, simulation.addNode(name));
    if (pipes != null) {
      pipes.boot(node(name));
    }
    return backendOf(node(name));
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
    if (pipes != null) {
      pipes.boot(host);
    }
    return backendOf(host);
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
    Node node = cluster.unauditedNode("peer", backendOf(host));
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
          if (pipes != null) {
            pipes.kill(host);
          }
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
    if (pipes != null) {
      simulation.note(null, "the pipes' digest is " + HexFormat.of().toHexDigits(pipes.digest()));
    }
    simulation.close();
  }
}
