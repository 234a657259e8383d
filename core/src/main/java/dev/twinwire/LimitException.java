package dev.twinwire;

/** A call would exceed a limit. The message gives the limit, the need and the fix. */
public final class LimitException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates an exception. */
  public LimitException(String message) {
    super(message);
  }
}
