package dev.twinwire.spi;

/**
 * A connection request that belongs to no device, and outlives the one that it came from. It may
 * pass between threads. It is used once: by {@link Device#adopt}, or by {@link #reject}.
 */
public interface DetachedRequest {
  /** Refuses the connection, on any thread. Harmless if the peer has gone. */
  void reject(byte[] privateData);
}
