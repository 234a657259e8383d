package dev.twinwire.scenarios.suite;

/** Ends a case that needs a capability or condition which is missing here. */
public final class Skip extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;

  /** Takes what is missing, in words for the report. */
  public Skip(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  /** Skips the case unless the condition holds. */
  public static void unless(boolean condition, String reason) {
    if (!condition) {
      throw new Skip(reason);
    }
  }

  /** Returns what is missing. */
  public String reason() {
    return reason;
  }
}
