package dev.twinwire.sim;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.ArrayList;
import java.util.List;

/** A thread started by {@link SimNode#start}. */
public final class Program {
  private final World world;
  private final String name;
  private final List<Signal> joiners = new ArrayList<>();
  private boolean done;

  Program(World world, String name) {
    this.world = world;
    this.name = name;
  }

  /** Returns whether it has returned, thrown or been killed. */
  public boolean isDone() {
    synchronized (world) {
      return done;
    }
  }

  /**
   * Runs the simulation until the program is done. Interrupts do not end the wait.
   *
   * @throws SimulationException if this or another thread fails, or if the wait cannot end
   */
  public void join() {
    Signal signal = new Signal();
    synchronized (world) {
      joiners.add(signal);
    }
    while (!isDone()) {
      world.scheduler.sleep(SimThread.Sleep.AWAIT, Host.UNLIMITED, new End(name), signal);
    }
    synchronized (world) {
      joiners.remove(signal);
      world.scheduler.throwFailure(world.scheduler.enter());
    }
  }

  void finish() {
    done = true;
    joiners.forEach(world.scheduler::raise);
  }

  private record End(String name) implements Waiter {
    @Override
    public String describe() {
      return "the end of program \"" + name + "\"";
    }

    @Override
    public boolean hasDeadline() {
      return false;
    }
  }
}
