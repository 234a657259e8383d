package dev.twinwire.core.front;

import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The time-outs of stages that outlast their worker. One thread of the host's rings them all, and
 * lives only while there are any. Thread-safe.
 */
final class LateAlarms implements Waiter {
  private final Host host;
  private final Timers timers;
  private final Queue<Runnable> changes = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile @Nullable Thread thread;

  LateAlarms(Host host) {
    this.host = host;
    timers = new Timers(host::nanoTime);
  }

  /** Runs the action after the delay, unless the stage ends first. */
  void set(HostFuture<?> stage, long delayNanos, Runnable action) {
    Timers.Timer timer = timers.newDeadline(action);
    long start = host.nanoTime();
    submit(() -> timer.start(delayNanos - (host.nanoTime() - start)));
    stage.onEnd(() -> submit(timer::stop));
  }

  @Override
  public String describe() {
    return "the time-out of a future whose worker has closed";
  }

  @Override
  public boolean hasDeadline() {
    return true;
  }

  private void submit(Runnable change) {
    changes.add(change);
    Thread sleeper = thread;
    if (running.compareAndSet(false, true)) {
      host.startThread("twinwire-late-alarms", this::run);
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
          // A dependent may have left the flag set, which would end every sleep at once.
          Thread.interrupted();
          host.park(timers.nanosUntilNext(host.nanoTime()), this);
        }
      }
      running.set(false);
      // A change that came just now found this thread running, and started no other.
    } while (!changes.isEmpty() && running.compareAndSet(false, true));
  }
}
