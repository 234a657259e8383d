package dev.twinwire.benchmarks.loop;

import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkRequest;

/** Posted receives of one scatter entry each, used in order as on a real device. */
final class LoopReceives implements SharedReceiveQueue {
  private final long[] ids;
  private final long[] addresses;
  private final int mask;
  private int head;
  private int tail;

  LoopReceives(int depth) {
    int capacity = Integer.highestOneBit(depth) * 2;
    ids = new long[capacity];
    addresses = new long[capacity];
    mask = capacity - 1;
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    for (int i = 0; i < count; i++) {
      int slot = tail++ & mask;
      ids[slot] = batch[i].id();
      addresses[slot] = batch[i].address(0);
    }
    return count;
  }

  boolean isEmpty() {
    return head == tail;
  }

  long nextAddress() {
    return addresses[head & mask];
  }

  /** Uses the oldest receive up, and returns its id. */
  long take() {
    return ids[head++ & mask];
  }

  @Override
  public void close() {}
}
