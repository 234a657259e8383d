package dev.twinwire.core.task;

import dev.twinwire.spi.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The threads of one executor. Each lives only while there is work for it. Thread-safe. */
final class Crew {
  private final Host host;
  private final int limit;
  private final Runnable onIdle;
  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicInteger size = new AtomicInteger();
  private final AtomicLong serials = new AtomicLong();

  /** By serial, since an order by identity hash would differ between simulated runs. */
  private final Map<Long, Thread> threads = new ConcurrentHashMap<>();

  private volatile boolean stopped;

  /** The callback runs whenever a thread ends. */
  Crew(Host host, int limit, Runnable onIdle) {
    this.host = host;
    this.limit = limit;
    this.onIdle = onIdle;
  }

  void run(Runnable task) {
    if (limit == Integer.MAX_VALUE) {
      size.incrementAndGet();
      start(task);
    } else {
      waiting.add(task);
      startIfNeeded();
    }
  }

  /** Returns whether nothing waits or runs; the caller's own task counts only if asked for. */
  boolean isIdle(boolean countingCaller) {
    int own = !countingCaller && threads.containsValue(Thread.currentThread()) ? 1 : 0;
    return waiting.isEmpty() && size.get() == own;
  }

  boolean isStopped() {
    return stopped;
  }

  /** Interrupts the tasks that run, and returns those that wait. */
  List<Runnable> stop(boolean sparingCaller) {
    stopped = true;
    List<Runnable> dropped = new ArrayList<>();
    for (Runnable task = waiting.poll(); task != null; task = waiting.poll()) {
      dropped.add(task);
    }
    for (Thread thread : threads.values()) {
      if (!sparingCaller || !thread.equals(Thread.currentThread())) {
        thread.interrupt();
      }
    }
    return dropped;
  }

  private void startIfNeeded() {
    if (!waiting.isEmpty() && size.getAndUpdate(n -> n < limit ? n + 1 : n) < limit) {
      start(null);
    }
  }

  private void start(@Nullable Runnable first) {
    try {
      host.startTask("twinwire-task", () -> work(first));
    } catch (RuntimeException | Error noThread) {
      size.decrementAndGet();
      throw noThread;
    }
  }

  private void work(@Nullable Runnable first) {
    long serial = serials.getAndIncrement();
    threads.put(serial, Thread.currentThread());
    try {
      if (first != null) {
        perform(first);
      }
      for (Runnable task = waiting.poll(); task != null; task = waiting.poll()) {
        perform(task);
        // Free on a real host. A simulator lets others run here, and ends a killed thread.
        host.park(0, () -> "its next task");
      }
    } finally {
      threads.remove(serial);
      size.decrementAndGet();
      // A task that came just now found this thread counted, and started no other.
      startIfNeeded();
      onIdle.run();
    }
  }

  /** What a task throws ends its thread, as in the JDK's pools, unless the stop caused it. */
  private void perform(Runnable task) {
    Thread.interrupted();
    if (stopped) {
      Thread.currentThread().interrupt();
    }
    try {
      task.run();
    } catch (RuntimeException thrown) {
      if (!stopped) {
        throw thrown;
      }
    }
  }
}
