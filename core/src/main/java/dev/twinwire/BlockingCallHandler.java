package dev.twinwire;

/**
 * Serves each call on a thread of its own, so it may wait; see {@link SharedWorker#handleBlocking}.
 */
@FunctionalInterface
public interface BlockingCallHandler {
  /**
   * Answers the call before it returns. If it throws first, or returns without an answer, the call
   * fails as {@link Status#REMOTE_ERROR}.
   */
  void onCall(SharedCall call) throws Exception;
}
