package dev.twinwire.spi;

import java.net.InetSocketAddress;

/** A listening port. */
public interface Acceptor extends AutoCloseable {
  /** Returns the address that it is bound to. */
  InetSocketAddress address();

  /** Stops listening and rejects the requests not yet answered. Connections stay. */
  @Override
  void close();
}
