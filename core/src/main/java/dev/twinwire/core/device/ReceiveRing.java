package dev.twinwire.core.device;

import dev.twinwire.LimitException;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.pool.BufferPool;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.ReceiveQueue;
import dev.twinwire.spi.WorkRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The buffers of one receive queue. Each is emptied as soon as it completes, and posted again. */
public final class ReceiveRing {
  /** Its place among the rings that have buffers to post. */
  public final Chain.Link<ReceiveRing> link = new Chain.Link<>(this);

  private final ReceiveQueue queue;
  private final long serial;
  private final List<Block> blocks = new ArrayList<>();
  private int[] unposted;

  /** For each buffer that the device has, its place in the order of posting, from 1; else 0. */
  private long[] ordinals;

  private long posts;
  private long newestCompleted;
  private int gathered;
  private int unpostedCount;

  public ReceiveRing(ReceiveQueue queue, long serial, int depth) {
    this.queue = queue;
    this.serial = serial;
    unposted = new int[depth];
    ordinals = new long[depth];
    gathered = serial == WorkId.SHARED ? depth / 8 : 0;
  }

  /** Allocates the buffers. If that throws, {@link #free} takes back those it got. */
  public void fill(BufferPool pool, int packetBytes) {
    while (blocks.size() < unposted.length) {
      blocks.add(pool.allocate(packetBytes));
      unposted[unpostedCount++] = blocks.size() - 1;
    }
  }

  /**
   * Copes with buffers that may never complete. Which they are cannot be known, so none is freed;
   * but one more, if there is room, means that the queue is never left without any.
   */
  public void makeUpForLoss(BufferPool pool, int packetBytes, int mostBuffers) {
    gathered = 0;
    growTo(Math.min(blocks.size() + 1, mostBuffers), pool, packetBytes);
  }

  /** Adds buffers until it has this many, as far as they can be pinned. */
  public void growTo(int buffers, BufferPool pool, int packetBytes) {
    if (blocks.size() < buffers) {
      unposted = Arrays.copyOf(unposted, buffers);
      ordinals = Arrays.copyOf(ordinals, buffers);
      try {
        fill(pool, packetBytes);
      } catch (LimitException atThePinLimit) {
        // The buffers that it has still serve; senders retry more often.
      }
    }
  }

  /** Returns the buffer of a completed receive, which is valid until the next {@link #post}. */
  public Block complete(int slot) {
    newestCompleted = Math.max(newestCompleted, ordinals[slot]);
    ordinals[slot] = 0;
    unposted[unpostedCount++] = slot;
    return blocks.get(slot);
  }

  public ReceiveQueue queue() {
    return queue;
  }

  public int size() {
    return blocks.size();
  }

  /** Returns a posted buffer's place in the order of posting. */
  public long ordinalOf(int slot) {
    return ordinals[slot];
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
    return IntStream.range(0, blocks.size())
        .filter(slot -> ordinals[slot] != 0 && ordinals[slot] < ordinal);
  }

  /** Returns whether it is time to post. A deep shared ring lets an eighth gather, for one post. */
  public boolean isHungry() {
    return unpostedCount > gathered;
  }

  /** Posts what is not posted, and returns whether the device took it all. */
  public boolean post(WorkRequest[] batch) {
    while (unpostedCount > 0) {
      int count = Math.min(batch.length, unpostedCount);
      for (int i = 0; i < count; i++) {
        int slot = unposted[unpostedCount - 1 - i];
        Block block = blocks.get(slot);
        batch[i]
            .receive(WorkId.receive(serial, slot))
            .add(block.address(), (int) block.length(), block.localKey());
      }
      int taken = queue.postReceives(batch, count);
      for (int i = 0; i < taken; i++) {
        ordinals[unposted[--unpostedCount]] = ++posts;
      }
      if (taken < count) {
        return false;
      }
    }
    return true;
  }

  public boolean isDrained() {
    return unpostedCount == blocks.size();
  }

  /** Frees the buffers, once the queue is destroyed. */
  public void free() {
    link.unlink();
    blocks.forEach(Block::free);
    blocks.clear();
    unpostedCount = 0;
  }
}
