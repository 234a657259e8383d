package dev.twinwire.core.front;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The right to touch a worker and the front's state. The progress thread puts it down while it runs
 * a user's code, and only then can the {@link Deputy} borrow it. So a thread that is stuck in a
 * callback holds nothing, and touches nothing when it comes back until it has the baton again.
 */
final class Baton implements Waiter {
  private static final int HELD = 0;
  private static final int DOWN = 1;
  private static final int LENT = 2;

  private final Host host;
  private final Thread owner;
  private final Runnable wakeBorrower;
  private final AtomicInteger place = new AtomicInteger(HELD);

  /** Counts the starts and the ends of callbacks, so it is odd during one. */
  private final AtomicLong edges = new AtomicLong();

  private volatile boolean wanted;

  Baton(Host host, Thread owner, Runnable wakeBorrower) {
    this.host = host;
    this.owner = owner;
    this.wakeBorrower = wakeBorrower;
  }

  void beginCallback() {
    edges.setRelease((edges.getPlain() + 1) | 1);
    putDown();
  }

  void endCallback() {
    pickUp();
    edges.setRelease((edges.getPlain() + 1) & ~1L);
  }

  /** Returns a number that stands for the callback that is running, or 0. Any thread. */
  long callback() {
    long count = edges.getAcquire();
    return (count & 1) == 0 ? 0 : count;
  }

  /** For the owner, which must hold it. */
  void putDown() {
    place.setRelease(DOWN);
  }

  /** For the owner. Waits while it is lent, and returns false if the owner held it already. */
  boolean pickUp() {
    int found = place.compareAndExchange(DOWN, HELD);
    if (found == LENT) {
      reclaim();
    }
    return found != HELD;
  }

  private void reclaim() {
    wanted = true;
    boolean interrupted = false;
    try {
      wakeBorrower.run();
      while (!place.compareAndSet(DOWN, HELD)) {
        interrupted |= Thread.interrupted();
        host.park(Host.UNLIMITED, this);
      }
    } finally {
      wanted = false;
      if (interrupted) {
        owner.interrupt();
      }
    }
  }

  boolean tryBorrow() {
    return !wanted && place.compareAndSet(DOWN, LENT);
  }

  boolean isWanted() {
    return wanted;
  }

  void giveBack() {
    place.set(DOWN);
    if (wanted) {
      host.unpark(owner);
    }
  }

  @Override
  public String describe() {
    return "its worker, which another thread ran during a long callback";
  }

  @Override
  public boolean hasDeadline() {
    return false;
  }
}
