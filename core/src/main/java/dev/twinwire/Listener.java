package dev.twinwire;

import java.net.InetSocketAddress;

/** A port on which a worker takes connections. That worker's rules on threads apply. */
public interface Listener extends AutoCloseable {
  /** Returns the address for peers to connect to. Any thread. */
  InetSocketAddress address();

  /** Stops listening and refuses handshakes under way. Endpoints stay. May be repeated. */
  @Override
  void close();
}
