package dev.twinwire.testkit;

import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import java.util.List;

/** Where a cluster runs: on the simulator, or on a real backend. */
interface Stage {
  /** A thread, which may be killed before it runs anything. */
  interface Running {
    boolean isDone();

    void join() throws InterruptedException;
  }

  /** What a node runs on. */
  interface Machine {
    /** Returns the current process's backend, which is another object after a restart. */
    Backend backend();

    boolean isAlive();

    Running start(String name, Runnable body);

    /** Aborts the test, as skipped, on a real backend. */
    SimNode simulated(String neededFor);
  }

  Machine addMachine(String name);

  /** Aborts the test, as skipped, on a real backend. */
  Simulation simulation(String neededFor);

  /** Stops after a failure, without waiting long. */
  void abandon(List<Runnable> cleanUps);

  /** Ends a run that has passed so far, and throws what the devices have to report. */
  void close();
}
