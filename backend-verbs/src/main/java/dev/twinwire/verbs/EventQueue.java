package dev.twinwire.verbs;

import dev.twinwire.spi.Event;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Events that the kernel has been told are handled, but the caller has yet to see. */
final class EventQueue {
  private record Pending(@Nullable Resource subject, Event event) {}

  private final Queue<Pending> pending = new ArrayDeque<>();
  private boolean deviceFailed;

  /** Adds an event, which is dropped if its subject closes first. */
  void add(@Nullable Resource subject, Event event) {
    pending.add(new Pending(subject, event));
  }

  /** Reports the device's failure once, however many sources notice it. */
  void deviceFailed(String cause) {
    if (!deviceFailed) {
      deviceFailed = true;
      add(null, new Event.DeviceFailed(cause));
    }
  }

  boolean isEmpty() {
    for (Pending head = pending.peek(); head != null; head = pending.peek()) {
      if (head.subject() == null || head.subject().isOpen()) {
        return false;
      }
      pending.remove();
    }
    return true;
  }

  @Nullable Event poll() {
    return isEmpty() ? null : pending.remove().event();
  }
}
