package dev.twinwire.spi;

/** What a device reports apart from completions, with which events have no mutual order. */
@SuppressWarnings("ArrayRecordComponent") // An event's private data belongs to whoever polled it.
public sealed interface Event {
  /** A peer wants to connect. */
  record ConnectRequested(Acceptor acceptor, ConnectRequest request) implements Event {}

  /** The connection is up. The connecting side gets the acceptor's private data, maybe padded. */
  record Established(int queuePair, byte[] privateData) implements Event {}

  /** The peer refused, with its private data, or nobody listens there. */
  record Rejected(int queuePair, boolean nobodyListens, byte[] privateData) implements Event {}

  /** The connection could not be made, on either side. */
  record Unreachable(int queuePair, String cause) implements Event {}

  /** The connection has ended. The queue pair need not be in the error state yet. */
  record Disconnected(int queuePair) implements Event {}

  /** The queue pair entered the error state for a reason that no completion tells. */
  record QueuePairFailed(int queuePair, String cause) implements Event {}

  /** A queue pair in the error state will take nothing more from its shared receive queue. */
  record LastReceiveReached(int queuePair) implements Event {}

  /** A completion queue overran, and completions are lost. */
  record CompletionQueueOverrun() implements Event {}

  /** The device was removed or is broken. Work may never complete; everything can be closed. */
  record DeviceFailed(String cause) implements Event {}

  /** The link went up or down. Connections may survive it. */
  record PortChanged(boolean active) implements Event {}
}
