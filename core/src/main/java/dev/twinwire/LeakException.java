package dev.twinwire;

/** The audit at close found something left, and names it. The close itself has happened. */
public final class LeakException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates an exception. */
  public LeakException(String message) {
    super(message);
  }
}
