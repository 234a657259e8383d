package dev.twinwire;

/** Told once that a request has ended. Runs on the worker's thread, and must not block. */
@FunctionalInterface
public interface Completion {
  /** Does nothing: for a request that is awaited, or whose end does not matter. */
  Completion IGNORE = _ -> {};

  /** Handles a result that is valid only during this call; see {@link Result#copy}. */
  void onComplete(Result result);
}
