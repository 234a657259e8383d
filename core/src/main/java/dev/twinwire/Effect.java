package dev.twinwire;

/** What a request did before it ended, which tells whether it is safe to repeat. */
public enum Effect {
  /** Nothing was delivered, consumed, run or changed, and nothing will be. */
  NONE,
  /** It may have happened in part or in full. */
  UNKNOWN,
  /** It happened. */
  COMPLETE
}
