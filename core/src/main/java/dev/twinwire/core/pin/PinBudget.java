package dev.twinwire.core.pin;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes that a context's workers may pin together. Thread-safe. */
public final class PinBudget {
  private final long limit;
  private final AtomicLong used = new AtomicLong();
  private final AtomicLong unasked = new AtomicLong();
  private final AtomicLong shortages = new AtomicLong();

  /** An eighth of the host's limit is left for the device's queues, which count against it too. */
  public PinBudget(long configuredBytes, long hostBytes) {
    limit = Math.min(configuredBytes, hostBytes - hostBytes / 8);
  }

  public long limit() {
    return limit;
  }

  public long used() {
    return used.get();
  }

  /** Returns how often a worker ran short with nothing of its own left to give up. */
  public long shortages() {
    return shortages.get();
  }

  /**
   * Counts pool memory for bytes that peers send unasked, up to a quarter of the limit. The rest is
   * the application's.
   */
  public boolean tryTakeUnasked(long bytes) {
    boolean fits = unasked.addAndGet(bytes) <= limit / 4;
    if (!fits) {
      giveBackUnasked(bytes);
    }
    return fits;
  }

  public void giveBackUnasked(long bytes) {
    unasked.addAndGet(-bytes);
  }

  void noteShortage() {
    shortages.incrementAndGet();
  }

  boolean tryTake(long bytes) {
    for (long now = used.get(); bytes <= limit - now; now = used.get()) {
      if (used.compareAndSet(now, now + bytes)) {
        return true;
      }
    }
    return false;
  }

  void giveBack(long bytes) {
    used.addAndGet(-bytes);
  }
}
