package dev.twinwire.testkit;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One process's view of what its node has stored. Values are copied both ways. */
final class Disk extends AbstractMap<String, byte[]> {
  private final Map<String, byte[]> stored;
  private final BooleanSupplier processLives;

  Disk(Map<String, byte[]> stored, BooleanSupplier processLives) {
    this.stored = stored;
    this.processLives = processLives;
  }

  @Override
  public byte @Nullable [] get(Object key) {
    return copy(stored.get(key));
  }

  @Override
  public boolean containsKey(Object key) {
    return stored.containsKey(key);
  }

  /** A killed thread still runs its {@code finally} blocks, which a real one would not. */
  @Override
  public byte @Nullable [] put(String key, byte[] value) {
    return processLives.getAsBoolean() ? stored.put(key, value.clone()) : get(key);
  }

  @Override
  public byte @Nullable [] remove(Object key) {
    return processLives.getAsBoolean() ? stored.remove(key) : get(key);
  }

  @Override
  public void clear() {
    if (processLives.getAsBoolean()) {
      stored.clear();
    }
  }

  @Override
  public Set<Entry<String, byte[]>> entrySet() {
    Set<Entry<String, byte[]>> snapshot = new LinkedHashSet<>();
    stored.forEach((key, value) -> snapshot.add(Map.entry(key, value.clone())));
    return Collections.unmodifiableSet(snapshot);
  }

  private static byte @Nullable [] copy(byte @Nullable [] value) {
    return value == null ? null : value.clone();
  }
}
