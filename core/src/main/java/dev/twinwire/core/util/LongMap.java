package dev.twinwire.core.util;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A hash map from {@code long}, by linear probing. Its order depends on the keys alone. */
public final class LongMap<T> {
  private long[] keys = new long[4];
  private @Nullable Object[] values = new Object[4];
  private int shift = Long.SIZE - 2;
  private int size;

  public @Nullable T get(long key) {
    return valueAt(find(key));
  }

  /** Adds a key that is absent. */
  public void put(long key, T value) {
    if (++size * 2 > keys.length) {
      grow();
    }
    store(key, value);
  }

  public void remove(long key) {
    int hole = find(key);
    if (values[hole] == null) {
      return;
    }
    size--;
    int mask = keys.length - 1;
    for (int at = (hole + 1) & mask; values[at] != null; at = (at + 1) & mask) {
      // An entry moves back unless its home lies between the hole and itself.
      if (((at - home(keys[at])) & mask) >= ((at - hole) & mask)) {
        keys[hole] = keys[at];
        values[hole] = values[at];
        hole = at;
      }
    }
    values[hole] = null;
  }

  public int size() {
    return size;
  }

  /** Returns a copy of the values. */
  public List<T> toList() {
    List<T> list = new ArrayList<>(size);
    for (int at = 0; at < keys.length; at++) {
      T value = valueAt(at);
      if (value != null) {
        list.add(value);
      }
    }
    return list;
  }

  @SuppressWarnings("unchecked") // Only put stores values.
  private @Nullable T valueAt(int at) {
    return (T) values[at];
  }

  private int home(long key) {
    return (int) ((key * 0x9E3779B97F4A7C15L) >>> shift);
  }

  private int find(long key) {
    int at = home(key);
    while (values[at] != null && keys[at] != key) {
      at = (at + 1) & (keys.length - 1);
    }
    return at;
  }

  private void store(long key, Object value) {
    int at = find(key);
    keys[at] = key;
    values[at] = value;
  }

  private void grow() {
    long[] oldKeys = keys;
    @Nullable Object[] oldValues = values;
    shift--;
    keys = new long[oldKeys.length * 2];
    values = new Object[oldKeys.length * 2];
    for (int at = 0; at < oldKeys.length; at++) {
      Object value = oldValues[at];
      if (value != null) {
        store(oldKeys[at], value);
      }
    }
  }
}
