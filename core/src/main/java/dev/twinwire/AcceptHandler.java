package dev.twinwire;

/** Decides on connections. Runs on the worker's thread, and must not block. */
@FunctionalInterface
public interface AcceptHandler {
  /** Accepts or rejects before it returns. Doing neither, or throwing first, rejects. */
  void onConnect(Incoming incoming);
}
