package dev.twinwire.tcp;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkStatus;

/** A ring of completions. Polling an empty one is what drives the device's sockets. */
final class TcpCompletionQueue implements CompletionQueue {
  private static final WorkStatus[] STATUSES = WorkStatus.values();
  private static final long HAS_IMMEDIATE = 1L << 31;

  /** An entry is the id; queue pair and length; immediate, its flag and the status. */
  private static final int WORDS = 3;

  private final TcpDevice device;
  private final Dependents dependents = new Dependents();
  private final int capacity;
  private final long[] ring;
  private int head;
  private int size;
  private boolean armed;
  private boolean overrun;
  private boolean closed;

  TcpCompletionQueue(TcpDevice device, int capacity) {
    this.device = device;
    this.capacity = capacity;
    this.ring = new long[capacity * WORDS];
  }

  /** Returns the queue as this class, if it is open and belongs to the device. */
  static TcpCompletionQueue of(TcpDevice device, CompletionQueue queue) {
    if (queue instanceof TcpCompletionQueue own && own.device == device) {
      Checks.open(own.closed, own);
      return own;
    }
    throw Checks.invalid("the completion queue belongs to another device");
  }

  @Override
  public int poll(WorkCompletion[] into) {
    Checks.open(closed, this);
    device.polled();
    // The caller gets the chance to repost its receives before more messages are read.
    if (size == 0) {
      device.reactor().pass();
    }
    int count = Math.min(size, into.length);
    for (int i = 0; i < count; i++) {
      take(into[i]);
    }
    return count;
  }

  private void take(WorkCompletion into) {
    int at = head * WORDS;
    long origin = ring[at + 1];
    long outcome = ring[at + 2];
    into.set(ring[at], STATUSES[(byte) outcome], (int) (origin >>> 32), (int) origin);
    if ((outcome & HAS_IMMEDIATE) != 0) {
      into.setImmediate((int) (outcome >>> 32));
    }
    size--;
    // Starting over when empty keeps a large ring's traffic in a few cache lines.
    head = size == 0 || head + 1 == capacity ? 0 : head + 1;
  }

  @SuppressWarnings("EnumOrdinal") // The number never leaves this class.
  void add(Work work, WorkStatus status, int queuePair) {
    if (size == capacity) {
      if (!overrun) {
        overrun = true;
        device.events().add(this, new Event.CompletionQueueOverrun());
      }
      return;
    }
    int slot = head + size++;
    int at = (slot < capacity ? slot : slot - capacity) * WORDS;
    boolean immediate = work.opcode == Opcode.RECEIVE && work.hasImmediate;
    ring[at] = work.id;
    ring[at + 1] = (long) queuePair << 32 | work.length;
    ring[at + 2] = (immediate ? (long) work.immediate << 32 | HAS_IMMEDIATE : 0) | status.ordinal();
    if (armed) {
      armed = false;
      device.completionArrived();
    }
  }

  @Override
  public void arm() {
    Checks.open(closed, this);
    armed = true;
    device.reactor().payAcknowledgements();
  }

  @Override
  public void close() {
    if (!closed) {
      dependents.requireNone(this);
      closed = true;
      device.events().forget(this);
      device.dependents().remove(this);
    }
  }

  Dependents dependents() {
    return dependents;
  }

  @Override
  public String toString() {
    return "a completion queue of " + capacity + " entries";
  }
}
