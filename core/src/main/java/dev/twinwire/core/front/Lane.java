package dev.twinwire.core.front;

import dev.twinwire.LimitException;
import dev.twinwire.Settings;
import dev.twinwire.core.util.Chain;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Operations whose order matters: an endpoint's sends, the worker's receives, or a listener's
 * accepts. Each lane has its own limit, so a stuck peer holds up nobody else.
 */
final class Lane {
  /** Tiny worker queues are for back-pressure, and must not make a short burst of calls fail. */
  private static final int SLACK = 1024;

  enum Kind {
    /** The worker's close lets these start. */
    OUTBOUND,
    INBOUND,
    /** These are no requests of the worker. */
    ACCEPTS,
    /** These are no requests at all. */
    ALARMS
  }

  final Kind kind;

  /** Those that wait to start. Progress thread only. */
  final Chain<Operation<?>> waiting = new Chain<>();

  /** Whether the dispatcher has it on its list. Progress thread only. */
  boolean listed;

  /** Says what keeps them waiting, if it is more than a busy worker. Progress thread only. */
  Supplier<String> obstacle = () -> "";

  private final int limit;
  private final AtomicInteger reserved = new AtomicInteger();

  Lane(Kind kind, Settings settings) {
    this.kind = kind;
    limit = SLACK + (kind == Kind.OUTBOUND ? settings.maxQueuedSends() : settings.maxRequests());
  }

  /**
   * Takes a place until the operation ends, so that a refusal does not depend on how soon the
   * progress thread gets to start it. Any thread.
   */
  void reserve() {
    if (reserved.getAndUpdate(count -> Math.min(count + 1, limit)) == limit) {
      throw new LimitException(
          limit
              + " asynchronous requests are already pending: wait for earlier futures, use the"
              + " blocking call, or raise Settings."
              + (kind == Kind.OUTBOUND ? "maxQueuedSends" : "maxRequests"));
    }
  }

  void release() {
    reserved.decrementAndGet();
  }
}
