package dev.twinwire.core.match;

import dev.twinwire.core.util.Chain;
import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message. They sit in four kinds of queue, by exact or masked tag and by
 * one or any source, and the oldest of the four candidates wins. Exact tags cost O(1); masked
 * receives of the message's source, or of any, are searched in order.
 */
public final class PostedQueue<R> {
  /** The source of a receive that takes messages from every source. */
  public static final long ANY_SOURCE = 0;

  private final QueueTable<Entry<R>> exactFromOne;
  private final QueueTable<Entry<R>> exactFromAny;
  private final QueueTable<Entry<R>> masked;
  private long posted;

  public PostedQueue(long salt) {
    exactFromOne = new QueueTable<>(salt);
    exactFromAny = new QueueTable<>(salt);
    masked = new QueueTable<>(salt);
  }

  public void add(Entry<R> entry, long source, long tag, long mask) {
    entry.order = posted++;
    entry.tag = tag;
    entry.mask = mask;
    if (mask != -1L) {
      masked.add(0, source, entry.link);
    } else {
      (source == ANY_SOURCE ? exactFromAny : exactFromOne).add(tag, source, entry.link);
    }
  }

  /** Removes and returns the oldest receive that matches a message. */
  public @Nullable R take(long source, long tag) {
    Entry<R> oldest = older(exactFromOne.first(tag, source), exactFromAny.first(tag, ANY_SOURCE));
    oldest = older(oldest, firstMasked(source, tag));
    oldest = older(oldest, firstMasked(ANY_SOURCE, tag));
    if (oldest == null) {
      return null;
    }
    oldest.remove();
    return oldest.owner;
  }

  private @Nullable Entry<R> firstMasked(long source, long tag) {
    Chain<Entry<R>> queue = masked.find(0, source);
    for (var link = queue == null ? null : queue.firstLink(); link != null; link = link.next()) {
      Entry<R> entry = link.owner();
      if (((entry.tag ^ tag) & entry.mask) == 0) {
        return entry;
      }
    }
    return null;
  }

  private @Nullable Entry<R> older(@Nullable Entry<R> one, @Nullable Entry<R> other) {
    return other == null || (one != null && one.order < other.order) ? one : other;
  }

  /** A receive's reusable place in the queue. */
  public static final class Entry<R> {
    private final R owner;
    private final Chain.Link<Entry<R>> link = new Chain.Link<>(this);
    private long order;
    private long tag;
    private long mask;

    public Entry(R owner) {
      this.owner = owner;
    }

    public long mask() {
      return mask;
    }

    /** Leaves the queue, if it is in it. */
    public void remove() {
      link.unlink();
    }
  }
}
