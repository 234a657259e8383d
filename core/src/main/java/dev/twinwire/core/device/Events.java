package dev.twinwire.core.device;

import dev.twinwire.spi.Event;

/** What the kinds of event have in common. */
public final class Events {
  /** Below every number that a device gives out. */
  private static final int NONE = -1;

  private Events() {}

  /** Returns the number of the queue pair that it is about, or a negative one. */
  public static int queuePairOf(Event event) {
    return switch (event) {
      case Event.Established each -> each.queuePair();
      case Event.Rejected each -> each.queuePair();
      case Event.Unreachable each -> each.queuePair();
      case Event.Disconnected each -> each.queuePair();
      case Event.QueuePairFailed each -> each.queuePair();
      case Event.LastReceiveReached each -> each.queuePair();
      default -> NONE;
    };
  }
}
