package dev.twinwire;

import java.util.concurrent.CompletableFuture;

/** Memory that the peers of a {@link SharedWorker}, whose rules apply, can reach. */
public interface SharedExposure extends AutoCloseable {
  /** Returns the bytes from which a peer makes a {@link RemoteRegion}. */
  byte[] descriptor();

  /** Revokes the key. When the future completes no peer can touch the memory. Not cancellable. */
  CompletableFuture<Void> revokeAsync();

  /**
   * Revokes the key and waits, even if interrupted, until no peer can touch the memory. A callback
   * does not wait. May be repeated, also after the worker's close.
   */
  @Override
  void close();
}
