package dev.twinwire;

import java.net.InetSocketAddress;

/**
 * A peer that wants to connect, to be answered once, inside {@link AcceptHandler#onConnect}. A
 * second or later answer throws {@link IllegalStateException}.
 */
public interface Incoming {
  /** Returns the peer's address. */
  InetSocketAddress remoteAddress();

  /** Returns a copy of the token that the peer gave. It travelled unencrypted. */
  byte[] token();

  /** Accepts the connection. */
  Endpoint accept();

  /** Refuses it. The peer sees {@link Status#REFUSED} and the first 200 bytes of the reason. */
  void reject(String reason);
}
