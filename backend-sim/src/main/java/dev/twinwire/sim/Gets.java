package dev.twinwire.sim;

import dev.twinwire.sim.SimThread.Sleep;
import dev.twinwire.sim.SimThread.State;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.concurrent.ForkJoinPool.ManagedBlocker;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads in {@code get} on a plain future. Unlike a {@linkplain Joins join}, a get cannot be
 * made to look again, so it blocks for real and a sleeping thread takes its turn over.
 *
 * <p>When the future completes, the getter runs on at once, up to its next call of the simulator.
 * There it <i>arrives</i>, and waits for the turn. The holder notices the completion in its own
 * next call and waits for the arrival, so the simulator sees the same order in every run.
 */
final class Gets {
  /** How long a sleeper watches the holder block before it goes back to taking samples. */
  private static final long HANDOVER_NANOS = 20_000_000;

  /** After this many naps, a getter that cannot run is taken to need a lock of the holder's. */
  private static final int NAPS_BLOCKED = 5;

  /** One thread's wait. The blocker is the JDK's, and knows when the wait is over. */
  static final class Get {
    private final Carrier thread;
    private final ManagedBlocker blocker;
    private final boolean timed;
    private boolean arrived;

    private Get(Carrier thread, ManagedBlocker blocker, boolean timed) {
      this.thread = thread;
      this.blocker = blocker;
      this.timed = timed;
    }
  }

  private final World world;
  private final Guests guests;
  private final Watchdog holders;
  private final Watchdog getters;
  private final List<Get> pending = new ArrayList<>();

  /** The holder, from just before it blocks until its turn is taken over or it goes on. */
  private volatile @Nullable SimThread blocking;

  Gets(World world, Guests guests, Watchdog holders) {
    this.world = world;
    this.guests = guests;
    this.holders = holders;
    getters = new Watchdog(world.settings.patienceNanos());
  }

  /** Announces that the caller is about to block. Called without the monitor. */
  void begin(SimThread me) {
    synchronized (world) {
      world.enter();
      world.requireMayWait();
    }
    guests.awaitCommonPool();
    synchronized (world) {
      ((Carrier) me.thread).forgetInterrupt();
      blocking = me;
      world.scheduler.threads.rouseASleeper();
    }
  }

  /** Gives the holder a moment to block, if it is about to. Called without the monitor. */
  void awaitBlocking() {
    long start = System.nanoTime();
    for (SimThread holder = blocking; holder != null; holder = blocking) {
      if (blockerOf(holder) != null || System.nanoTime() - start > HANDOVER_NANOS) {
        return;
      }
      yieldCore();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // The holder may need this very core to get there.
  private static void yieldCore() {
    Thread.yield();
  }

  /** Puts the holder to sleep if it has blocked in a get, and returns whether it has. */
  boolean takeOver(SimThread holder) {
    ManagedBlocker blocker = holder.equals(blocking) ? blockerOf(holder) : null;
    if (blocker == null) {
      return false;
    }
    blocking = null;
    holder.get = new Get((Carrier) holder.thread, blocker, isTimed(holder.thread));
    holder.state = State.ASLEEP;
    holder.sleep = Sleep.GET;
    holder.waiter = new FutureWaiter(holder.thread);
    pending.add(holder.get);
    return true;
  }

  private static @Nullable ManagedBlocker blockerOf(SimThread thread) {
    return thread.thread.getState() != Thread.State.RUNNABLE
            && LockSupport.getBlocker(thread.thread) instanceof ManagedBlocker blocker
            && blocker instanceof AsynchronousCompletionTask
        ? blocker
        : null;
  }

  private static boolean isTimed(Thread blocked) {
    return blocked.getState() == Thread.State.TIMED_WAITING;
  }

  /** Returns whether real time will end one of the waits. */
  boolean hasTimeLimit() {
    return pending.stream().anyMatch(get -> get.timed);
  }

  /** Holds a thread that comes from a get until it has the turn. */
  void arrive(SimThread me) {
    Get get = me.get;
    if (get == null) {
      return;
    }
    get.arrived = true;
    world.notifyAll();
    while (!world.scheduler.hasTurn(me) && !me.dismissed && me.state != State.AWAY) {
      nap(Watchdog.SAMPLE_NANOS);
    }
    me.get = null;
    me.inScheduler = false;
    if (!get.thread.isInterrupted()) {
      get.thread.forgetInterrupt();
    }
    world.stir();
  }

  /** Begins a call of the holder's, by letting the getters arrive that it has released. */
  void catchUp() {
    if (blocking != null) {
      blocking = null;
    }
    for (int i = 0; i < pending.size(); i++) {
      if (isOver(pending.get(i))) {
        awaitArrival(pending.get(i), NAPS_BLOCKED);
      }
    }
  }

  /** Makes the getters ready whose wait is over. */
  void wakeReleased() {
    for (int i = 0; i < pending.size(); i++) {
      Get get = pending.get(i);
      if (isOver(get)) {
        awaitArrival(get, Integer.MAX_VALUE);
        pending.remove(i--);
        SimThread getter = get.thread.simulated;
        getter.inScheduler = get.arrived;
        world.scheduler.makeReady(getter);
      }
    }
  }

  private static boolean isOver(Get get) {
    // The blocker would take the caller's interrupt for its own thread's.
    boolean interrupted = Thread.interrupted();
    boolean over = get.arrived || get.thread.hasUnseenInterrupt() || get.blocker.isReleasable();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return over;
  }

  private void awaitArrival(Get get, int mostNapsBlocked) {
    SimThread getter = get.thread.simulated;
    getters.feed();
    int napsBlocked = 0;
    while (!get.arrived && getter.state == State.ASLEEP && napsBlocked < mostNapsBlocked) {
      nap(1_000_000);
      holders.feed();
      boolean onItsWay =
          get.thread.getState() == Thread.State.RUNNABLE
              || get.blocker.equals(LockSupport.getBlocker(get.thread));
      napsBlocked = onItsWay ? 0 : napsBlocked + 1;
      if (!get.arrived && getters.hasGivenUpOn(get.thread)) {
        world.scheduler.evict(getter);
      }
    }
  }

  /** Lets go of the monitor until it is notified, and keeps the interrupt flag. */
  @SuppressWarnings("WaitNotInLoop") // The callers loop.
  private void nap(long mostNanos) {
    boolean interrupted = Thread.interrupted();
    try {
      world.wait(mostNanos / 1_000_000);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
