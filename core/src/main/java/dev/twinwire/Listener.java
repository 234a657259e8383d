package dev.twinwire;

import java.net.InetSocketAddress;

/** A port on which a worker takes connections. That worker's rules on threads apply. */
public interface Listener extends AutoCloseable {
  /** Returns the address that it listens on, which may be the wildcard. Any thread. */
  InetSocketAddress address();

  /**
   * Returns an address to give to peers. In place of the wildcard it has that of {@link
   * Settings#device}; else the RDMA device's; else that of this host's first interface, loopback
   * last. Any thread.
   */
  default InetSocketAddress reachableAddress() {
    return address();
  }

  /**
   * Calls its handler no more until {@link #resume}. Peers wait meanwhile, as in a socket's
   * backlog: up to 1,024 of them, for {@link Settings#connectTimeout}. Others are refused.
   *
   * <p>Unlike on a socket, the connect of a waiting peer has not yet succeeded. It fails after the
   * connect time-out of either end, or at the device's own limit, which is 30 s for {@code tcp} and
   * {@code shm}. A peer with several backends takes a place on each.
   */
  default void pause() {
    throw new UnsupportedOperationException();
  }

  /** Takes connections again, those that have waited first. Harmless if it is not paused. */
  default void resume() {
    throw new UnsupportedOperationException();
  }

  /** Stops listening and refuses handshakes under way. Endpoints stay. May be repeated. */
  @Override
  void close();
}
