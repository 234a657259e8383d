package dev.twinwire.properties.memory;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Capability;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** A node for each process. Events are the simulator's, so a crash can fall between any two. */
final class SimulatedHosts implements Hosts {
  private final Simulation sim;
  private final Settings settings;
  private final SimNode server;

  SimulatedHosts(Profile profile, boolean windows, int seed, Settings settings) {
    this.settings = settings;
    sim =
        Simulation.builder()
            .seed(seed)
            .profile(windows ? profile : profile.without(Capability.MEMORY_WINDOWS))
            .manual(true)
            .build();
    server = sim.addNode("server");
  }

  @Override
  public Twinwire openServer() {
    return Twinwire.open(server.backend(), settings);
  }

  @Override
  public void live(Consumer<Twinwire> program, Runnable remains) {
    SimNode node = sim.addNode();
    Twinwire context = Twinwire.open(node.backend(), settings);
    node.start("client", () -> program.accept(context)).join();
    node.kill();
  }

  @Override
  public void crashAfter(int events, boolean silently) {
    SimNode node = sim.nodes().getLast();
    sim.afterEvents(events, silently ? node::powerOff : node::kill);
  }

  @Override
  public Runnable breakAfter(int events) {
    SimNode node = sim.nodes().getLast();
    AtomicBoolean armed = new AtomicBoolean(true);
    sim.afterEvents(
        events,
        () -> {
          if (armed.get()) {
            node.failQueuePair(0);
          }
        });
    return () -> armed.set(false);
  }

  @Override
  public void close() {
    try (sim) {
      Check.equal("what the server has left", Resources.NONE, server.resources());
      Check.equal("the simulator's violations", List.of(), sim.violations());
    }
  }
}
