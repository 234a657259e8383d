package dev.twinwire.scenarios.faults;

/** Picks the occurrences of one kind of call that are refused. Starts off. Any thread. */
public final class Trigger {
  private static final long OFF = 0;

  private volatile long countdown = OFF;
  private long period = OFF;
  private long fired;

  Trigger() {}

  /** Refuses the k-th occurrence from now, counted from 1, and no other. */
  public synchronized void once(long k) {
    countdown = positive(k);
    period = OFF;
  }

  /** Refuses every k-th occurrence from now; with 1, all of them. */
  public synchronized void every(long k) {
    countdown = positive(k);
    period = k;
  }

  /** Refuses nothing more. */
  public synchronized void off() {
    countdown = OFF;
    period = OFF;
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
    if (left > count) {
      countdown = left - count;
      return count;
    }
    countdown = period;
    fired++;
    return (int) left - 1;
  }

  private static long positive(long k) {
    if (k < 1) {
      throw new IllegalArgumentException("occurrences count from 1, not " + k);
    }
    return k;
  }
}
