package dev.twinwire;

import java.net.InetSocketAddress;

/**
 * An {@link Incoming} of a {@link SharedWorker}. Answer it once, inside {@link
 * SharedAcceptHandler#onConnect} and on its thread; any other answer throws.
 */
public interface SharedIncoming {
  /** Returns the peer's address. */
  InetSocketAddress remoteAddress();

  /** Returns a copy of the token that the peer gave. It travelled unencrypted. */
  byte[] token();

  /** Accepts the connection, which {@link SharedListener#accept} then returns as well. */
  SharedEndpoint accept();

  /** Refuses it. The peer sees {@link Status#REFUSED} and the first 200 bytes of the reason. */
  void reject(String reason);
}
