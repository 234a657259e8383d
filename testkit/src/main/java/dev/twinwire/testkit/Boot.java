package dev.twinwire.testkit;

import dev.twinwire.Twinwire;

/** Starts a node's application, as its {@code main} method would. See {@link Node#boot}. */
@FunctionalInterface
public interface Boot {
  /**
   * Builds the application on a new process's context, and returns when it is ready to serve. It
   * may wait, say to fetch its state from a peer.
   */
  void run(Twinwire twinwire) throws Exception;
}
