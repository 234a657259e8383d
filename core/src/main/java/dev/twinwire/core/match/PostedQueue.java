package dev.twinwire.core.match;

import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message.
 *
 * <p>Messages mostly come in the order of their receives, so a new receive only joins a list. It is
 * indexed when a message passes it by, which happens to it once. The index has four kinds of queue,
 * by exact or masked tag and by one or any source, and the oldest of the four candidates wins.
 * Exact tags cost O(1), amortised; masked receives of the message's source, or of any, are searched
 * in order.
 */
public final class PostedQueue<R> {
  /** The source of a receive that takes messages from every source. */
  public static final long ANY_SOURCE = 0;

  private final QueueTable<Entry<R>> exactFromOne;
  private final QueueTable<Entry<R>> exactFromAny;
  private final QueueTable<Entry<R>> masked;

  /** Those that are not indexed. Each is younger than all that are. */
  private final Chain<Entry<R>> recent = new Chain<>();

  private long indexed;

  public PostedQueue(long salt) {
    exactFromOne = new QueueTable<>(salt);
    exactFromAny = new QueueTable<>(salt);
    masked = new QueueTable<>(salt);
  }

  public void age(Age age) {
    indexed = age.start();
  }

  public void add(Entry<R> entry, long source, long tag, long mask) {
    entry.source = source;
    entry.tag = tag;
    entry.mask = mask;
    recent.add(entry.link);
  }

  /** Removes and returns the oldest receive that matches a message. */
  public @Nullable R take(long source, long tag) {
    boolean noIndex = exactFromOne.isEmpty() && exactFromAny.isEmpty() && masked.isEmpty();
    Entry<R> entry = noIndex ? null : firstIndexed(source, tag);
    if (entry != null) {
      entry.remove();
      return entry.owner;
    }
    for (entry = recent.poll(); entry != null; entry = recent.poll()) {
      if (entry.takes(tag) && (entry.source == source || entry.source == ANY_SOURCE)) {
        return entry.owner;
      }
      index(entry);
    }
    return null;
  }

  private void index(Entry<R> entry) {
    entry.order = indexed++;
    if (entry.mask != -1L) {
      masked.add(0, entry.source, entry.link);
    } else {
      (entry.source == ANY_SOURCE ? exactFromAny : exactFromOne)
          .add(entry.tag, entry.source, entry.link);
    }
  }

  private @Nullable Entry<R> firstIndexed(long source, long tag) {
    Entry<R> oldest = older(exactFromOne.first(tag, source), exactFromAny.first(tag, ANY_SOURCE));
    oldest = older(oldest, firstMasked(source, tag));
    return older(oldest, firstMasked(ANY_SOURCE, tag));
  }

  private @Nullable Entry<R> firstMasked(long source, long tag) {
    Chain<Entry<R>> queue = masked.find(0, source);
    for (var link = queue == null ? null : queue.firstLink(); link != null; link = link.next()) {
      Entry<R> entry = link.owner();
      if (entry.takes(tag)) {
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
    private long source;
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

    private boolean takes(long messageTag) {
      return ((tag ^ messageTag) & mask) == 0;
    }
  }
}
