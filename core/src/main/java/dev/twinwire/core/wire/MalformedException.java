package dev.twinwire.core.wire;

/** A peer broke the protocol, which costs it its connection and nothing else. */
public final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MalformedException(String message) {
    super(message, null, false, false);
  }
}
