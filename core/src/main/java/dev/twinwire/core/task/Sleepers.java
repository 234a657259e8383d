package dev.twinwire.core.task;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/** The threads that wait, through the host, for something to become true. Thread-safe. */
final class Sleepers {
  private record Sleep(String describe, boolean hasDeadline) implements Waiter {}

  private final Host host;
  private final String subject;
  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();

  Sleepers(Host host, String subject) {
    this.host = host;
    this.subject = subject;
  }

  /** Returns whether the condition came to hold in time. */
  boolean await(BooleanSupplier condition, long timeoutNanos) throws InterruptedException {
    boolean timed = timeoutNanos != Host.UNLIMITED;
    long start = host.nanoTime();
    threads.add(Thread.currentThread());
    try {
      while (!condition.getAsBoolean()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        long left = timed ? Math.max(0, timeoutNanos) - (host.nanoTime() - start) : timeoutNanos;
        if (left <= 0) {
          return false;
        }
        host.park(left, new Sleep(subject, timed));
      }
      return true;
    } finally {
      threads.remove(Thread.currentThread());
    }
  }

  void wakeAll() {
    threads.forEach(host::unpark);
  }
}
