package dev.twinwire.scenarios.interop;

/** The peer was silent, went away, or sent the wrong bytes. */
public final class RpingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  RpingException(String message) {
    super(message);
  }
}
