package dev.twinwire.sim.faults;

import java.util.PriorityQueue;
import java.util.Queue;

/** Picks the occurrences of one kind of call that are refused. Starts off. Any thread. */
public final class Trigger {
  private static final long OFF = 0;

  /** The single occurrences to refuse, as values of {@link #seen}. */
  private final Queue<Long> planned = new PriorityQueue<>();

  private volatile long countdown = OFF;
  private long seen;
  private long period = OFF;
  private long fired;
  private Runnable whenFired = () -> {};

  Trigger() {}

  /**
   * Refuses the k-th occurrence from now, counted from 1. Several may be planned; it ends {@link
   * #every}.
   */
  public synchronized void once(long k) {
    planned.add(seen + positive(k));
    countdown = planned.element() - seen;
    period = OFF;
  }

  /** Refuses every k-th occurrence from now, and no other; with 1, all of them. */
  public synchronized void every(long k) {
    countdown = positive(k);
    period = k;
    planned.clear();
  }

  /** Refuses nothing more. */
  public synchronized void off() {
    countdown = OFF;
    period = OFF;
    planned.clear();
  }

  /** Sets what runs at each refusal, on the caller's thread, so that a worse fault can follow. */
  public synchronized void whenFired(Runnable action) {
    whenFired = action;
  }

  /** Returns how many occurrences it has refused. */
  public synchronized long fired() {
    return fired;
  }

  /** Returns how many of a batch go through; the first that does not is counted as refused. */
  int admit(int count) {
    return countdown == OFF ? count : countOff(count);
  }

  private synchronized int countOff(int count) {
    long left = countdown;
    if (left == OFF) {
      return count;
    }
    seen += Math.min(left, count);
    if (left > count) {
      countdown = left - count;
      return count;
    }
    while (!planned.isEmpty() && planned.element() <= seen) {
      planned.remove();
    }
    countdown = planned.isEmpty() ? period : planned.element() - seen;
    fired++;
    whenFired.run();
    return (int) left - 1;
  }

  private static long positive(long k) {
    if (k < 1) {
      throw new IllegalArgumentException("occurrences count from 1, not " + k);
    }
    return k;
  }
}
