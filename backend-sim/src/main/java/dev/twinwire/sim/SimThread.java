package dev.twinwire.sim;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import org.jspecify.annotations.Nullable;

/** A real thread that runs only when it has the turn. As a task, it is its own alarm clock. */
final class SimThread extends Task {
  enum State {
    RUNNING,
    READY,
    ASLEEP,
    /** Lost the turn by waiting outside the SPI. */
    AWAY,
    ENDED
  }

  /** Why it gave up the turn. */
  enum Sleep {
    /** {@link Host#park}, the only sleep that an interrupt ends. */
    PARK,
    /** Any other wait for a signal. */
    AWAIT,
    /** See {@link Joins}. */
    JOIN,
    /** See {@link Gets}. */
    GET,
    /** Lets an exact span pass. */
    ADVANCE,
    /** An empty poll, or a wait that was over before it began. */
    SPIN
  }

  /** Unwinds a thread whose process has gone. */
  static final class Killed extends Error {
    private static final long serialVersionUID = 1;

    Killed() {
      super("this thread's simulated process has ended", null, false, false);
    }
  }

  static final Waiter TIME = () -> "time to pass";

  final int number;
  final String name;
  final @Nullable SimProcess process;
  final Signal permit = new Signal();
  private final World world;

  Thread thread = Thread.currentThread();
  State state = State.RUNNING;
  Sleep sleep = Sleep.SPIN;
  Waiter waiter = TIME;

  /** Stands in for the interrupt flag, which must be clear while it waits for the turn. */
  boolean interrupted;

  /** Set from when it blocks in a future's {@code get} until it has the turn again. */
  Gets.@Nullable Get get;

  boolean doomed;
  int killsThrown;

  /** Set when the simulation closes: it no longer waits for the turn. */
  volatile boolean dismissed;

  /** Whether it is between lying down and getting up, where only the scheduler can hold it up. */
  boolean inScheduler;

  SimThread(World world, int number, String name, @Nullable SimProcess process) {
    this.world = world;
    this.number = number;
    this.name = name;
    this.process = process;
  }

  @Override
  void run() {
    if (sleep != Sleep.SPIN && hasDeadline()) {
      world.deadlinePassed();
    }
    world.scheduler.wake(this);
  }

  boolean hasDeadline() {
    if (state != State.ASLEEP) {
      return false;
    }
    try {
      return sleep == Sleep.SPIN || waiter.hasDeadline();
    } catch (RuntimeException e) {
      world.scheduler.report(
          SimulationException.Kind.CALLBACK_FAILED, "the waiter of " + this + " threw " + e, e);
      return true;
    }
  }

  String waitsFor() {
    try {
      return waiter.describe();
    } catch (RuntimeException e) {
      return "something that it cannot describe (" + e + ")";
    }
  }

  boolean isCurrent() {
    return thread.equals(Thread.currentThread());
  }

  boolean wantsTurn() {
    return state == State.ASLEEP || state == State.READY;
  }

  boolean isPaused() {
    return process != null && process.paused && !doomed;
  }

  /** A program that parks looks at its interrupt flag afterwards. A join keeps it for later. */
  void onGettingUp(Sleep why) {
    if (thread instanceof Carrier carrier
        && (why == Sleep.PARK || (why != Sleep.JOIN && !carrier.isInterrupted()))) {
      carrier.forgetInterrupt();
    }
  }

  boolean isInterruptedInPark() {
    return state == State.ASLEEP && sleep == Sleep.PARK && (interrupted || thread.isInterrupted());
  }

  void trace(String text) {
    int node = process == null ? TraceEvent.NO_NODE : process.node.index();
    world.tracer.add(node, TraceEvent.Kind.THREAD, number, 0, 0, text);
  }

  @Override
  public String toString() {
    return "thread \"" + name + "\"" + (process == null ? "" : " of " + process.node.name());
  }
}
