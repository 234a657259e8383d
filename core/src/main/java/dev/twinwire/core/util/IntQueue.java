package dev.twinwire.core.util;

import java.util.Arrays;

/** A first-in, first-out queue of numbers. Unlike a {@link Chain}, it pays no write barriers. */
public final class IntQueue {
  private int[] ring = new int[16];

  /** Counts of what was removed and added, which may wrap. */
  private int head;

  private int tail;

  public void add(int value) {
    if (tail - head == ring.length) {
      grow();
    }
    ring[tail++ & (ring.length - 1)] = value;
  }

  /** Removes and returns the first of a queue that is not empty. */
  public int remove() {
    return ring[head++ & (ring.length - 1)];
  }

  /** Returns the member that has this many before it. */
  public int get(int place) {
    return ring[(head + place) & (ring.length - 1)];
  }

  public void clear() {
    head = tail;
  }

  public boolean isEmpty() {
    return head == tail;
  }

  public int size() {
    return tail - head;
  }

  /** With the ring twice in a row, each member is where either length puts it. */
  private void grow() {
    int length = ring.length;
    ring = Arrays.copyOf(ring, 2 * length);
    System.arraycopy(ring, 0, ring, length, length);
  }
}
