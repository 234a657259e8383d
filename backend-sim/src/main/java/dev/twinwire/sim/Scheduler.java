package dev.twinwire.sim;

import dev.twinwire.sim.SimThread.Sleep;
import dev.twinwire.sim.SimThread.State;
import dev.twinwire.sim.SimulationException.Kind;
import dev.twinwire.spi.Waiter;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the simulated threads one at a time. The thread that gives up the turn runs events until
 * some thread is ready, and hands the turn to one that the dice pick.
 *
 * <p>The <i>owner</i> created the simulation and gets its failures. A <i>guest</i> is any thread
 * that the simulation did not start: it is safe, but takes no turns. Methods that can give up the
 * turn are called without the world's monitor, and the others with it.
 */
final class Scheduler {
  private static final int MAX_KILLS_THROWN = 10_000;

  final Roster threads;
  final Joins joins;
  final Gets gets;
  final RunQueue ready;

  private final World world;
  private final Watchdog watchdog;
  private final Guests guests;
  private final HangDetector hangs;
  private final Failures failures;
  private volatile @Nullable SimThread holder;
  private @Nullable Thread lastEnded;
  private int started;

  /** Set while the holder only stands in for a thread that blocked. Any sleeper may be the one. */
  private boolean standingIn;

  Scheduler(World world) {
    this.world = world;
    watchdog = new Watchdog(world.settings.patienceNanos());
    guests = new Guests(world);
    threads = new Roster(world);
    hangs = new HangDetector(world, threads.all);
    failures = new Failures(world, threads.owner);
    ready = new RunQueue(world);
    joins = new Joins(world, guests);
    gets = new Gets(world, guests, watchdog);
    holder = threads.owner;
  }

  /** Begins any call, and stops the caller if its process has gone. Returns null to a guest. */
  @Nullable SimThread enter() {
    SimThread me = identify();
    if (me != null && hasTurn(me)) {
      watchdog.feed();
    }
    if (me != null && me.doomed && !world.isStepping()) {
      me.killsThrown++;
      throw new SimThread.Killed();
    }
    guests.admit();
    return me;
  }

  /** Begins a call that even a killed thread may make. Reports a guest, and returns null to it. */
  @Nullable SimThread identify() {
    SimThread me = threads.caller();
    if (me == null) {
      guests.reportCaller();
    } else if (me.get != null) {
      gets.arrive(me);
    } else if (hasTurn(me) && !world.isStepping()) {
      gets.catchUp();
    }
    return me;
  }

  /** Does {@link #identify} without the monitor, and returns whether the caller has the turn. */
  boolean checkIn() {
    if (threads.caller() == null) {
      guests.reportCaller();
      return false;
    }
    synchronized (world) {
      SimThread me = identify();
      return me != null && hasTurn(me);
    }
  }

  /** Runs a wake-up now if the caller has the turn, or else soon. Needs no monitor. */
  void fromAnyThread(Runnable wakeUp) {
    if (checkIn()) {
      synchronized (world) {
        wakeUp.run();
      }
    } else if (!world.isClosed()) {
      guests.submit(wakeUp);
    }
  }

  Signal permitOf(Thread thread) {
    SimThread known = threads.find(thread);
    return known != null ? known.permit : guests.permitOf(thread);
  }

  void raise(Signal signal) {
    signal.raised = true;
    nudge(signal);
  }

  /** Ends the current sleep on the signal, but not the next. */
  void nudge(Signal signal) {
    if (signal.sleeper != null) {
      wake(signal.sleeper);
    }
  }

  void wake(SimThread thread) {
    if (thread.state == State.ASLEEP && thread.sleep == Sleep.GET) {
      thread.thread.interrupt();
    } else {
      makeReady(thread);
    }
  }

  void makeReady(SimThread thread) {
    if (thread.state == State.ASLEEP) {
      world.cancel(thread);
      ready.add(thread);
    }
  }

  boolean hasReadyThreads() {
    threads.wakeInterrupted();
    gets.wakeReleased();
    return !ready.isEmpty();
  }

