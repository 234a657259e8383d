package dev.twinwire.core.match;

import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message.
 *
 * <p>Messages mostly come in the order of their receives, so a new receive only joins a list. It is
 * indexed when a message passes it by, which happens to it once. A message then looks its tag up
 * exactly, and under each mask that receives for its source, or for any, are using. So it costs
 * O(1), amortised, for each different mask that is older than its receive.
 */
public final class PostedQueue<R> {
  /** The source of a receive that takes messages from every source. */
  public static final long ANY_SOURCE = 0;

  static final long EXACT = -1;

  private final QueueTable<Entry<R>> index;

  /** The masks in use, each under its own value and among those of its source, oldest first. */
  private final QueueTable<Mask> masks;

  private final QueueTable<Mask> masksOfSource;
  private final Chain<Mask> spareMasks = new Chain<>();

  /** Those that are not indexed. Each is younger than all that are. */
  private final Chain<Entry<R>> recent = new Chain<>();

  private long indexed;

  public PostedQueue(long salt) {
    index = new QueueTable<>(salt);
    masks = new QueueTable<>(salt);
    masksOfSource = new QueueTable<>(salt);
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
    Entry<R> entry = index.isEmpty() ? recent.first() : firstIndexed(source, tag);
    if (entry == null || !entry.takes(source, tag)) {
      entry = firstRecent(source, tag);
    }
    if (entry == null) {
      return null;
    }
    entry.remove();
    return entry.owner;
  }

  private @Nullable Entry<R> firstRecent(long source, long tag) {
    Entry<R> entry = recent.first();
    for (; entry != null && !entry.takes(source, tag); entry = recent.first()) {
      entry.link.unlink();
      entry.order = indexed++;
      index.add(entry.source, entry.tag, entry.mask, entry.link);
      if (entry.mask != EXACT) {
        entry.shared = maskOf(entry);
        entry.shared.users++;
      }
    }
    return entry;
  }

  private Mask maskOf(Entry<R> entry) {
    Mask mask = masks.first(entry.source, 0, entry.mask);
    if (mask == null) {
      mask =
          spareMasks.isEmpty() ? new Mask(spareMasks) : Objects.requireNonNull(spareMasks.poll());
      mask.bits = entry.mask;
      mask.since = entry.order;
      masks.add(entry.source, 0, entry.mask, mask.byValue);
      masksOfSource.add(entry.source, 0, 0, mask.bySource);
    }
    return mask;
  }

  private @Nullable Entry<R> firstIndexed(long source, long tag) {
    Entry<R> exact = older(index.first(source, tag, EXACT), index.first(ANY_SOURCE, tag, EXACT));
    return orMasked(orMasked(exact, source, tag), ANY_SOURCE, tag);
  }

  /** Returns the older of a candidate and the first masked receive of a source. */
  private @Nullable Entry<R> orMasked(@Nullable Entry<R> candidate, long source, long tag) {
    Entry<R> oldest = candidate;
    Chain<Mask> inUse = masksOfSource.find(source, 0, 0);
    for (var link = inUse == null ? null : inUse.firstLink();
        link != null && (oldest == null || link.owner().since < oldest.order);
        link = link.next()) {
      oldest = older(oldest, index.first(source, tag, link.owner().bits));
    }
    return oldest;
  }

  private @Nullable Entry<R> older(@Nullable Entry<R> one, @Nullable Entry<R> other) {
    return other == null || (one != null && one.order < other.order) ? one : other;
  }

  /** What the indexed receives with one source and mask share. */
  private static final class Mask {
    final Chain.Link<Mask> byValue = new Chain.Link<>(this);
    final Chain.Link<Mask> bySource = new Chain.Link<>(this);
    final Chain<Mask> spares;
    long bits;

    /** None of its users is older. */
    long since;

    int users;

    Mask(Chain<Mask> spares) {
      this.spares = spares;
    }

    void leave() {
      if (--users == 0) {
        byValue.unlink();
        bySource.unlink();
        spares.add(byValue);
      }
    }
  }

  /** A receive's reusable place in the queue. */
  public static final class Entry<R> {
    private final R owner;
    private final Chain.Link<Entry<R>> link = new Chain.Link<>(this);
    private @Nullable Mask shared;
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
      if (shared != null) {
        shared.leave();
        shared = null;
      }
    }

    private boolean takes(long messageSource, long messageTag) {
      return ((tag ^ messageTag) & mask) == 0 && (source == messageSource || source == ANY_SOURCE);
    }
  }
}
