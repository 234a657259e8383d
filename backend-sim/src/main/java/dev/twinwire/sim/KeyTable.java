package dev.twinwire.sim;

import dev.twinwire.spi.TransportException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A process's keys. As on a NIC, a key is a slot, reused at once, and a short generation. */
final class KeyTable {
  /** What a key stands for. */
  sealed interface Entry permits SimRegion, SimWindow {}

  /** Set in a remote key where the profile keeps it apart from the local one. */
  static final int REMOTE_BIT = 1 << 31;

  private static final int GENERATION_BITS = 11;
  private static final int GENERATION_MASK = (1 << GENERATION_BITS) - 1;
  private static final int MAX_SLOTS = 1 << (31 - GENERATION_BITS);

  private final List<@Nullable Entry> entries = new ArrayList<>();
  private final ArrayDeque<Integer> freedKeys = new ArrayDeque<>();

  private final int generationStep;

  KeyTable(Temper temper) {
    generationStep = temper.has(Quirk.REUSES_KEYS) ? 0 : 1;

    entries.add(null); // No key is 0.
  }

  void requireRoom() {
    if (freedKeys.isEmpty() && entries.size() == MAX_SLOTS) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES, "the device has no key left; close some regions");
    }
  }

  int add(Entry entry) {
    if (freedKeys.isEmpty()) {
      entries.add(entry);
      return (entries.size() - 1) << GENERATION_BITS;
    }
    int old = freedKeys.removeLast();
    entries.set(slot(old), entry);
    return (old & ~GENERATION_MASK) | ((old + generationStep) & GENERATION_MASK);
  }

  void remove(int key) {
    entries.set(slot(key), null);
    freedKeys.add(key);
  }

  /** Returns what is in the key's slot; the caller compares the whole key. */
  @Nullable Entry at(int key) {
    return slot(key) < entries.size() ? entries.get(slot(key)) : null;
  }

  private static int slot(int key) {
    return (key & ~REMOTE_BIT) >>> GENERATION_BITS;
  }
}
