package dev.twinwire;

/** Memory that peers can reach. The rules of {@link Worker} on threads and requests apply. */
public interface Exposure extends AutoCloseable {
  /** Returns the bytes from which a peer makes a {@link RemoteRegion}. Any thread. */
  byte[] descriptor();

  /**
   * Revokes the key. When the request ends no peer can touch the memory, and one that tries loses
   * its connection. May be repeated; cannot be cancelled; never {@link Worker#BUSY}.
   */
  long revoke(Completion completion);

  /** Starts to revoke, and does not wait. Harmless if it is revoked or its worker is closed. */
  @Override
  void close();
}
