package dev.twinwire.benchmarks.loop;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkStatus;

/** A ring of completions, of two words each: the id; the queue pair and the length. */
final class LoopCompletions implements CompletionQueue {
  /** The length that marks flushed work. */
  static final int FLUSHED = -1;

  private final long[] ring;
  private int head;
  private int tail;

  LoopCompletions(int entries) {
    ring = new long[Integer.highestOneBit(entries) * 4];
  }

  void add(long id, int queuePair, int length) {
    ring[tail++ & (ring.length - 1)] = id;
    ring[tail++ & (ring.length - 1)] = (long) length << 32 | queuePair;
  }

  @Override
  public int poll(WorkCompletion[] into) {
    int count = 0;
    while (head != tail) {
      if (count == into.length) {
        return count;
      }
      long id = ring[head++ & (ring.length - 1)];
      long rest = ring[head++ & (ring.length - 1)];
      WorkStatus status = rest < 0 ? WorkStatus.FLUSHED : WorkStatus.SUCCESS;
      into[count++].set(id, status, (int) rest, (int) (rest >> 32));
    }
    // Starting over keeps the ring in a few cache lines.
    head = 0;
    tail = 0;
    return count;
  }

  @Override
  public void arm() {}

  @Override
  public void close() {}
}
