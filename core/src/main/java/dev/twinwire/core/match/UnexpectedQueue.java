package dev.twinwire.core.match;

import dev.twinwire.core.util.Chain;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive. Each is in four queues in arrival order, one for each kind of
 * receive, so an exact tag costs O(1), and a masked one searches only its own source's messages.
 */
public final class UnexpectedQueue<M> {
  private final QueueTable<Entry<M>> byTag;
  private final QueueTable<Entry<M>> bySource;

  public UnexpectedQueue(long salt) {
    byTag = new QueueTable<>(salt);
    bySource = new QueueTable<>(salt);
  }

  public void add(Entry<M> entry, long source, long tag) {
    entry.tag = tag;
    byTag.add(tag, source, entry.tagFromOne);
    byTag.add(tag, PostedQueue.ANY_SOURCE, entry.tagFromAny);
    bySource.add(0, source, entry.fromOne);
    bySource.add(0, PostedQueue.ANY_SOURCE, entry.fromAny);
  }

  /** Returns the oldest message that matches a receive, and leaves it in the queue. */
  public @Nullable M find(long source, long tag, long mask) {
    Chain<Entry<M>> queue = mask == -1L ? byTag.find(tag, source) : bySource.find(0, source);
    for (var link = queue == null ? null : queue.firstLink(); link != null; link = link.next()) {
      Entry<M> entry = link.owner();
      if (((entry.tag ^ tag) & mask) == 0) {
        return entry.owner;
      }
    }
    return null;
  }

  /** A message's reusable place in the queue. */
  public static final class Entry<M> {
    private final M owner;
    private final Chain.Link<Entry<M>> tagFromOne = new Chain.Link<>(this);
    private final Chain.Link<Entry<M>> tagFromAny = new Chain.Link<>(this);
    private final Chain.Link<Entry<M>> fromOne = new Chain.Link<>(this);
    private final Chain.Link<Entry<M>> fromAny = new Chain.Link<>(this);
    private long tag;

    public Entry(M owner) {
      this.owner = owner;
    }

    /** Leaves the queue, if it is in it. */
    public void remove() {
      tagFromOne.unlink();
      tagFromAny.unlink();
      fromOne.unlink();
      fromAny.unlink();
    }
  }
}
