package dev.twinwire.core.message;

import dev.twinwire.Result;

/** What a send and a receive are parts of, such as a call. It hears at once, not in a callback. */
public interface Exchange {
  /** The send's first frame is being written. */
  default void onBegun() {}

  default void onSent(Result send) {}

  default void onReceived(Result receive) {}
}
