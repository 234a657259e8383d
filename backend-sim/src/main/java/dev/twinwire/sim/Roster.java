package dev.twinwire.sim;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The simulation's threads, oldest first, and the ways to end them. */
final class Roster {
  final SimThread owner;
  final List<SimThread> all = new ArrayList<>();

  private final World world;
  private final IdentityHashMap<Thread, SimThread> byThread = new IdentityHashMap<>(4);

  /** The calling thread becomes the owner. */
  Roster(World world) {
    this.world = world;
    owner = new SimThread(world, 0, "main", null);
    add(owner);
  }

  void add(SimThread thread) {
    all.add(thread);
    byThread.put(thread.thread, thread);
  }

  void remove(SimThread thread) {
    all.remove(thread);
    byThread.remove(thread.thread);
  }

  @Nullable SimThread find(Thread thread) {
    return byThread.get(thread);
  }

  /** Returns the calling thread, or null to a guest. Needs no monitor. */
  @Nullable SimThread caller() {
    if (Thread.currentThread() instanceof Carrier carrier && carrier.belongsTo(world)) {
      return carrier.simulated;
    }
    return owner.isCurrent() ? owner : null;
  }

  /** Has some thread that waits for the turn look at the holder now. */
  void rouseASleeper() {
    all.stream()
        .filter(thread -> thread.wantsTurn() && thread.get == null)
        .findFirst()
        .ifPresent(sleeper -> LockSupport.unpark(sleeper.thread));
  }

  void wakeInterrupted() {
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).isInterruptedInPark()) {
        world.scheduler.wake(all.get(i));
      }
    }
  }

  void kill(SimProcess process) {
    all.stream().filter(thread -> process.equals(thread.process)).forEach(this::doom);
  }

  void doom(SimThread thread) {
    if (thread.process != null) {
      thread.doomed = true;
      world.scheduler.wake(thread);
      world.scheduler.ready.onPausesChanged();
    }
  }

  /** Ends the threads one by one, once the world is closed. Called without the monitor. */
  void dismissAll(Watchdog watchdog) {
    List<SimThread> left;
    synchronized (world) {
      left = List.copyOf(all);
      left.forEach(this::doom);
    }
    for (SimThread thread : left) {
      thread.dismissed = true;
      if (!thread.isCurrent()) {
        LockSupport.unpark(thread.thread);
        synchronized (world) {
          world.notifyAll();
        }
        if (thread.process != null && !watchdog.join(thread.thread)) {
          thread.thread.interrupt();
          watchdog.join(thread.thread);
        }
      }
    }
  }
}
