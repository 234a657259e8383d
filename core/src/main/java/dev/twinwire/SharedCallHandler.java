package dev.twinwire;

/** A {@link CallHandler} of a {@link SharedWorker}, whose rules on callbacks apply. */
@FunctionalInterface
public interface SharedCallHandler {
  /**
   * Answers the call, or hands it to another thread. If this throws before an answer, the caller
   * gets the exception's text.
   */
  void onCall(SharedCall call);
}
