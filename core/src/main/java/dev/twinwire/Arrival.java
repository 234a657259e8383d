package dev.twinwire;

import java.net.InetSocketAddress;

/**
 * A connection that has reached a listener and belongs to no worker yet. Any thread may use it.
 * Give it to one worker of the same context, which makes the handshake and keeps the endpoint.
 *
 * <p>It is rejected if no worker has it within {@link Settings#connectTimeout}, or when its
 * listener closes. A peer with several backends tries its next one if it has to wait, and so may
 * arrive once on each. Only one of those completes its handshake.
 */
public interface Arrival {
  /** Returns the peer's address. */
  InetSocketAddress remoteAddress();

  /**
   * Has a worker {@link Worker#adopt} it, in its next progress, and wakes that worker. If it
   * cannot, the peer is refused.
   */
  void handTo(Worker worker, AcceptHandler handler);

  /** Refuses the connection. Harmless if a worker has it, or it has been rejected. */
  void reject();
}
