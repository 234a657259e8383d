package dev.twinwire.core.util;

import java.util.Arrays;

/** A first-in, first-out queue of numbers. Unlike a {@link Chain}, it pays no write barriers. */
public final class IntQueue {
  private int[] ring = new int[16];
  private int head;
  private int size;

  public void add(int value) {
    if (size == ring.length) {
      // The members that had wrapped round are still in order after the copy.
      ring = Arrays.copyOf(ring, 2 * size);
      System.arraycopy(ring, 0, ring, size, head);
    }
    ring[(head + size++) & (ring.length - 1)] = value;
  }

  /** Removes and returns the first of a queue that is not empty. */
  public int remove() {
    int value = ring[head];
    head = (head + 1) & (ring.length - 1);
    size--;
    return value;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public int size() {
    return size;
  }
}
