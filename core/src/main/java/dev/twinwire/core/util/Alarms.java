package dev.twinwire.core.util;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Timers that any thread may set. One thread rings them, and lives only while there are any. */
public final class Alarms implements Waiter {
  /** About 36 years. Longer delays count as this, so that due times can be compared. */
  public static final long LONGEST_NANOS = 1L << 60;

  private final Host host;
  private final String threadName;
  private final Timers timers;
  private final Queue<Runnable> changes = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile @Nullable Thread thread;

  /** The timers' clock: set to each due time, so that alarms for one instant keep their order. */
  private long dueNanos;

  public Alarms(Host host, String threadName) {
    this.host = host;
    this.threadName = threadName;
    timers = new Timers(() -> dueNanos);
  }

  /** While an action runs, no other alarm rings. */
  public Timers.Timer create(Runnable action) {
    return timers.newDeadline(action);
  }

  public void set(Timers.Timer alarm, long nanoTime) {
    submit(() -> {
      dueNanos = nanoTime;
      alarm.start(0);
    });
  }

  public void clear(Timers.Timer alarm) {
    submit(alarm::stop);
  }

  @Override
  public String describe() {
    return "the time of a scheduled task or of a future's time-out";
  }

  private void submit(Runnable change) {
    changes.add(change);
    Thread sleeper = thread;
    if (running.compareAndSet(false, true)) {
      host.startThread(threadName, this::run);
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
          // An action may have left the flag set, which would end every sleep at once.
          Thread.interrupted();
          host.park(timers.nanosUntilNext(host.nanoTime()), this);
        }
      }
      running.set(false);
      // A change that came just now found this thread running, and started no other.
    } while (!changes.isEmpty() && running.compareAndSet(false, true));
  }
}
