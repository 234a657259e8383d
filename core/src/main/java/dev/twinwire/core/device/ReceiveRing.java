package dev.twinwire.core.device;

import dev.twinwire.LimitException;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.pool.BufferPool;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.IntQueue;
import dev.twinwire.spi.ReceiveQueue;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The buffers of one receive queue. Each is emptied as soon as it completes, and posted again. */
public final class ReceiveRing {
  /** A block, with what each post and each packet need of it at hand. */
  public static final class Buffer {
    public final MemorySegment memory;
    public final long offset;
    public final int length;

    private final Block block;
    private final long workId;
    private final long address;
    private final int key;
    private long ordinal;
    private boolean posted;

    private Buffer(Block block, long workId) {
      this.block = block;
      this.workId = workId;
      memory = block.memory();
      offset = block.offset();
      length = (int) block.length();
      address = block.address();
      key = block.localKey();
    }

    /** Returns its latest place in the order of posting, from 1. */
    public long ordinal() {
      return ordinal;
    }
  }

  /** Its place among the rings that have buffers to post. */
  public final Chain.Link<ReceiveRing> link = new Chain.Link<>(this);

  private final ReceiveQueue queue;
  private final long serial;
  private final IntQueue unposted = new IntQueue();
  private Buffer[] buffers;
  private int size;
  private long posts;
  private long newestCompleted;
  private int gathered;

  public ReceiveRing(ReceiveQueue queue, long serial, int depth) {
    this.queue = queue;
    this.serial = serial;
    buffers = new Buffer[depth];
    gathered = serial == WorkId.SHARED ? depth / 8 : 0;
  }

  /** Allocates the buffers. If that throws, {@link #free} takes back those it got. */
  public void fill(BufferPool pool, int packetBytes) {
    while (size < buffers.length) {
      buffers[size] = new Buffer(pool.allocate(packetBytes), WorkId.receive(serial, size));
      unposted.add(size++);
    }
  }

  /**
   * Copes with buffers that may never complete. Which they are cannot be known, so none is freed;
   * but one more, if there is room, means that the queue is never left without any.
   */
  public void makeUpForLoss(BufferPool pool, int packetBytes, int mostBuffers) {
    gathered = 0;
    growTo(Math.min(size + 1, mostBuffers), pool, packetBytes);
  }

  /** Adds buffers until it has this many, as far as they can be pinned. */
  public void growTo(int count, BufferPool pool, int packetBytes) {
    if (size < count) {
      buffers = Arrays.copyOf(buffers, count);
      try {
        fill(pool, packetBytes);
      } catch (LimitException atThePinLimit) {
        // The buffers that it has still serve; senders retry more often.
      }
    }
  }

  /** Returns the buffer of a completed receive, which is valid until the next {@link #post}. */
  public Buffer complete(int slot) {
    Buffer buffer = buffers[slot];
    if (buffer.ordinal > newestCompleted) {
      newestCompleted = buffer.ordinal;
    }
    buffer.posted = false;
    unposted.add(slot);
    return buffer;
  }

  public ReceiveQueue queue() {
    return queue;
  }

  public int size() {
    return size;
  }

  /** Returns the ordinal that was given out last. */
  public long newestPosted() {
    return posts;
  }

  public void age(Age age) {
    posts = Math.max(posts, age.start());
  }

  public long newestCompleted() {
    return newestCompleted;
  }

  /** Returns how many buffers were posted before this ordinal and have not completed. */
  public int outstandingBefore(long ordinal) {
    return (int) slotsBefore(ordinal).count();
  }

  /** Takes back those buffers, which the caller knows that the device has let go of. */
  public void reclaimBefore(long ordinal) {
    slotsBefore(ordinal).forEach(this::complete);
  }

  private IntStream slotsBefore(long ordinal) {
    return IntStream.range(0, size)
        .filter(slot -> buffers[slot].posted && buffers[slot].ordinal < ordinal);
  }

  /** Returns whether it is time to post. A deep shared ring lets an eighth gather, for one post. */
  public boolean isHungry() {
    return unposted.size() > gathered;
  }

  /** Posts what is not posted, and returns whether the device took it all. */
  public boolean post(WorkRequest[] batch) {
    while (!unposted.isEmpty()) {
      int count = Math.min(batch.length, unposted.size());
      for (int i = 0; i < count; i++) {
        Buffer buffer = buffers[unposted.get(i)];
        batch[i].receive(buffer.workId).add(buffer.address, buffer.length, buffer.key);
      }
      int taken = queue.postReceives(batch, count);
      for (int i = 0; i < taken; i++) {
        Buffer buffer = buffers[unposted.remove()];
        buffer.ordinal = ++posts;
        buffer.posted = true;
      }
      if (taken < count) {
        return false;
      }
    }
    return true;
  }

  public boolean isDrained() {
    return unposted.size() == size;
  }

  /** Frees the buffers, once the queue is destroyed. */
  public void free() {
    link.unlink();
    Arrays.stream(buffers, 0, size).forEach(buffer -> buffer.block.free());
    size = 0;
    unposted.clear();
  }
}
