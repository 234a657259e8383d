package dev.twinwire.spi;

import java.net.InetSocketAddress;

/** A peer's wish to connect, to be answered once. */
public interface ConnectRequest {
  /** Returns the peer's address. */
  InetSocketAddress remoteAddress();

  /** Returns the peer's private data, which may be padded with zeros. */
  byte[] privateData();

  /**
   * Connects an unused queue pair of the same device. Data may arrive before {@link
   * Event.Established} does. If this throws, the request can still be rejected.
   */
  void accept(QueuePair queuePair, byte[] privateData);

  /**
   * Takes the request away from its device and acceptor, so that another device can answer it. If
   * this throws, the request can still be rejected here; otherwise it counts as answered.
   *
   * @throws TransportException if the peer is known to have gone, or the host is short of something
   */
  default DetachedRequest detach() {
    throw new UnsupportedOperationException("this backend cannot pass a connection on");
  }

  /** Refuses the connection. Harmless if the peer has gone. */
  void reject(byte[] privateData);
}
