package dev.twinwire.tcp;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A domain's keys. Those that it draws are random, so a stale or mistyped one is refused. Those
 * adopted from a NIC are not, and a local one may equal another region's remote one.
 */
final class KeyTable {
  private static final long REMOTE = 1L << 32;

  private static final class Entry {
    final long name;
    final Grant grant;
    @Nullable Entry next;

    Entry(long name, Grant grant) {
      this.name = name;
      this.grant = grant;
    }
  }

  private final SplittableRandom random;
  private @Nullable Entry[] buckets = new Entry[16];
  private int size;

  KeyTable(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Returns an unused key, never 0. */
  int draw() {
    int key;
    do {
      key = random.nextInt();
    } while (key == 0 || find(key, true) != null || find(key, false) != null);
    return key;
  }

  /** A NIC may give out again the key of a window that is still open here. The newer one counts. */
  void add(int key, boolean remote, Grant grant) {
    remove(key, remote, find(key, remote));
    if (2 * ++size > buckets.length) {
      grow();
    }
    link(new Entry(name(key, remote), grant));
  }

  @SuppressWarnings("ReferenceEquality") // The key may have gone to another.
  void remove(int key, boolean remote, @Nullable Grant grant) {
    long name = name(key, remote);
    Entry before = null;
    for (Entry entry = buckets[bucket(name)]; entry != null; entry = entry.next) {
      if (entry.name == name && entry.grant == grant) {
        if (before == null) {
          buckets[bucket(name)] = entry.next;
        } else {
          before.next = entry.next;
        }
        size--;
        return;
      }
      before = entry;
    }
  }

  @Nullable Grant find(int key, boolean remote) {
    long name = name(key, remote);
    for (Entry entry = buckets[bucket(name)]; entry != null; entry = entry.next) {
      if (entry.name == name) {
        return entry.grant;
      }
    }
    return null;
  }

  private static long name(int key, boolean remote) {
    return Integer.toUnsignedLong(key) | (remote ? REMOTE : 0);
  }

  private int bucket(long name) {
    return (int) ((name * 0x9E3779B97F4A7C15L) >>> 32) & (buckets.length - 1);
  }

  private void link(Entry entry) {
    entry.next = buckets[bucket(entry.name)];
    buckets[bucket(entry.name)] = entry;
  }

  private void grow() {
    @Nullable Entry[] old = buckets;
    buckets = new Entry[2 * old.length];
    for (Entry entry : old) {
      while (entry != null) {
        Entry next = entry.next;
        link(entry);
        entry = next;
      }
    }
  }
}
