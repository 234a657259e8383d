package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Two connected workers on the simulator, driven by the test's thread. */
final class Pair implements AutoCloseable {
  final Simulation simulation;
  final Worker left;
  final Worker right;
  final Endpoint toRight;
  Endpoint toLeft;

  Pair(Profile profile, Settings settings) {
    simulation = Simulation.create(1, profile);
    left = Twinwire.open(simulation.addNode().backend(), settings).newWorker();
    right = Twinwire.open(simulation.addNode().backend(), settings).newWorker();
    toRight = left.connect(right.listen(0, incoming -> toLeft = incoming.accept()).address());
    until(() -> toRight.state() == Endpoint.State.OPEN);
  }

  Pair() {
    this(Profile.strict(), Settings.defaults());
  }

  void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (left.progress() + right.progress() == 0) {
        assertThat(simulation.elapsed())
            .as(left.describePending() + "\n" + right.describePending())
            .isLessThan(Duration.ofMinutes(1));
        simulation.advance(Duration.ofNanos(Math.min(simulation.nanosToNextEvent(), 10_000_000)));
      }
    }
  }

  Result await(Slot slot) {
    until(() -> slot.result != null);
    return slot.result;
  }

  @Override
  public void close() {
    try (simulation) {
      left.close();
      right.close();
      assertThat(simulation.violations()).isEmpty();
    }
  }

  /** Keeps a request's result, and fails on a second one. */
  static final class Slot implements Completion {
    Result result;

    @Override
    public void onComplete(Result ended) {
      assertThat(result).isNull();
      result = ended.copy();
    }
  }
}
