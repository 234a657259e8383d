package dev.twinwire.core.match;

import dev.twinwire.core.util.Chain;
import org.jspecify.annotations.Nullable;

/** First-in, first-out queues by tag and source. Empty queues are removed. */
final class QueueTable<T> {
  private final long salt;
  private @Nullable Bucket[] buckets = newArray(16);
  private @Nullable Bucket spare;

  private int size;

  /** The salt keeps a peer from choosing tags that collide. */
  QueueTable(long salt) {
    this.salt = salt;
  }

  boolean isEmpty() {
    return size == 0;
  }

  @Nullable Chain<T> find(long tag, long source) {
    return size == 0 ? null : find(hash(tag, source), tag, source);
  }

  @Nullable T first(long tag, long source) {
    Chain<T> queue = find(tag, source);
    return queue == null ? null : queue.first();
  }

  void add(long tag, long source, Chain.Link<T> link) {
    int hash = hash(tag, source);
    Bucket bucket = find(hash, tag, source);
    (bucket != null ? bucket : create(hash, tag, source)).add(link);
  }

  private @Nullable Bucket find(int hash, long tag, long source) {
    Bucket bucket = buckets[hash & (buckets.length - 1)];
    while (bucket != null && (bucket.tag != tag || bucket.source != source)) {
      bucket = bucket.next;
    }
    return bucket;
  }

  private Bucket create(int hash, long tag, long source) {
    if (++size * 2 > buckets.length) {
      grow();
    }
    Bucket bucket = spare == null ? new Bucket() : spare;
    spare = bucket.next;
    bucket.hash = hash;
    bucket.tag = tag;
    bucket.source = source;
    insert(bucket);
    return bucket;
  }

  private void insert(Bucket bucket) {
    int index = bucket.hash & (buckets.length - 1);
    bucket.next = buckets[index];
    buckets[index] = bucket;
  }

  private void remove(Bucket bucket) {
    int index = bucket.hash & (buckets.length - 1);
    Bucket before = null;
    for (Bucket at = buckets[index]; at != null && !at.equals(bucket); at = at.next) {
      before = at;
    }
    if (before == null) {
      buckets[index] = bucket.next;
    } else {
      before.next = bucket.next;
    }
    bucket.next = spare;
    spare = bucket;
    size--;
  }

  private void grow() {
    @Nullable Bucket[] old = buckets;
    buckets = newArray(old.length * 2);
    for (Bucket bucket : old) {
      while (bucket != null) {
        Bucket next = bucket.next;
        insert(bucket);
        bucket = next;
      }
    }
  }

  private int hash(long tag, long source) {
    long mixed = ((tag ^ salt) + source * 0xC2B2AE3D27D4EB4FL) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L) >>> 32);
  }

  @SuppressWarnings("unchecked") // The array holds only this table's buckets.
  private @Nullable Bucket[] newArray(int length) {
    return (Bucket[]) new QueueTable<?>.Bucket[length];
  }

  private final class Bucket extends Chain<T> {
    private int hash;
    private long tag;
    private long source;
    private @Nullable Bucket next;

    @Override
    protected void emptied() {
      remove(this);
    }
  }
}
