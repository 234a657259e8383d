package dev.twinwire.scenarios.script;

/** What the peer does with a call. */
public enum Handler {
  /** Replies from inside the handler. */
  REPLY,
  /** Keeps the call until an {@code answer} step. */
  LATER,
  /** Fails the call with a text. */
  FAIL,
  /** Throws. */
  THROW,
  /** Has no handler for it. */
  MISSING,
  /** Keeps the call like {@link #LATER}, and replies as soon as it is told of a cancel. */
  UNTIL_CANCELLED;

  /** Returns whether the call stays open when the handler returns. */
  public boolean keepsCall() {
    return this == LATER || this == UNTIL_CANCELLED;
  }
}
