package dev.twinwire.scenarios.harness;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hosts in one simulation, which moves on only when no worker has anything to do. */
final class SimulatedFabric implements Fabric {
  private static final long SHORTEST_TICK_NANOS = 1_000;

  /** Workers' timers are invisible from here, so this is how late one can fire. */
  private static final long LONGEST_TICK_NANOS = 2_000_000;

  private final Simulation simulation;
  private final Deque<SimNode> killed = new ArrayDeque<>();

  private SimulatedFabric(Profile profile, long seed) {
    simulation = Simulation.builder().seed(seed).profile(profile).manual(true).build();
  }

  static Supplier<Fabric> of(String profileName, long seed) {
    Profile profile = Profile.named(profileName);
    return () -> new SimulatedFabric(profile, seed);
  }

  @Override
  public Backend newHost(String name) {
    return simulation.addNode(name).backend();
  }

  @Override
  public @Nullable InetAddress address() {
    return null;
  }

  @Override
  public long nanoTime() {
    return simulation.nanoTime();
  }

  @Override
  public void idle(int idleRounds) {
    long tick = Math.min(LONGEST_TICK_NANOS, SHORTEST_TICK_NANOS << Math.min(idleRounds, 20));
    if (simulation.nanosToNextEvent() <= tick) {
      simulation.step();
    } else {
      simulation.advance(Duration.ofNanos(tick));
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
  public Optional<Simulation> simulation() {
    return Optional.of(simulation);
  }

  @Override
  public void close() {
    simulation.close();
  }
}
