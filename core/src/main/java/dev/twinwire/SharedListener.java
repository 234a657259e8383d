package dev.twinwire;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A port on which a {@link SharedWorker}, whose rules apply, takes connections. */
public interface SharedListener extends Listener {
  /** Returns a view whose accepts end as {@link Status#TIMED_OUT} this long after their call. */
  SharedListener withTimeout(Duration timeout);

  /**
   * Waits for the next connection that was accepted. Calling this is optional: messages and calls
   * flow without it. A connection that has ended is returned too, unless {@link
   * Settings#maxEndpoints} others are waiting and its stream is empty. Fails as {@link
   * Status#CLOSED} after the close, and as {@link Status#DEVICE_FAILED} once the device has failed
   * and none is left.
   */
  SharedEndpoint accept() throws InterruptedException;

  /** Starts {@link #accept}. */
  CompletableFuture<SharedEndpoint> acceptAsync();

  /**
   * Stops listening, and waits for that unless in a callback. Endpoints stay, also those that
   * {@link #accept} has not returned. May be repeated.
   */
  @Override
  void close();
}
