package dev.twinwire.tcp;

import dev.twinwire.spi.Event;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A device's events that wait to be polled. */
final class Events {
  private record Pending(Object source, Event event) {}

  private final ArrayDeque<Pending> queue = new ArrayDeque<>();

  void add(Object source, Event event) {
    queue.add(new Pending(source, event));
  }

  boolean isEmpty() {
    return queue.isEmpty();
  }

  @Nullable Event poll() {
    Pending next = queue.poll();
    return next == null ? null : next.event();
  }

  /** Drops the events of an object that is being closed. */
  void forget(Object source) {
    queue.removeIf(pending -> pending.source().equals(source));
  }
}
