package dev.twinwire.core.match;

import static dev.twinwire.core.match.PostedQueue.ANY_SOURCE;
import static dev.twinwire.core.match.PostedQueue.EXACT;

import dev.twinwire.core.util.Chain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive.
 *
 * <p>As in {@link PostedQueue}, a new one only joins a list, and is indexed when a receive passes
 * it by. It is then queued in arrival order under its exact tag and under no tag, each for its own
 * source and for any. So an exact tag costs O(1), amortised, and a masked one searches its source's
 * messages. Once those searches have cost as much as indexing by their mask would, that is done
 * too, for a few masks at a time.
 */
public final class UnexpectedQueue<M> {
  private static final int MOST_MASKS = 4;

  /** A search may pass this many messages without counting towards an index. */
  private static final int FREE_STEPS = 2;

  private final QueueTable<Entry<M>> index;

  /** Those that are not indexed. Each is younger than all that are. */
  private final Chain<Entry<M>> recent = new Chain<>();

  /** The further masks that messages are indexed by; 0 for none. */
  private final long[] masks = new long[MOST_MASKS];

  private int nextMask;
  private long searched;

  public UnexpectedQueue(long salt) {
    index = new QueueTable<>(salt);
  }

  public void add(Entry<M> entry, long source, long tag) {
    entry.source = source;
    entry.tag = tag;
    recent.add(entry.fromAny);
  }

  /** Returns the oldest message that matches a receive, and leaves it in the queue. */
  public @Nullable M find(long source, long tag, long mask) {
    Entry<M> entry = index.isEmpty() ? null : firstIndexed(source, tag, mask);
    if (entry == null && !recent.isEmpty()) {
      entry = firstRecent(source, tag, mask);
    }
    return entry == null ? null : entry.owner;
  }

  private @Nullable Entry<M> firstRecent(long source, long tag, long mask) {
    for (Entry<M> entry = recent.first(); entry != null; entry = recent.first()) {
      if (entry.has(tag, mask) && (source == entry.source || source == ANY_SOURCE)) {
        return entry;
      }
      if (index.isEmpty()) {
        Arrays.fill(masks, 0);
        nextMask = 0;
        searched = 0;
      }
      entry.fromAny.unlink();
      index(entry, EXACT, entry.tagFromOne, entry.tagFromAny);
      index(entry, 0, entry.fromOne, entry.fromAny);
      for (int place = 0; place < MOST_MASKS; place++) {
        if (masks[place] != 0) {
          indexByMask(entry, place);
        }
      }
    }
    return null;
  }

  private void index(
      Entry<M> entry, long mask, Chain.Link<Entry<M>> fromOne, Chain.Link<Entry<M>> fromAny) {
    index.add(entry.source, entry.tag, mask, fromOne);
    index.add(ANY_SOURCE, entry.tag, mask, fromAny);
  }

  private void indexByMask(Entry<M> entry, int place) {
    index(entry, masks[place], entry.freeLink(2 * place), entry.freeLink(2 * place + 1));
  }

  private @Nullable Entry<M> firstIndexed(long source, long tag, long mask) {
    if (isIndexedBy(mask)) {
      return index.first(source, tag, mask);
    }
    Chain<Entry<M>> queue = index.find(source, 0, 0);
    var link = queue == null ? null : queue.firstLink();
    for (int steps = 1; link != null && !link.owner().has(tag, mask); link = link.next()) {
      searched += steps++ > FREE_STEPS ? 1 : 0;
    }
    Chain<Entry<M>> all = Objects.requireNonNull(index.find(ANY_SOURCE, 0, 0));
    // Indexing a message costs as much as a few steps of a search.
    if (searched > 2L * all.size()) {
      searched = 0;
      masks[nextMask] = mask;
      for (var each = all.firstLink(); each != null; each = each.next()) {
        indexByMask(each.owner(), nextMask);
      }
      nextMask = (nextMask + 1) % MOST_MASKS;
    }
    return link == null ? null : link.owner();
  }

  private boolean isIndexedBy(long mask) {
    boolean indexed = mask == EXACT || mask == 0;
    for (int place = 0; place < MOST_MASKS && !indexed; place++) {
      indexed = masks[place] == mask;
    }
    return indexed;
  }

  /** A message's reusable place in the queue. */
  public static final class Entry<M> {
    private final M owner;
    private final Chain.Link<Entry<M>> tagFromOne = new Chain.Link<>(this);
    private final Chain.Link<Entry<M>> tagFromAny = new Chain.Link<>(this);
    private final Chain.Link<Entry<M>> fromOne = new Chain.Link<>(this);
    private final Chain.Link<Entry<M>> fromAny = new Chain.Link<>(this);

    /** Two for each of the further masks. Few messages ever need any. */
    private @Nullable List<Chain.Link<Entry<M>>> masked;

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
      if (masked != null) {
        masked.forEach(Chain.Link::unlink);
      }
    }

    private Chain.Link<Entry<M>> freeLink(int number) {
      if (masked == null) {
        masked = new ArrayList<>(2);
      }
      while (masked.size() <= number) {
        masked.add(new Chain.Link<>(this));
      }
      masked.get(number).unlink();
      return masked.get(number);
    }

    private boolean has(long wantedTag, long mask) {
      return ((tag ^ wantedTag) & mask) == 0;
    }
  }
}
