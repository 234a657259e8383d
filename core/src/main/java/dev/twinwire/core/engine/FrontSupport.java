package dev.twinwire.core.engine;

import dev.twinwire.Buffer;
import dev.twinwire.Endpoint;
import org.jspecify.annotations.Nullable;

/** What the thread-safe front needs beyond the public API. For the worker's thread. */
public final class FrontSupport {
  private FrontSupport() {}

  /** Returns the one object that accompanies an endpoint for its whole life, if it has been set. */
  public static @Nullable Object companion(Endpoint endpoint) {
    return ((BareEndpoint) endpoint).companion;
  }

  public static void setCompanion(Endpoint endpoint, Object companion) {
    ((BareEndpoint) endpoint).companion = companion;
  }

  /** Leaves a buffer's pages mapped for good, because a view of them cannot be ended. */
  public static void keepMapped(Buffer buffer) {
    ((PoolBuffer) buffer).keepMapped();
  }
}
