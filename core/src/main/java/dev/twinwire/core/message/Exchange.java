package dev.twinwire.core.message;

import dev.twinwire.Result;

/** What a send and a receive are parts of, such as a call. It hears at once, not in a callback. */
public interface Exchange {
  /** The send's first frame is being written. */
  void onBegun();

  void onSent(Result send);

  void onReceived(Result receive);
}
