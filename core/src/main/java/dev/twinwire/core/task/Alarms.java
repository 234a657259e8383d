package dev.twinwire.core.task;

import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Timers that any thread may set. One thread rings them, and lives only while there are any. */
final class Alarms implements Waiter {
  private final Host host;
  private final Timers timers;
  private final Queue<Runnable> changes = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile @Nullable Thread thread;

  /** The timers' clock: set to each due time, so that alarms for one instant keep their order. */
  private long dueNanos;

  Alarms(Host host) {
    this.host = host;
    timers = new Timers(() -> dueNanos);
  }

  /** The action must not wait. */
  Timers.Timer create(Runnable action) {
    return timers.newDeadline(action);
  }

  void set(Timers.Timer alarm, long nanoTime) {
    submit(() -> {
      dueNanos = nanoTime;
      alarm.start(0);
    });
  }

  void clear(Timers.Timer alarm) {
    submit(alarm::stop);
  }

  @Override
  public String describe() {
    return "the time of a scheduled task";
  }

  private void submit(Runnable change) {
    changes.add(change);
    Thread sleeper = thread;
    if (running.compareAndSet(false, true)) {
      host.startThread("twinwire-timer", this::run);
    } else if (sleeper != null) {
      host.unpark(sleeper);
    }
  }

  private void run() {
    do {
      thread = Thread.currentThread();
      while (!changes.isEmpty() || timers.hasDeadline()) {
        Runnable change = changes.poll();
        if (change != null) {
          change.run();
        } else if (timers.fire(host.nanoTime()) == 0) {
          host.park(timers.nanosUntilNext(host.nanoTime()), this);
        }
      }
      running.set(false);
      // A change that came just now found this thread running, and started no other.
    } while (!changes.isEmpty() && running.compareAndSet(false, true));
  }
}
