package dev.twinwire.core.front;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs the callbacks that the progress thread cannot. One thread takes them in order. If it sticks
 * too, more threads take the rest, so that no callback keeps another future from completing.
 *
 * <p>The holder of the baton adds, and the deputy does the rest.
 */
final class Relay {
  private static final long STALL_NANOS = 100_000_000;

  /** So that many callbacks that all stick cost only a few stalls. */
  private static final int GROWTH = 3;

  private static final int MOST_RUNNERS_FOR_HASTE = 256;

  private static final Waiter NO_MEMORY = () -> "memory to complete a future";

  private record Job(@Nullable HostFuture<?> future, Runnable body) {}

  private final Host host;
  private final Queue<Job> waiting = new ConcurrentLinkedQueue<>();
  private final Queue<Job> running = new ConcurrentLinkedQueue<>();
  private final AtomicInteger runners = new AtomicInteger();
  private final AtomicLong taken = new AtomicLong();
  private long takenBefore;
  private long changedAt;
  private boolean stalled;

  Relay(Host host) {
    this.host = host;
  }

  void add(@Nullable HostFuture<?> future, Runnable body) {
    waiting.add(new Job(future, body));
  }

  void addDependents(HostFuture<?> future) {
    if (future.isDone() && future.getNumberOfDependents() > 0) {
      add(future, future::runDependents);
    }
  }

  /** Starts the threads that are needed. In haste, callbacks run side by side even if short. */
  void tend(boolean haste) {
    long now = host.nanoTime();
    int count = runners.get();
    if (count == 0 || taken.get() != takenBefore) {
      takenBefore = taken.get();
      changedAt = now;
    }
    stalled = now - changedAt >= STALL_NANOS;
    if (stalled) {
      for (Job job : running) {
        if (job.future != null) {
          addDependents(job.future);
        }
      }
    }
    boolean more = count == 0 || stalled || (haste && count < MOST_RUNNERS_FOR_HASTE);
    if (more && !waiting.isEmpty()) {
      changedAt = now;
      stalled = false;
      for (int i = Math.clamp((long) GROWTH * count, 1, Math.max(1, waiting.size())); i > 0; i--) {
        startRunner();
      }
    }
  }

  /** Returns whether every callback has returned or is stuck. */
  boolean isSettled() {
    return waiting.isEmpty() && (runners.get() == 0 || (stalled && taken.get() == takenBefore));
  }

  private void startRunner() {
    runners.incrementAndGet();
    try {
      host.startThread("twinwire-callbacks", this::runJobs);
    } catch (RuntimeException | Error noThread) {
      runners.decrementAndGet();
      throw noThread;
    }
  }

  private void runJobs() {
    try {
      for (Job job = waiting.poll(); job != null; job = waiting.poll()) {
        taken.incrementAndGet();
        runToEnd(job);
      }
    } finally {
      runners.decrementAndGet();
    }
  }

  /** Users' code throws nothing out here, but completing a future takes a little memory. */
  private void runToEnd(Job job) {
    while (true) {
      try {
        running.add(job);
        job.body.run();
        return;
      } catch (OutOfMemoryError e) {
        if (job.future == null) {
          return;
        }
        host.park(STALL_NANOS, NO_MEMORY);
      } finally {
        running.remove(job);
      }
    }
  }
}
