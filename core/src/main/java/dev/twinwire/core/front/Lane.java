package dev.twinwire.core.front;

import dev.twinwire.LimitException;
import dev.twinwire.Settings;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Operations whose order matters, while they wait to start: an endpoint's sends, the worker's
 * receives, or a listener's accepts. Each has its own limit, so a stuck peer holds up nobody else.
 */
final class Lane extends Chain {
  /** Tiny worker queues are for back-pressure, and must not make a short burst of calls fail. */
  private static final int LEAST_LIMIT = 1024;

  enum Kind {
    /** The worker's close lets these start. */
    OUTBOUND,
    INBOUND,
    /** These are no requests at all. */
    ALARMS
  }

  final Kind kind;
  private final int limit;
  private final AtomicInteger reserved = new AtomicInteger();

  /** Whether the dispatcher has it on its list. Progress thread only. */
  boolean listed;

  Lane(Kind kind, Settings settings) {
    this.kind = kind;
    limit = Math.max(LEAST_LIMIT, settings.maxQueuedSends());
  }

  /** Takes a place until the operation starts or ends. Any thread. */
  void reserve() {
    if (reserved.getAndUpdate(count -> Math.min(count + 1, limit)) == limit) {
      throw new LimitException(
          limit
              + " asynchronous requests are already waiting to start: wait for earlier futures,"
              + " use the blocking call, or raise Settings.maxQueuedSends");
    }
  }

  void release() {
    reserved.decrementAndGet();
  }
}
