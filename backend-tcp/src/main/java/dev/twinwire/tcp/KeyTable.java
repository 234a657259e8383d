package dev.twinwire.tcp;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A domain's keys. They are random, so a stale or mistyped one is refused, and each is drawn so
 * that its low bits name a free slot, so a look-up is one array access.
 */
final class KeyTable {
  private final SplittableRandom random;
  private @Nullable Grant[] slots = new Grant[16];
  private int size;

  KeyTable(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Returns an unused key, never 0, for the next {@link #add}. */
  int draw() {
    if (2 * size >= slots.length) {
      grow();
    }
    int key;
    do {
      key = random.nextInt();
    } while (key == 0 || slots[slot(key)] != null);
    return key;
  }

  void add(Grant grant) {
    slots[slot(grant.remoteKey())] = grant;
    size++;
  }

  void remove(Grant grant) {
    slots[slot(grant.remoteKey())] = null;
    size--;
  }

  @Nullable Grant find(int key) {
    Grant grant = slots[slot(key)];
    return grant != null && grant.remoteKey() == key ? grant : null;
  }

  private int slot(int key) {
    return key & (slots.length - 1);
  }

  /** Keys that differ in their low bits still do with one bit more, so nothing collides. */
  private void grow() {
    @Nullable Grant[] old = slots;
    slots = new Grant[2 * old.length];
    for (Grant grant : old) {
      if (grant != null) {
        slots[slot(grant.remoteKey())] = grant;
      }
    }
  }
}
