package dev.twinwire.core.match;

import dev.twinwire.core.util.Chain;
import org.jspecify.annotations.Nullable;

/**
 * First-in, first-out queues by source, mask and the tag's bits within it. Empty ones are removed.
 */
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

  @Nullable Chain<T> find(long source, long tag, long mask) {
    return size == 0 ? null : find(hash(source, tag & mask, mask), source, tag & mask, mask);
  }

  @Nullable T first(long source, long tag, long mask) {
    Chain<T> queue = find(source, tag, mask);
    return queue == null ? null : queue.first();
  }

  void add(long source, long tag, long mask, Chain.Link<T> link) {
    long bits = tag & mask;
    int hash = hash(source, bits, mask);
    Bucket bucket = find(hash, source, bits, mask);
    (bucket != null ? bucket : create(hash, source, bits, mask)).add(link);
  }

  private @Nullable Bucket find(int hash, long source, long bits, long mask) {
    Bucket bucket = buckets[hash & (buckets.length - 1)];
    while (bucket != null
        && (bucket.bits != bits || bucket.source != source || bucket.mask != mask)) {
      bucket = bucket.next;
    }
    return bucket;
  }

  private Bucket create(int hash, long source, long bits, long mask) {
    if (++size * 2 > buckets.length) {
      grow();
    }
    Bucket bucket = spare == null ? new Bucket() : spare;
    spare = bucket.next;
    bucket.hash = hash;
    bucket.source = source;
    bucket.bits = bits;
    bucket.mask = mask;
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

  private int hash(long source, long bits, long mask) {
    long rest = (source + mask * 0x165667B19E3779F9L) * 0xC2B2AE3D27D4EB4FL;
    long mixed = ((bits ^ salt) + rest) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L) >>> 32);
  }

  @SuppressWarnings("unchecked") // The array holds only this table's buckets.
  private @Nullable Bucket[] newArray(int length) {
    return (Bucket[]) new QueueTable<?>.Bucket[length];
  }

  private final class Bucket extends Chain<T> {
    private int hash;
    private long source;
    private long bits;
    private long mask;
    private @Nullable Bucket next;

    @Override
    protected void emptied() {
      remove(this);
    }
  }
}
