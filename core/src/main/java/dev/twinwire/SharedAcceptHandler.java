package dev.twinwire;

/** An {@link AcceptHandler} of a {@link SharedWorker}, whose rules on callbacks apply. */
@FunctionalInterface
public interface SharedAcceptHandler {
  /** Accepts or rejects before it returns. Doing neither, or throwing first, rejects. */
  void onConnect(SharedIncoming incoming);
}
