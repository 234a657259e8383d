package dev.twinwire.sim;

import dev.twinwire.sim.SimThread.Sleep;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Serves threads that the simulation did not start: safely, but not repeatably. */
final class Guests {
  static final long NAP_NANOS = 200_000;

  private final World world;
  private final Map<Thread, Signal> permits = new WeakHashMap<>();
  private final Queue<Runnable> wakeUps = new ConcurrentLinkedQueue<>();
  private volatile boolean commonPoolStaysBusy;

  Guests(World world) {
    this.world = world;
  }

  /** Tells the observers that the calling thread is a guest. Needs no monitor. */
  void reportCaller() {
    world.observers.onForeignThread(
        () -> Thread.currentThread() + " made a call, and the simulator does not own that thread");
  }

  /**
   * Holds virtual time while the JDK's common pool is at work, so that a wait for a computation
   * there ends at the same point of every run. Called without the monitor.
   */
  void awaitCommonPool() {
    long start = System.nanoTime();
    while (!commonPoolStaysBusy && !ForkJoinPool.commonPool().isQuiescent()) {
      LockSupport.parkNanos(this, NAP_NANOS);
      commonPoolStaysBusy = System.nanoTime() - start > world.settings.patienceNanos() / 2;
    }
  }

  /** Queues a wake-up. Needs no monitor and never blocks. */
  void submit(Runnable wakeUp) {
    wakeUps.add(wakeUp);
  }

  void admit() {
    for (Runnable wakeUp = wakeUps.poll(); wakeUp != null; wakeUp = wakeUps.poll()) {
      wakeUp.run();
    }
  }

  Signal permitOf(Thread thread) {
    return permits.computeIfAbsent(thread, _ -> new Signal());
  }

  /** A guest cannot know what the other threads are about to do, so it keeps to real time. */
  void sleep(Sleep why, long timeoutNanos, @Nullable Signal signal) {
    long left = timeoutNanos;
    while (true) {
      long span = why == Sleep.ADVANCE ? left : Math.min(left, NAP_NANOS);
      synchronized (world) {
        world.enter();
        long eventsBefore = world.events();
        world.runFor(span);
        left -= span;
        boolean signalled = signal != null && signal.consume();
        if (signalled || left == 0 || (why == Sleep.AWAIT && world.events() != eventsBefore)) {
          return;
        }
      }
      if (Thread.currentThread().isInterrupted()) {
        return;
      }
      LockSupport.parkNanos(this, span);
    }
  }
}
