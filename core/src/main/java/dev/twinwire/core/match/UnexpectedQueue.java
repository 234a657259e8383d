package dev.twinwire.core.match;

import dev.twinwire.core.util.Chain;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive.
 *
 * <p>As in {@link PostedQueue}, a new one only joins a list, and is indexed when a receive passes
 * it by. It is then in four queues in arrival order, one for each kind of receive, so an exact tag
 * costs O(1), amortised, and a masked one searches only its own source's messages.
 */
public final class UnexpectedQueue<M> {
  private final QueueTable<Entry<M>> byTag;
  private final QueueTable<Entry<M>> bySource;

  /** Those that are not indexed. Each is younger than all that are. */
  private final Chain<Entry<M>> recent = new Chain<>();

  public UnexpectedQueue(long salt) {
    byTag = new QueueTable<>(salt);
    bySource = new QueueTable<>(salt);
  }

  public void add(Entry<M> entry, long source, long tag) {
    entry.source = source;
    entry.tag = tag;
    recent.add(entry.fromAny);
  }

  /** Returns the oldest message that matches a receive, and leaves it in the queue. */
  public @Nullable M find(long source, long tag, long mask) {
    Entry<M> entry = byTag.isEmpty() ? null : firstIndexed(source, tag, mask);
    if (entry != null) {
      return entry.owner;
    }
    for (entry = recent.first(); entry != null; entry = recent.first()) {
      if (entry.has(tag, mask) && (source == entry.source || source == PostedQueue.ANY_SOURCE)) {
        return entry.owner;
      }
      index(entry);
    }
    return null;
  }

  private void index(Entry<M> entry) {
    entry.fromAny.unlink();
    byTag.add(entry.tag, entry.source, entry.tagFromOne);
    byTag.add(entry.tag, PostedQueue.ANY_SOURCE, entry.tagFromAny);
    bySource.add(0, entry.source, entry.fromOne);
    bySource.add(0, PostedQueue.ANY_SOURCE, entry.fromAny);
  }

  private @Nullable Entry<M> firstIndexed(long source, long tag, long mask) {
    Chain<Entry<M>> queue = mask == -1L ? byTag.find(tag, source) : bySource.find(0, source);
    for (var link = queue == null ? null : queue.firstLink(); link != null; link = link.next()) {
      if (link.owner().has(tag, mask)) {
        return link.owner();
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
    private long source;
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

    private boolean has(long wantedTag, long mask) {
      return ((tag ^ wantedTag) & mask) == 0;
    }
  }
}
