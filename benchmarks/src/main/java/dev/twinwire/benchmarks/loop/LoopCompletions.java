package dev.twinwire.benchmarks.loop;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkStatus;

/** A ring of completions. */
final class LoopCompletions implements CompletionQueue {
  private final long[] ids;
  private final int[] queuePairs;
  private final int[] lengths;
  private final int mask;
  private int head;
  private int tail;

  /** The length that marks flushed work. */
  static final int FLUSHED = -1;

  LoopCompletions(int entries) {
    int capacity = Integer.highestOneBit(entries) * 2;
    ids = new long[capacity];
    queuePairs = new int[capacity];
    lengths = new int[capacity];
    mask = capacity - 1;
  }

  void add(long id, int queuePair, int length) {
    int slot = tail++ & mask;
    ids[slot] = id;
    queuePairs[slot] = queuePair;
    lengths[slot] = length;
  }

  @Override
  public int poll(WorkCompletion[] into) {
    int count = Math.min(into.length, tail - head);
    for (int i = 0; i < count; i++) {
      int slot = head++ & mask;
      WorkStatus status = lengths[slot] == FLUSHED ? WorkStatus.FLUSHED : WorkStatus.SUCCESS;
      into[i].set(ids[slot], status, queuePairs[slot], lengths[slot]);
    }
    if (head == tail) {
      // Starting over keeps the ring in a few cache lines.
      head = 0;
      tail = 0;
    }
    return count;
  }

  @Override
  public void arm() {}

  @Override
  public void close() {}
}