  /** Gives up the turn until the signal is raised or the time is up. */
  void sleep(Sleep why, long timeoutNanos, Waiter waiter, @Nullable Signal signal) {
    SimThread me;
    boolean drives;
    synchronized (world) {
      world.enter();
      world.requireMayWait();
      me = enter();
      throwFailure(me);
      drives = me != null && lieDown(me, why, timeoutNanos, waiter, signal);
    }
    if (me == null) {
      guests.sleep(why, timeoutNanos, signal);
      return;
    }
    if (drives) {
      passTurn(me);
    }
    awaitTurn(me);
    synchronized (world) {
      if (signal != null) {
        signal.sleeper = null;
        signal.raised = false;
      }
      if (me.sleep != Sleep.SPIN) {
        world.stir();
      }
      me.onGettingUp(why);
      world.enter();
      throwFailure(me);
    }
  }

  /** Returns whether the thread has to pass the turn on. */
  private boolean lieDown(
      SimThread me, Sleep why, long timeoutNanos, Waiter waiter, @Nullable Signal signal) {
    me.inScheduler = true;
    me.state = State.ASLEEP;
    me.sleep = why;
    me.waiter = waiter;
    if (why != Sleep.JOIN) {
      joins.stir();
    }
    if (signal != null) {
      signal.sleeper = me;
    }
    if ((signal != null && signal.raised) || me.isInterruptedInPark()) {
      // Even a wait that is over takes time, or a loop around it would stop the world.
      me.sleep = Sleep.SPIN;
      world.schedule(me, Math.min(timeoutNanos, world.pollNanos()));
    } else if (timeoutNanos < World.FOR_EVER) {
      world.schedule(me, timeoutNanos);
    }
    if (holder == null) {
      holder = me;
    }
    return hasTurn(me);
  }

  private void passTurn(SimThread me) {
    long stuckNanos = 0;
    while (true) {
      synchronized (world) {
        watchdog.feed();
        if (world.isClosed()) {
          return;
        }
        if (!me.wantsTurn() && threads.all.stream().noneMatch(SimThread::wantsTurn)) {
          holder = null;
          return;
        }
        SimThread next = runUntilReady();
        if (next != null) {
          handTo(next, me);
          return;
        }
        long lookNanos = joins.nanosToStuckLook();
        if (lookNanos >= 0 && stuckNanos >= lookNanos) {
          joins.lookWhileStuck();
          continue;
        }
        if (lookNanos < 0 && stuckNanos >= hangs.graceNanos() && !gets.hasTimeLimit()) {
          reportHang();
          continue;
        }
      }
      long before = System.nanoTime();
      LockSupport.parkNanos(this, Guests.NAP_NANOS);
      stuckNanos += System.nanoTime() - before;
    }
  }

  private void handTo(SimThread next, SimThread me) {
    next.state = State.RUNNING;
    holder = next;
    if (standingIn || next.number != me.number) {
      standingIn = false;
      next.trace("runs");
      LockSupport.unpark(next.thread);
      if (next.get != null) {
        world.notifyAll();
      }
    }
  }

  /** Returns the thread to run next, or null if none will ever be ready. */
  private @Nullable SimThread runUntilReady() {
    threads.wakeInterrupted();
    while (true) {
      guests.admit();
      gets.wakeReleased();
      if (ready.isEmpty()) {
        if (hangs.isStuck()) {
          return null;
        }
      } else {
        SimThread next = ready.pick();
        if (next != null) {
          return next;
        }
      }
      boolean alarm = world.agenda.first() instanceof SimThread;
      world.runNext();
      if (alarm) {
        threads.wakeInterrupted();
      }
    }
  }

  private void reportHang() {
    String description = hangs.describe();
    if (threads.owner.state != State.ASLEEP) {
      threads.all.forEach(threads::doom);
    }
    report(Kind.HANG, description, null);
    world.progress();
  }

