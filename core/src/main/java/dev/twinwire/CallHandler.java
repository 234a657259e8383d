package dev.twinwire;

/** Serves calls with one id. Runs on the worker's thread, and must not block. */
@FunctionalInterface
public interface CallHandler {
  /** Answers the call, now or later. If this throws first, the caller gets the exception's text. */
  void onCall(Call call);
}
