package dev.twinwire.benchmarks.loop;

import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkRequest;

/** Posted receives of one scatter entry each, used in order as on a real device. */
final class LoopReceives implements SharedReceiveQueue {
  /** Two words for each: its address, and its id. */
  private final long[] ring;

  private int head;
  private int tail;

  LoopReceives(int depth) {
    ring = new long[Integer.highestOneBit(depth) * 4];
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    for (int i = 0; i < count; i++) {
      ring[tail++ & (ring.length - 1)] = batch[i].address(0);
      ring[tail++ & (ring.length - 1)] = batch[i].id();
    }
    return count;
  }

  boolean isEmpty() {
    return head == tail;
  }

  /** Takes the address of the oldest receive, and when called again its id. */
  long take() {
    return ring[head++ & (ring.length - 1)];
  }

  @Override
  public void close() {}
}
