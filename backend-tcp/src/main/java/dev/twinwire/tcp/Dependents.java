package dev.twinwire.tcp;

import java.util.LinkedHashSet;
import java.util.Set;

/** The open objects that keep another from being closed. */
final class Dependents {
  private final Set<Object> open = new LinkedHashSet<>();

  <T> T add(T dependent) {
    open.add(dependent);
    return dependent;
  }

  void remove(Object dependent) {
    open.remove(dependent);
  }

  /** Throws {@code BUSY}, naming the oldest dependent, if there is one. */
  void requireNone(Object subject) {
    if (!open.isEmpty()) {
      throw Checks.busy(subject, open.iterator().next());
    }
  }
}
