package dev.twinwire.testkit;

import dev.twinwire.sim.Program;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.Violation;
import dev.twinwire.spi.Backend;
import java.util.List;
import java.util.stream.Collectors;

/** The simulator, owned by JUnit's thread. */
final class SimStage implements Stage {
  private final Simulation simulation;

  SimStage(Options options, long seed) {
    simulation =
        Simulation.builder()
            .seed(seed)
            .profile(options.profile(seed))
            .patience(options.patience())
            .build();
  }

  @Override
  public Machine addMachine(String name) {
    return new SimMachine(simulation.addNode(name));
  }

  @Override
  public Simulation simulation(String neededFor) {
    return simulation;
  }

  @Override
  public void abandon(List<Runnable> cleanUps) {
    close();
  }

  @Override
  public void close() {
    simulation.close();
    List<Violation> violations = simulation.violations();
    if (!violations.isEmpty()) {
      throw new AssertionError(
          violations.stream().limit(10).map(this::describe).collect(Collectors.joining("\n")));
    }
  }

  private String describe(Violation violation) {
    return violation.kind()
        + " on "
        + simulation.nodes().get(violation.node())
        + ": "
        + violation.message();
  }

  private record SimMachine(SimNode node) implements Machine {
    @Override
    public Backend backend() {
      return node.backend();
    }

    @Override
    public boolean isAlive() {
      return node.isAlive();
    }

    @Override
    public Running start(String name, Runnable body) {
      return new SimRunning(node.start(name, body));
    }

    @Override
    public SimNode simulated(String neededFor) {
      return node;
    }
  }

  private record SimRunning(Program program) implements Running {
    @Override
    public boolean isDone() {
      return program.isDone();
    }

    @Override
    public void join() {
      program.join();
    }
  }
}