  private void awaitTurn(SimThread me) {
    while (!hasTurn(me) && !me.dismissed) {
      LockSupport.parkNanos(this, Watchdog.SAMPLE_NANOS);
      gets.awaitBlocking();
      if (!hasTurn(me) && seizeTurn(me)) {
        passTurn(me);
      }
    }
    Thread ended;
    boolean interrupted;
    synchronized (world) {
      me.inScheduler = false;
      watchdog.feed();
      ended = lastEnded;
      lastEnded = null;
      interrupted = me.interrupted;
      me.interrupted = false;
    }
    if (ended != null) {
      watchdog.join(ended); // So that Thread.isAlive does not depend on real time.
    }
    if (interrupted) {
      me.thread.interrupt();
    }
  }

  /** Takes the turn from a holder that has ended or is stuck outside the simulator. */
  private boolean seizeTurn(SimThread me) {
    synchronized (world) {
      // Under the monitor, so that the holder always sees the flag in one place or the other.
      me.interrupted |= Thread.interrupted();
      SimThread suspect = holder;
      if (suspect == null || suspect.number == me.number || world.isClosed()) {
        return false;
      }
      if (!suspect.thread.isAlive()) {
        suspect.state = State.ENDED;
      } else if (gets.takeOver(suspect)) {
        standingIn = true;
        joins.stir();
      } else if (suspect.inScheduler) {
        // However long it takes to be woken on a busy host, it is not waiting outside.
        return false;
      } else if (suspect.killsThrown > MAX_KILLS_THROWN || watchdog.hasGivenUpOn(suspect.thread)) {
        evict(suspect);
      } else {
        return false;
      }
      holder = me;
      return true;
    }
  }

  void evict(SimThread suspect) {
    String message = Watchdog.describe(suspect);
    suspect.state = State.AWAY;
    threads.doom(suspect);
    report(Kind.FOREIGN_WAIT, message, null);
    if (suspect.process == null) {
      // The owner may never come back to be told.
      System.getLogger(Simulation.class.getName()).log(System.Logger.Level.ERROR, message);
    }
    suspect.thread.interrupt();
  }

  SimThread start(SimProcess process, String name, Runnable body, Runnable onEnd) {
    if (world.settings.singleThreaded()) {
      throw new IllegalStateException("a single-threaded simulation cannot start thread " + name);
    }
    SimThread thread = new SimThread(world, ++started, name, process);
    thread.thread = Carrier.start(world, thread, () -> live(thread, body, onEnd));
    thread.inScheduler = true;
    thread.doomed = !process.isAlive();
    thread.trace("started");
    threads.add(thread);
    world.progress();
    if (holder == null) {
      handTo(thread, threads.owner);
    } else {
      ready.add(thread);
    }
    return thread;
  }

  private void live(SimThread me, Runnable body, Runnable onEnd) {
    Throwable thrown = null;
    try {
      awaitTurn(me);
      synchronized (world) {
        world.enter();
      }
      body.run();
    } catch (Throwable e) {
      thrown = e;
    }
    synchronized (world) {
      identify();
      me.state = State.ENDED;
      threads.remove(me);
      if (thrown != null && !me.doomed) {
        report(Kind.THREAD_FAILED, me + " threw " + thrown, thrown);
      }
      onEnd.run();
      if (!hasTurn(me) || world.isClosed()) {
        return;
      }
      me.doomed = false;
      me.trace("ended");
      world.progress();
      joins.stir();
      lastEnded = me.thread;
    }
    passTurn(me);
  }

  /** Keeps a failure for the owner, and wakes it. */
  void report(Kind kind, String message, @Nullable Throwable cause) {
    failures.add(kind, message, cause);
    wake(threads.owner);
  }

  /** Throws what was reported, unless the caller is a thread of some node. */
  void throwFailure(@Nullable SimThread me) {
    failures.throwTo(me);
  }

  /** Ends the threads one by one, once the world is closed. Returns any failure not yet thrown. */
  @Nullable SimulationException dismissAll() {
    threads.dismissAll(watchdog);
    synchronized (world) {
      return failures.pending();
    }
  }

  boolean hasTurn(SimThread thread) {
    return thread.equals(holder);
  }
}
