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
  MISSING
}
